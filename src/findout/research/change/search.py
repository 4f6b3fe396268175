"""What a change search may do, frozen when its thread starts."""

from pathlib import Path

from findout.research.proposals import Frame
from findout.store.records import Record
from findout.store.repository import Repository
from findout.store.workspace import Store

SCREENING_WINS = 4
CONFIRMING_PAIRS = 12
# The held-out trials are journalled as this iteration.
HOLDOUT = 0


class Patch(Record):
    """`text` has one character for each byte, since a patch need not be in one encoding."""

    name: str
    text: str

    @property
    def content(self) -> bytes:
        return self.text.encode("latin-1")


class Search(Record):
    """`folder` is where commands run. It and the other paths are from the repository's top.

    `protected` are the evaluator's paths, and `hidden` the held-out files that no agent is given.
    `scorer_exposed`: the evaluator's folder is editable, and with it what the evaluator imports.
    """

    repository: str
    base: str
    folder: str
    edit: tuple[str, ...]
    protected: tuple[str, ...]
    hidden: tuple[str, ...]
    self_scored: bool
    scorer_exposed: bool = False
    eval: str
    check: str | None
    holdout: str | None
    screen: bool
    guide: str | None
    frame: Frame
    patches: tuple[Patch, ...]
    metric_assumed: bool = False

    def repository_in(self, store: Store) -> Repository:
        return Repository(Path(store.root, self.repository))

    @property
    def commands(self) -> dict[str, str]:
        given = {"eval": self.eval, "check": self.check, "holdout": self.holdout}
        return {name: command for name, command in given.items() if command}
