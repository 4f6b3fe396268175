"""A GRD thread as a journal: in memory to show it, and on disk once it is to go on."""

import math
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from findout.agents.choose import HOST, configured_backend
from findout.lab.contract import Contract
from findout.lab.grants import Grants
from findout.lab.trials import Commands
from findout.lab.verdict import Verdict, figure
from findout.research.brief import Brief, Settings
from findout.research.grd import ONE_RUN, stored
from findout.research.grd.stored import Bullets, State, StoredPlan, StoredResult
from findout.research.pending import Gate
from findout.research.proposals import Frame, Hypothesis, Procedure, Takeaway, TakeawayKind
from findout.store import digests, formats
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.journal import Data, Journal, Unsaved
from findout.store.workspace import Store

ORIGINALS = "grd"

_ENDINGS = ("supported", "exhausted", "abandoned")
_SCRIPTS = {"python": ("python", "run.py"), "shell": ("bash", "run.sh")}

# A kind, the iteration that keys it, and its data.
Step = tuple[str, int | None, Data]


def read_journal(store: Store, folder: Path) -> Journal:
    """Writes nothing."""
    state = stored.read_record(folder / "thread.json", State)
    journal = _journal(store, folder, state)
    if state.status == "error":
        reason = state.error_reason or "no reason was stored"
        stop = FindoutError("grd_error", f"GRD stopped it: {reason}", "")
        journal.note("stop", stop.to_json())
    elif state.status == "paused" and not journal.entries[0].data["hypothesis"]:
        journal.note("pause", asdict(_placeholder(state)))
    return journal


def adopt(store: Store, folder: Path) -> Journal:
    """Hold the thread's lock. A finished thread is left as it is."""
    state = stored.read_record(folder / "thread.json", State)
    journal = _journal(store, folder, state)
    if state.status in _ENDINGS:
        return journal
    if journal.find("hypothesis", 1) and not journal.find("frame"):
        raise FindoutError(
            "grd_contract",
            f"No plan.json in {folder} has a metric with <, <=, > or >=, so no contract can be "
            "frozen from them.",
            "Correct the last plan.json, or start a new thread with the same question.",
        )
    if state.pending_gate == "kg_write":  # so that rejecting it does not abandon the thread
        journal.note("pause", asdict(_placeholder(state)))
    for path in _rewritten_files(folder):
        copy = folder / ORIGINALS / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    write_atomic(journal.path, b"".join(entry.line() for entry in journal.entries))
    return Journal(journal.path)


def _rewritten_files(folder: Path) -> list[Path]:
    patterns = ("*.md", "*.json", "experiments/*/plan.json", "experiments/*/result.json")
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _placeholder(state: State) -> Gate:
    """GRD's pause names no digest, so nothing is approved by it."""
    memory = state.pending_gate == "kg_write"
    what = "what would be written" if memory else "the script"
    shown = f"GRD paused this thread. Resuming it shows {what}, and asks for approval of that."
    return Gate("gate-grd", "kg_write" if memory else "execute", shown)


