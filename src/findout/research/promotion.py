"""Which of a thread's results go into shared memory."""

from findout.lab.verdict import Verdict
from findout.library.operations import Library
from findout.memory.dead_ends import DeadEnd, add_dead_ends
from findout.memory.knowhow import Lesson, add_lessons
from findout.research import gates
from findout.research.attendant import Attendant
from findout.research.finding import summary_text
from findout.research.grd import ONE_RUN
from findout.research.history import History
from findout.store.journal import Data


def promote(history: History, attendant: Attendant) -> Data:
    """Returns what was written. An inconclusive result is recorded, but is no lesson."""
    store = history.store
    lessons, dead_ends = (
        _worth_keeping(history) if store.config().research_persist_knowledge else ([], [])
    )
    if not gates.passes(gates.memory_gate(lessons, dead_ends), history, attendant):
        return {"lessons": 0, "dead_ends": 0, "source": None}
    cited = (
        name.partition("#")[0] for each in history.iterations for name in each.hypothesis.cites
    )
    title = f"Finding: {history.brief.question}"
    source = Library(store).add_own(
        f"thread:{history.id}", title, summary_text(history), list(cited)
    )
    now = history.journal.entries[-1].at
    if lessons:
        add_lessons(history.store, lessons, now)
    if dead_ends:
        add_dead_ends(history.store, dead_ends, now[:10])
    return {"lessons": len(lessons), "dead_ends": len(dead_ends), "source": source.id}


def _worth_keeping(history: History) -> tuple[list[Lesson], list[DeadEnd]]:
    assert history.frame
    goal = history.frame.contract.in_words(history.design)
    lessons, dead_ends = [], []
    for iteration, verdict in history.judged:
        takeaway, source = iteration.takeaway, f"research:{history.id}#iter{iteration.number}"
        claim = verdict.details.get("claim", goal).removesuffix(".")  # as computed, not as proposed
        if verdict.verdict == "inconclusive" or takeaway is None or ONE_RUN in verdict.labels:
            continue
        if takeaway.kind != "failure_root_cause" and not verdict.doubts:
            applicability = (
                f"{takeaway.kind} \u2014 {claim} was {verdict.verdict}: {_measured(verdict)}"
            )
            lessons.append(
                Lesson(name=takeaway.content, source=source, applicability=applicability)
            )
        if verdict.verdict == "refuted":
            evidence = (f"predicted: {claim}", f"refuted when: it was {_measured(verdict)}")
            dead_ends.append(
                DeadEnd(
                    approach=iteration.hypothesis.statement,
                    sources=(source,),
                    evidence=(*evidence, takeaway.content),
                )
            )
    return lessons, dead_ends


def _measured(verdict: Verdict) -> str:
    labels = f" ({', '.join(verdict.labels)})" if verdict.labels else ""
    return f"{verdict.measured}, over {verdict.over}{labels}"
