"""A thread as plain text, for a terminal or an agent."""

import json

from findout.agents.choose import HOST
from findout.agents.pending import Assignment
from findout.research.change.words import ending_of, search_lines
from findout.research.pending import Gate, Pending
from findout.research.steering.checkpoint import Checkpoint, checkpoint_lines
from findout.research.view import JudgedIteration, Thread
from findout.research.wording import caveat_lines, ending_in_words, evidence_lines
from findout.store.text import one_line, visible


def thread_lines(thread: Thread) -> list[str]:
    """The question, the verdicts so far, and where it stands."""
    lines = [one_line(thread.question)]
    if thread.contract:
        lines.append(f"Supported means: {one_line(thread.contract.in_words(thread.design))}")
    for iteration in thread.iterations:
        lines += ["", *_iteration_lines(iteration)]
    if current := thread.current:
        done = (
            f"{current.trials} of at most {current.max_trials} trials"
            if current.trials
            else "not run yet"
        )
        lines += ["", f"h{current.number} ({done}): {one_line(current.hypothesis)}"]
    finished = thread.finding is not None
    if thread.change and (about := search_lines(thread.change, finished=finished)):
        lines += ["", *map(one_line, about)]
    used = thread.usage.calls and thread.backend != HOST
    return [
        *lines,
        "",
        *([f"Used: {thread.usage.in_words()}."] if used else []),
        *_standing(thread),
    ]


def pending_lines(pending: Pending) -> list[str]:
    if isinstance(pending, Gate):
        return pending.shown.split("\n")
    if isinstance(pending, Checkpoint):
        form = 'Answer as {"q1": {"label": LABEL, "text": TEXT}}, or leave out what is recommended.'
        return [*checkpoint_lines(pending), "", form]
    if isinstance(pending, Assignment):
        done = 'When the files are edited, answer {"summary": "what you changed"}.'
        return [*visible(pending.prompt).split("\n"), "", f"Edit in: {pending.folder}", done]
    schema = json.dumps(pending.schema)
    return [
        *visible(pending.prompt).split("\n"),
        "",
        f"The answer must fit this JSON schema: {schema}",
    ]


def _iteration_lines(iteration: JudgedIteration) -> list[str]:
    notes = [f"Caveat: {caveat}" for caveat in caveat_lines(iteration)]
    notes += [f"Suggested by: {', '.join(iteration.cites)}"] if iteration.cites else []
    return [
        f"h{iteration.number} {iteration.verdict}: {one_line(iteration.hypothesis)}",
        *(
            f"   {one_line(line)}"
            for line in (iteration.reason, *evidence_lines(iteration), *notes)
        ),
    ]


def _standing(thread: Thread) -> list[str]:
    if thread.error:
        word = "stopped" if thread.error.code == "budget_spent" else "failed"
        return [f"{word}: {visible(thread.error.message)}"]
    if wait := thread.waiting:
        return [f"running, but waiting until {wait.until}: {visible(wait.reason)}."]
    if isinstance(thread.pending, Gate):
        return [f"paused at the {thread.pending.gate} gate."]
    if isinstance(thread.pending, Checkpoint):
        return [f"paused at the {thread.pending.point} checkpoint."]
    if thread.pending:
        return [f"paused for an answer ({thread.pending.role})."]
    if thread.status == "paused":
        return ["paused: it was seeded, and has not been started."]
    if thread.status in ("running", "failed"):
        return [f"{thread.status}."]
    ending = ending_of(thread.change, thread.status) or ending_in_words(
        thread.status, list(thread.iterations), thread.max_iterations
    )
    return [f"{thread.status}: {ending}"]
