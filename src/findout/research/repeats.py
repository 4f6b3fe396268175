"""Turning back a hypothesis that has already been refuted, before anything is spent on it."""

from collections.abc import Callable

from findout.memory.dead_ends import Entry, read_dead_ends
from findout.memory.likeness import says_the_same
from findout.research.attendant import Attendant
from findout.research.history import History
from findout.research.proposals import Hypothesis
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import one_line, shorten

_MOST_IN_A_ROW = 3


class OutOfIdeas(Exception):
    """The model offers only what is refuted, so the search ends with what it has."""


def turned_back(history: History, number: int) -> list[Data]:
    return [each for each in history.journal.all("turned_back") if each["iteration"] == number]


def unrepeated(
    history: History, attendant: Attendant, number: int, propose: Callable[[], Hypothesis]
) -> Hypothesis:
    """`propose` must give a new answer after each entry that `turned_back` lists.

    A plan is a person's own choice: its dead ends are shown at the gate, and it runs.
    """
    if history.brief.plan:
        return propose()
    while not history.journal.find("out_of_ideas"):
        hypothesis = propose()
        if not (repeat := repeat_of(history, hypothesis.statement)):
            return hypothesis
        if history.frame and history.frame.mode == "test":  # no other claim would answer it
            raise _refusal(history, repeat)
        history.journal.note("turned_back", {"iteration": number, **repeat})
        attendant.note(f"Turned back: {_in_words(repeat)}")
        if len(turned_back(history, number)) % _MOST_IN_A_ROW == 0:
            if not history.judged:
                raise _refusal(history, repeat)
            attendant.note("The model offers only what is refuted, so the search ends here.")
            history.journal.step("out_of_ideas", None, lambda: {"iteration": number})
    raise OutOfIdeas


def repeat_of(history: History, statement: str) -> Data | None:
    """The thread's own refutations count too, though they reach the file only at its end."""
    for iteration, verdict in history.judged:
        earlier = iteration.hypothesis.statement
        if verdict.verdict == "refuted" and says_the_same(earlier, statement):
            name = f"h{iteration.number}"
            return {"statement": statement, "repeats": name, "why": verdict.reason}
    for dead_end in dead_ends_of_others(history):
        if dead_end.is_about(statement):
            why = "; ".join((dead_end.approach, *dead_end.evidence))
            return {"statement": statement, "repeats": dead_end.slug, "why": shorten(why, 600)}
    return None


def dead_ends_of_others(history: History) -> list[Entry]:
    """A thread that is replayed must not be turned back by what it went on to refute."""
    own = f"research:{history.id}#"
    return [
        each
        for each in read_dead_ends(history.store)
        if not (each.sources and all(source.startswith(own) for source in each.sources))
    ]


def _in_words(repeat: Data) -> str:
    return one_line(f'"{repeat["statement"]}" repeats {repeat["repeats"]} ({repeat["why"]}).')


def _refusal(history: History, repeat: Data) -> FindoutError:
    retire = history.store.command("dead-end", "retire", repeat["repeats"])
    return FindoutError(
        "dead_end",
        f"Nothing was run, because it is a dead end: {_in_words(repeat)}",
        f"If that no longer holds, a person can run `{retire} --reason WHY`.",
    )
