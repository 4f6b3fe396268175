"""A thread, as its journal tells it."""

from collections.abc import Iterator
from dataclasses import dataclass

from findout.lab.verdict import Verdict
from findout.report import experiment as parts
from findout.report.charts import Forest, Strip, forest
from findout.report.experiment import Experiment
from findout.report.shelf import Shelf
from findout.report.view import Subject, View, place
from findout.research import threads
from findout.research.change.search import HOLDOUT
from findout.research.change.words import search_lines
from findout.research.history import History, Iteration
from findout.research.steering.files import steering_lines
from findout.research.text import thread_lines
from findout.research.view import Thread, view
from findout.store.text import count

_UNFINISHED = ("paused", "running", "failed")
_DECIDED = {True: "approved", False: "rejected"}


@dataclass(kw_only=True)
class ThreadView(View):
    """`decisive` are the experiments that its status rests on."""

    thread: Thread
    design: str | None
    goal: str | None
    started: str
    experiments: list[Experiment]
    decisive: list[Experiment]
    overview: Forest
    untried: list[str]
    search: list[str]
    record: list[tuple[str, str]]
    steering: list[str]


def thread_view(subject: Subject, shelf: Shelf) -> ThreadView:
    history = threads.read_thread(subject.store, subject.id)
    thread = view(history, running=threads.is_running(subject.store, subject.id))
    verdicts = {each.number: each for each in thread.iterations}
    experiments = [
        _experiment(subject, history, each, verdicts.get(each.number), shelf)
        for each in history.iterations
    ]
    decisive = [each for each in experiments if each.outcome == thread.status]
    if thread.change and thread.change.holdout:
        experiments.append(_held_out(subject, history, thread.change.holdout))
    planned = history.brief.plan.hypothesis if history.brief.plan else ()
    standing = thread_lines(thread)[-1].removeprefix(f"{thread.status}: ")
    goal = thread.contract.in_words(thread.design) if thread.contract else None
    if thread.status not in _UNFINISHED:
        gist = standing
    else:
        gist = f"No answer yet. {standing[:1].upper()}{standing[1:]}"
    return ThreadView(
        subject=subject,
        template="thread",
        title=thread.question,
        status=thread.status,
        gist="; ".join(each.statement for each in decisive) or gist,
        sure=list(dict.fromkeys(_how_sure(thread, decisive, standing))),
        doubts=list(dict.fromkeys(doubt for each in decisive for doubt in each.doubts)),
        thread=thread,
        design="change" if thread.change else thread.design,
        goal=goal,
        started=history.journal.entries[0].at[:10],
        experiments=experiments,
        decisive=decisive,
        overview=forest([_strip(each, goal) for each in experiments], thread.contract),
        untried=[each.statement for each in planned[len(history.iterations) :]],
        search=search_lines(thread.change, finished=history.has_concluded) if thread.change else [],
        record=list(_record(history)),
        steering=list(steering_lines(history)),
    )


def _experiment(
    subject: Subject, history: History, iteration: Iteration, verdict: Verdict | None, shelf: Shelf
) -> Experiment:
    number, procedure, search = iteration.number, iteration.procedure, history.brief.change
    commands = search.commands if search else {}
    if procedure and procedure.table:
        commands = {k: str(v) for k, v in procedure.table.model_dump(exclude_defaults=True).items()}
    elif procedure and procedure.commands and not search:
        arms = procedure.commands.arms
        commands = {str(arm) if len(arms) > 1 else "command": line for arm, line in arms.items()}
    shown = history.passages if iteration.hypothesis.cites and subject.store == shelf.store else []
    return Experiment(
        name=f"h{number}",
        anchor=f"{subject.anchor}--h{number}",
        statement=iteration.hypothesis.statement,
        rationale=iteration.hypothesis.rationale,
        verdict=verdict,
        takeaway=iteration.takeaway,
        cites=[
            shelf.passage(each.source, each.text)
            for each in shown
            if each.id in iteration.hypothesis.cites
        ],
        trials=parts.trials_of(history, number, verdict),
        screening=parts.screening_of(history, number),
        strata=parts.strata_of(history, verdict),
        controls=list(parts.controls_of(history, number, verdict)),
        commands=commands,
        scripts=parts.scripts_of(history, iteration),
    )


def _held_out(subject: Subject, history: History, verdict: Verdict) -> Experiment:
    return Experiment(
        name="Held out",
        anchor=f"{subject.anchor}--held-out",
        statement="The changes that were kept beat the original on the held-out evaluation",
        verdict=verdict,
        trials=parts.trials_of(history, HOLDOUT, verdict),
        controls=list(parts.controls_of(history, HOLDOUT, verdict)),
    )


def _strip(each: Experiment, goal: str | None) -> Strip:
    verdict = each.verdict
    said = verdict.measured if verdict else "not judged yet"
    if verdict and verdict.estimate is None and verdict.cause:
        said += f" ({verdict.cause})"
    # GRD may have judged an iteration by another metric, which has no place on this axis.
    if verdict and verdict.details.get("goal", goal) != goal:
        said, verdict = f"{said}, against the goal {verdict.details['goal']}", None
    estimate, interval = (verdict.estimate, verdict.interval) if verdict else (None, None)
    about = each.statement, each.anchor, each.doubts
    return Strip(each.name, each.outcome, estimate, interval, said, *about)


def _how_sure(thread: Thread, decisive: list[Experiment], standing: str) -> Iterator[str]:
    if thread.status in _UNFINISHED:
        yield "The thread has not ended, and what it shows may change."
    elif not decisive:
        yield "The question is still open. This does not show that nothing works."
    elif thread.status == "refuted":
        yield standing
    for each in decisive:
        assert each.verdict
        yield f"{each.name}: " * (len(decisive) > 1) + each.verdict.reason
    if thread.contract and any(v.level and not v.doubts for e in decisive if (v := e.verdict)):
        yield (
            "The test is built so that noise alone gives a wrong verdict in at most "
            f"{thread.contract.alpha * 100:.4g}% of threads like this."
        )
    for each in decisive:
        yield from each.caveats
    if (change := thread.change) and decisive:
        held = change.holdout
        yield (
            f"On the held-out evaluation it was {held.verdict}: {held.measured}."
            if held
            else "No held-out evaluation has checked it."
        )


def _record(history: History) -> Iterator[tuple[str, str]]:
    journal, frame = history.journal, history.frame
    yield "Thread", history.id
    yield "Proposed by", "a plan" if history.brief.plan else "a model"
    if frame and not journal.entries[0].data.get("grd"):
        when = "Frozen before the first trial" if history.is_frozen else "A draft"
        shared = (
            f"alpha {frame.contract.alpha:g}, shared by {count(frame.experiments, 'experiment')}"
        )
        yield "Contract", f"{when}: {frame.mode} mode, {shared}"
    if data := journal.find("data"):
        yield "Data", f"{place(history.brief.data or '')} (SHA-256 {data['sha256'][:16]})"
    gates = {
        "gate off" if each["gate_off"] else f"{_DECIDED[each['approved']]} ({each['how']})": each
        for each in journal.all("gate")
        if each["gate"] == "execute"
    }
    for decision, gate in gates.items():
        yield "Running code", f"{decision}, sandbox {gate['covers'].get('sandbox', 'not recorded')}"
    if journal.path.exists():
        yield "Journal", f"{len(journal.entries):,} entries, last hash {journal.head[:16]}"