def _journal(store: Store, folder: Path, state: State) -> Journal:
    ledger = stored.read_ledger(folder / "HYPOTHESES.md")
    stated = sorted(number for number, entry in ledger.items() if "statement" in entry)
    least = state.iteration - (state.status != "supported")  # the last may not have begun
    if stated != list(range(1, max(least, len(ledger)) + 1)):
        raise FindoutError(
            "bad_grd_thread",
            f"{folder / 'HYPOTHESES.md'} lacks an iteration, or the statement of one.",
            "Each needs a heading such as `### h1 (iter 1)` and a `- **statement:**` line. "
            "Mend the file, or restore it from version control.",
        )
    plans = {
        number: stored.read_if_there(folder / f"experiments/{number}/plan.json", StoredPlan)
        for number in ledger
    }
    contract = next(filter(None, map(_contract, reversed(plans.values()))), None)
    # With no experiment yet, it is a thread that was seeded with its hypothesis.
    is_seed = len(ledger) == 1 and not plans[1] and state.status not in _ENDINGS
    config = store.config()
    brief = Brief(
        question=state.question,
        max_iterations=max(state.max_iterations, len(ledger)),
        seed=int(digests.of_value(folder.name)[:7], 16),
        settings=Settings(
            execute_gate=state.gates.get("execute") is not False,
            memory_gate=state.gates.get("kg_write") is not False,
            backend=configured_backend(config) or HOST,
        ),
        grants=Grants(),
        hypothesis=_hypothesis(ledger[1]) if is_seed else None,
    )
    start = {"format": formats.JOURNAL, "run": "thread", "id": folder.name, **brief.to_json()}
    start["grd"] = {"iterations": 0 if is_seed else len(ledger), "seeded_from": state.seeded_from}
    journal = Unsaved(folder / "journal.jsonl", start, state.created_at)
    steps: list[Step] = []
    if contract:
        frame = Frame(
            mode="search", contract=contract, experiments=brief.max_iterations, design="measure"
        )
        steps.append(("frame", None, frame.to_json()))
    takeaways = stored.read_ledger(folder / "TAKEAWAYS.md")
    for number in () if is_seed else sorted(ledger):
        place = folder / "experiments" / str(number)
        for kind, record in _iteration(place, ledger[number], plans[number], takeaways.get(number)):
            steps.append((kind, number, {"iteration": number, **record.to_json()}))
    if state.status in _ENDINGS:
        steps.append(("end", None, {"status": state.status}))
    for kind, key, data in steps:
        journal.step(kind, key, data.copy)
    return journal


def _contract(plan: StoredPlan | None) -> Contract | None:
    if plan is None:
        return None
    try:
        return Contract.model_validate(plan.model_dump(exclude={"language"}))
    except ValidationError:
        return None


def _hypothesis(entry: Bullets) -> Hypothesis:
    return Hypothesis(statement=entry["statement"], rationale=entry.get("rationale", ""))


def _iteration(
    place: Path, entry: Bullets, plan: StoredPlan | None, lesson: Bullets | None
) -> Iterator[tuple[str, Hypothesis | Procedure | Verdict | Takeaway]]:
    yield "hypothesis", _hypothesis(entry)
    # Never `scriptPath`, which is stale in a moved project and may point anywhere.
    program, script = _SCRIPTS.get(plan.language if plan else "", _SCRIPTS["shell"])
    was_judged = entry.get("verdict") in ("supported", "refuted", "inconclusive")
    if was_judged or (_contract(plan) and (place / script).is_file()):
        yield "procedure", Procedure(commands=Commands(run=f"{program} {script}"))
    if was_judged:
        result = stored.read_if_there(place / "result.json", StoredResult)
        verdict = _verdict(entry["verdict"], plan, result)
        yield "verdict", verdict
        yield "takeaway", _takeaway(lesson or {}, verdict)


def _verdict(outcome: str, plan: StoredPlan | None, result: StoredResult | None) -> Verdict:
    value = result.metrics.get(plan.metric) if plan and result else None
    estimate = value if isinstance(value, int | float) and math.isfinite(value) else None
    gave = "no value" if estimate is None else figure(estimate)
    failed = f", and exited with {result.exit_code}" if result and result.exit_code else ""
    goal = f", against the goal {plan.goal}" if plan else ""
    return Verdict.model_validate(
        {
            "verdict": outcome,
            "reason": f"GRD's verdict rests on one run, which gave {gave}{failed}{goal}.",
            "estimate": estimate,
            "trials": 1,
            "test": "one run",
            "labels": [ONE_RUN],
            "details": {"goal": plan.goal} if plan else {},
        }
    )


def _takeaway(lesson: Bullets, verdict: Verdict) -> Takeaway:
    kinds: tuple[TakeawayKind, ...] = get_args(TakeawayKind)
    kind = next((each for each in kinds if each in lesson.get("heading", "")), "domain_fact")
    if "content" in lesson:
        return Takeaway(content=lesson["content"], kind=kind, by="model")
    return Takeaway(content=verdict.reason, kind=kind, by="code")
