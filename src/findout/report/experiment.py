"""One hypothesis of a thread: its verdict, its trials, its controls and the code that ran."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from findout.lab.experiment import recorded_trials
from findout.lab.input_control import Control
from findout.lab.trials import Trial
from findout.lab.verdict import LABELS, Verdict, figure
from findout.report.charts import Forest, Strip, forest
from findout.report.shelf import Citation
from findout.report.trials import Trials, replayed, unjudged
from findout.research.answers import RESERVED_NAMES
from findout.research.history import History, Iteration
from findout.research.proposals import Takeaway
from findout.research.wording import caveat_lines, evidence_lines
from findout.store.text import count, encoding_of, with_plain_line_ends

_MOST_FILES, _MOST_BYTES = 20, 100_000
_ABOUT_STRATA = ("Within ", "(The first ")
_DIFF_LINES = {"head": r"diff |index |--- |\+\+\+ ", "hunk": "@@", "added": r"\+", "removed": "-"}


@dataclass(frozen=True)
class Script:
    name: str
    text: str
    note: str = ""

    @property
    def diff_lines(self) -> Iterator[tuple[str, str]]:
        for line in self.text.rstrip("\n").split("\n"):
            kinds = (kind for kind, start in _DIFF_LINES.items() if re.match(start, line))
            yield next(kinds, "same"), line


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Literal["passed", "failed", "unchecked", "counted"]
    said: str


@dataclass(kw_only=True)
class Experiment:
    name: str
    anchor: str
    statement: str
    verdict: Verdict | None
    trials: Trials
    controls: list[Check]
    rationale: str = ""
    takeaway: Takeaway | None = None
    cites: list[Citation] = field(default_factory=list)
    screening: Trials | None = None
    strata: Forest | None = None
    commands: dict[str, str] = field(default_factory=dict)
    scripts: list[Script] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        return self.verdict.verdict if self.verdict else "open"

    @property
    def doubts(self) -> list[str]:
        return self.verdict.doubts if self.verdict else []

    @property
    def reason(self) -> str:
        """As a sentence, without the code of its cause."""
        if self.verdict is None:
            return "It has no verdict yet."
        return re.sub(
            rf"^{self.verdict.cause}: (?:([a-z]+) )?",
            lambda start: f"{start[1].capitalize()} " if start[1] else "",
            self.verdict.reason,
        )

    @property
    def evidence(self) -> list[str]:
        """Without the strata, which are drawn."""
        lines = evidence_lines(self.verdict) if self.verdict else []
        return [each for each in lines if not (self.strata and each.startswith(_ABOUT_STRATA))]

    @property
    def caveats(self) -> list[str]:
        return caveat_lines(self.verdict) if self.verdict else []


def trials_of(history: History, number: int, verdict: Verdict | None) -> Trials:
    trials, frame = recorded_trials(history.journal, number), history.frame
    # A number that failed a control is not a measurement, so it gets no interval here either.
    if not (trials and frame and history.design) or (verdict and verdict.estimate is None):
        return unjudged(trials)
    return replayed(trials, frame.contract, history.design, history.frame_at(number).experiments)


def screening_of(history: History, number: int) -> Trials | None:
    entries = [each for each in history.journal.all("screen") if each["iteration"] == number]
    return unjudged([Trial.model_validate(each) for each in entries]) if entries else None


def strata_of(history: History, verdict: Verdict | None) -> Forest | None:
    if not (verdict and history.frame and verdict.details.get("strata")):
        return None
    strips = []
    for each in verdict.details["strata"]:
        estimate, interval = each["estimate"], each["interval"]
        said = "too few rows" if estimate is None else figure(estimate)
        said += f" ({' to '.join(map(figure, interval))})" if interval else ""
        said += ", n = " + " and ".join(f"{group['n']:,}" for group in each["groups"])
        strips.append(Strip(each["name"], "part", estimate, interval and tuple(interval), said))
    whole = Strip("Together", verdict.verdict, verdict.estimate, verdict.interval, verdict.measured)
    return forest([*strips, whole], history.frame.contract)


def controls_of(history: History, number: int, verdict: Verdict | None) -> Iterator[Check]:
    """What the journal records of each control. One that never ran is not listed as passed."""
    trials, search = recorded_trials(history.journal, number), history.brief.change
    if verdict and verdict.cause == "check_failed" and search:
        yield Check("Check", "failed", f"The patch did not pass {search.check}.")
    if not trials or history.frame is None:
        return
    contract, failures = history.frame.contract, [t.failure for t in trials if t.failure]
    if search and search.check:
        yield Check("Check", "passed", f"The patch passed {search.check}.")
    recorded = [each for each in history.journal.all("control") if each["iteration"] == number]
    if recorded and history.brief.data:
        yield _input_check(Control.model_validate(recorded[-1]))
    if differed := [each.why for each in failures if each.cause == "different_work"]:
        yield Check("Same work", "failed", f"{differed[0]}.")
    elif contract.same and len(failures) < len(trials):
        yield Check("Same work", "passed", f"Both arms gave the same {', '.join(contract.same)}.")
    if contract.built_in:
        said = f"findout measured {contract.metric}; the script did not report it."
        yield Check("Outside measurement", "passed", said)
    if both := verdict and verdict.details.get("replication"):
        assert verdict
        second = "no number" if both["second"] is None else figure(both["second"])
        said = f"It gave {figure(both['first'])}, and {second} when it was written again."
        yield Check("Replication", "failed" if verdict.estimate is None else "passed", said)
    if failures:
        said = f"{len(failures):,} of {count(len(trials), 'trial')} failed, and none was dropped."
        yield Check("Failures", "counted", said)
    else:
        yield Check("Failures", "passed", "No trial failed.")


def _input_check(control: Control) -> Check:
    if control.ignores_input:
        return Check("Input", "failed", "The script does not read its data.")
    if control.labels:
        return Check("Input", "unchecked", " ".join(LABELS.get(n, n) for n in control.labels))
    return Check("Input", "passed", "The results followed the data when it was changed.")


def scripts_of(history: History, iteration: Iteration) -> list[Script]:
    """The copies that the thread kept. A link is not followed, since a page gets sent around."""
    folder = history.scripts_folder(iteration.number, iteration.repairs)
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and path.resolve().is_relative_to(history.folder.resolve())
        and str(path.relative_to(folder)) not in RESERVED_NAMES
    ]
    found = [_script(path, path.relative_to(folder).as_posix()) for path in paths[:_MOST_FILES]]
    if more := paths[_MOST_FILES:]:
        found.append(Script(count(len(more), "more file"), "", "They are in the thread's folder."))
    proposed = iteration.procedure.files if iteration.procedure else {}
    return found or [Script(name, text, "As it was proposed.") for name, text in proposed.items()]


def _script(path: Path, name: str) -> Script:
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    # The cut may fall inside a character.
    encoding = "utf-8" if len(data) > _MOST_BYTES and b"\0" not in data else encoding_of(data)
    if encoding is None:
        return Script(name, "", "It is not text.")
    cut = f"Only the first {_MOST_BYTES:,} bytes are shown." * (len(data) > _MOST_BYTES)
    return Script(name, with_plain_line_ends(data.decode(encoding, "replace")), cut)
