"""The evaluation gate. It shows that a patch breaks nothing, and not that it helps."""

from collections.abc import Iterator

from findout.project.checks.gather import checks_from
from findout.project.checks.model import Checks
from findout.project.checks.outcome import Outcome, Status
from findout.project.harness.patch import Patch
from findout.store import overrides
from findout.store.config import checked_config, unchecked_config
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store


class Evaluated(Record):
    name: str
    status: Status
    why: str = ""
    output: str = ""

    @property
    def in_words(self) -> str:
        return f"{self.name}: {self.status.replace('_', ' ')}" + f" ({self.why})" * bool(self.why)


class Evaluation(Record):
    passed: bool
    commands_run: int = 0
    checks: list[Evaluated]

    @classmethod
    def of_files(cls, store: Store, patch: Patch) -> "Evaluation":
        checks = list(_loaded(store, patch))
        return cls(passed=all(each.status == "passed" for each in checks), checks=checks)

    def with_commands(self, checks: Checks, outcome: Outcome | None) -> "Evaluation":
        results = outcome.results if outcome else ()
        ran = [
            Evaluated(name=each.check.title, status=each.status, why=each.why, output=each.output)
            for each in results
        ]
        left = [
            Evaluated(name=check.title, status="not_run")
            for check in checks.all
            if check not in (each.check for each in results)
        ]
        return Evaluation(
            passed=self.passed and (outcome is None or outcome.passed),
            commands_run=len(ran),
            checks=[*self.checks, *ran, *left],
        )

    @property
    def failure(self) -> Evaluated:
        return next(each for each in self.checks if each.status not in ("passed", "not_run"))


def commands_of(store: Store, *, full_eval: bool) -> Checks:
    """The standing checks and the harness's own. One that could not fail is refused."""
    settings = store.config().harness
    lines = [*settings.checks, *(settings.full_checks if full_eval else ())]
    checks = checks_from(store, "harness", {"verification_commands": lines})
    if checks.ignored:
        raise FindoutError(
            "bad_config",
            f"Among the harness's checks, {checks.ignored[0]}.",
            "Correct harness.checks or harness.full_checks.",
        )
    return checks


def _loaded(store: Store, patch: Patch) -> Iterator[Evaluated]:
    for entry in patch.entries:
        is_config = entry.path == overrides.SETTINGS
        name = f"{'removing' if entry.text is None else 'loading'} {entry.path}"
        try:
            if is_config:
                _load_config(store, entry.text or "")
            else:
                overrides.checked_advice(entry.text or "", "it")
        except FindoutError as error:
            yield Evaluated(name=name, status="failed", why=error.message.removesuffix("."))
        else:
            yield Evaluated(name=name, status="passed")


def _load_config(store: Store, text: str) -> None:
    settings, own = overrides.parse_settings(text, "it"), unchecked_config(store.config_path)
    checked_config(settings, "it")  # or a wrong value could hide beneath the person's own
    if checked_config(overrides.beneath(own, settings), "it") == store.config():
        raise FindoutError(
            "no_effect", "no setting would change, since config.json or a default says so", ""
        )
