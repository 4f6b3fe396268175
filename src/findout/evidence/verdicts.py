"""A thread's verdict as evidence: computed again from its trials or its table before it counts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from findout.lab.contract import Contract, Design
from findout.lab.experiment import Tally, recorded_trials
from findout.lab.rig import is_recorded_data
from findout.lab.shares import shares_at
from findout.lab.verdict import Verdict
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.records import did_you_mean
from findout.store.workspace import Store


@dataclass(frozen=True)
class AuditedVerdict:
    """`rests_on` names the code and the data: threads that share either are one source."""

    thread: str
    iteration: int
    hypothesis: str
    goal: str
    verdict: Verdict
    rests_on: frozenset[str]

    @property
    def in_words(self) -> str:
        verdict = self.verdict
        over = f"{verdict.trials:,} {'trials' if verdict.over == 'seeds' else verdict.over}"
        return f"{self.hypothesis} [{verdict.verdict}: {self.goal}; {verdict.measured}; {over}]"

    @property
    def figures(self) -> str:
        """All that a claim may take a number from: what was measured may be rounded."""
        measured = (self.verdict.estimate, *(self.verdict.interval or ()))
        rounded = (
            f"{float(f'{value * scale:.{digits}g}'):.12f}"
            for value in measured
            if value is not None
            for scale in (1, 100)[: 1 + (abs(value) <= 1)]  # a share, as a percentage
            for digits in range(2, 7)
        )
        return " ; ".join((self.in_words, *rounded))


def journal_path(store: Store, thread_id: str) -> Path:
    return store.threads / thread_id / "journal.jsonl"


def has_thread(store: Store, thread_id: str) -> bool:
    return Path(thread_id).name == thread_id and journal_path(store, thread_id).is_file()


def audited_verdict(
    store: Store, thread_id: str, iteration: int | None, read: list[Path]
) -> AuditedVerdict:
    """Without an iteration, the one that the thread's conclusion rests on. Adds to `read` the
    files that the outcome depends on."""
    read.append(journal_path(store, thread_id))
    if not has_thread(store, thread_id):
        known = [path.name for path in store.threads.glob("*")]
        raise FindoutError(
            "no_such_thread",
            f"There is no thread {thread_id!r} with a journal{did_you_mean(thread_id, known)}.",
            "Give a whole id, as `findout research status` or thread_status lists them.",
        )
    journal = Journal(journal_path(store, thread_id))
    number = _conclusive(journal, thread_id, iteration)
    frame, procedure, hypothesis, recorded = (
        journal.find("frame") or {},
        *(journal.find(kind, number) or {} for kind in ("procedure", "hypothesis", "verdict")),
    )
    verdict, contract = Verdict.model_validate(recorded), Contract.model_validate(frame["contract"])
    commands = procedure["commands"]
    design: Design = "table" if not commands else "compare" if commands["baseline"] else "measure"
    if design == "table":
        data = store.root / journal.entries[0].data["data"]
        read.append(data)
        shares = shares_at(journal, frame["experiments"], number)
        again = table_verdict(journal, data, procedure["table"], contract, shares)
    else:
        again = _from_trials(journal, number, design, frame)
    if again.verdict != verdict.verdict:
        raise FindoutError(
            "verdict_differs",
            f"The thread {thread_id} records {verdict.verdict}, but its measurements give "
            f"{again.verdict}.",
            "Restore its journal from version control, or run it again.",
        )
    search = journal.entries[0].data.get("change") or {}
    if search.get("holdout") and verdict.verdict == "supported":
        _require_held_out(journal, thread_id, frame)
    rests_on = {
        *([f"code:{search['base']}"] if search else []),
        f"thread:{thread_id}",
        *(f"code:{each['version']}" for each in journal.all("trial")),
        *(f"data:{each['sha256']}" for each in journal.all("data")),
    }
    goal = verdict.details.get("claim", contract.in_words(design)).removesuffix(".")
    return AuditedVerdict(
        thread_id, number, hypothesis["statement"], goal, verdict, frozenset(rests_on)
    )


def _from_trials(journal: Journal, number: int, design: Design, frame: dict[str, Any]) -> Verdict:
    shares = shares_at(journal, frame["experiments"], number)
    tally = Tally(Contract.model_validate(frame["contract"]), design, shares)
    for trial in recorded_trials(journal, number):
        tally.add(trial)
    return tally.verdict()


def _require_held_out(journal: Journal, thread_id: str, frame: dict[str, Any]) -> None:
    """A change search journals its held-out trials as iteration 0."""
    recorded = (journal.find("holdout") or {}).get("verdict")
    if recorded != "supported" or _from_trials(journal, 0, "compare", frame).verdict != recorded:
        raise FindoutError(
            "no_verdict",
            f"Gate thread_verdict: the held-out evaluation of the thread {thread_id} has not "
            "confirmed its changes.",
            "A win that is not confirmed there is no evidence. Finish it, or run another.",
        )


def _conclusive(journal: Journal, thread_id: str, iteration: int | None) -> int:
    verdicts = {each["iteration"]: each["verdict"] for each in journal.all("verdict")}
    for outcome in ("supported", "refuted"):
        found = [n for n, given in verdicts.items() if given == outcome and iteration in (None, n)]
        if len(found) > 1:
            raise FindoutError(
                "ambiguous_thread",
                f"The thread {thread_id} {outcome} the hypotheses {', '.join(map(str, found))}.",
                f"Name one, as in {thread_id}#{found[0]}.",
            )
        if found:
            return int(found[0])
    where = f" in iteration {iteration}" if iteration is not None else ""
    raise FindoutError(
        "no_verdict",
        f"Gate thread_verdict: the thread {thread_id} has no conclusive verdict{where}.",
        "An inconclusive or unfinished thread is no evidence either way. Finish it, or run "
        "another.",
    )


def table_verdict(
    journal: Journal, data: Path, table: dict[str, Any], contract: Contract, experiments: int
) -> Verdict:
    from findout.lab.table.analysis import judge_table  # scipy is slow to import
    from findout.lab.table.sample import read_sample
    from findout.lab.table.spec import TableSpec

    if not is_recorded_data(data, journal.find("data") or {}):
        raise FindoutError(
            "data_changed",
            f"The data, {data}, has changed since the thread judged it.",
            "Put the data back as it was, or run the thread again.",
        )
    spec = TableSpec.model_validate(table)
    return judge_table(read_sample(data, spec), spec, contract, experiments)


def split_reference(reference: str) -> tuple[str, int | None]:
    """`ID`, or `ID#2` for its second hypothesis."""
    thread_id, _, number = reference.strip().partition("#")
    number = number.removeprefix("iter").removeprefix("h")
    if number.isascii() and number.isdigit() and len(number) < 9:
        return thread_id, int(number)
    return reference.strip(), None
