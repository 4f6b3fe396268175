"""Asking a person for their settings. Nothing is saved until they have seen every change."""

from collections.abc import Callable
from dataclasses import dataclass, field

from findout.evidence.policy import settings_path
from findout.setup import settings
from findout.setup.results import Setting
from findout.setup.values import shown
from findout.store.errors import FindoutError
from findout.store.workspace import Store

_ALWAYS_ASKED = (
    "research_backend",
    "research_sandbox",
    "research_gates.execute",
    "research_gates.kg_write",
    "research_semantic",
    "search.providers",
)


@dataclass
class Interview:
    """`ask` shows a prompt and gives the line typed."""

    store: Store
    ask: Callable[[str], str]
    say: Callable[[str], None]
    _answers: dict[str, str] = field(default_factory=dict)

    def run(self) -> list[Setting]:
        """What was saved."""
        self.say(f"Settings for {self.store.root}. Enter keeps a value; Ctrl-C saves nothing.")
        listed = settings.list_settings(self.store).settings
        wrong = [each.key for each in listed if each.problem]
        deciding = ["evidence_policy"] if settings_path(self.store.root).exists() else []
        for key in dict.fromkeys([*wrong, *_ALWAYS_ASKED, *deciding]):
            self._ask_for(key)
        while key := self.ask("\nAnother key to change (? lists them, Enter ends): ").strip():
            if key == "?":
                self.say("\n".join(f"  {each.key}" for each in listed))
                continue
            try:
                self._ask_for(key)
            except FindoutError as error:
                self.say(error.message)
        return self._save() if self._answers else []

    def _ask_for(self, key: str) -> None:
        now = settings.get_setting(self.store, key)
        self.say(f"\n{now.description}\nIt takes {now.accepts}.")
        if now.problem:
            self.say(f"Its value is wrong: {now.problem}.")
        kept = self._answers.get(key, shown(now.value))
        while (typed := self.ask(f"{key} [{kept}]: ").strip()) not in ("", kept):
            try:
                self._change(self._answers | {key: typed}, dry_run=True)
            except FindoutError as error:
                self.say(error.message)
            else:
                self._answers[key] = typed
                return

    def _save(self) -> list[Setting]:
        self.say("")
        for new in self._change(self._answers, dry_run=True):
            old = settings.get_setting(self.store, new.key)
            self.say(f"  {new.key}: {shown(old.value)} -> {shown(new.value)}")
        while True:
            reply = self.ask("Save? [Y]es, [n]o: ").strip().lower()
            if reply in ("", "y", "yes"):
                return self._change(self._answers, dry_run=False)
            if reply in ("n", "no"):
                return []

    def _change(self, answers: dict[str, str], *, dry_run: bool) -> list[Setting]:
        return settings.change_settings(self.store, answers, by_person=True, dry_run=dry_run)
