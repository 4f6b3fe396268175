"""Where a change search stands, read off its journal."""

from typing import Literal

from findout.lab.verdict import Verdict
from findout.research.history import Ending, History
from findout.store.records import Record

EndedBy = Literal["budget", "no_more_changes", "stopped"]

_FAILED = "failed_holdout"


class Progress(Record):
    """`kept` are the iterations that are on the branch. `ended_by` is why it stopped early,
    and `limit` is the part of its budget that was spent."""

    base: str
    branch: str | None
    commit: str
    kept: tuple[int, ...]
    ended_by: EndedBy | None
    limit: str | None
    has_holdout: bool
    holdout: Verdict | None

    @property
    def fails_holdout(self) -> bool:
        return self.holdout is not None and self.holdout.verdict != "supported"

    def qualified(self, verdict: Verdict) -> Verdict:
        """An iteration's verdict, in the light of the held-out evaluation that came after it."""
        is_overruled = self.fails_holdout and verdict.verdict == "supported"
        return verdict.labelled(_FAILED) if is_overruled else verdict


def progress_of(history: History) -> Progress | None:
    search, journal = history.brief.change, history.journal
    if search is None:
        return None
    moves, holdout = journal.all("branch"), journal.find("holdout")
    last, over = moves[-1] if moves else {}, journal.find("search_over") or {}
    return Progress(
        base=search.base,
        branch=last.get("name"),
        commit=last.get("commit", search.base),
        kept=last.get("kept", ()),
        ended_by=over.get("why"),
        limit=over.get("limit"),
        has_holdout=search.holdout is not None,
        holdout=_held_out(Verdict.model_validate(holdout)) if holdout else None,
    )


def _held_out(verdict: Verdict) -> Verdict:
    return verdict if verdict.verdict == "supported" else verdict.labelled(_FAILED)


def empty_turns(history: History) -> tuple[int, ...]:
    """Those in which the agent changed nothing, and so put forward no hypothesis."""
    if history.brief.plan:
        return ()
    return tuple(each.number for each, verdict in history.judged if verdict.cause == "no_change")


def conclusion_of(history: History) -> Ending:
    """Changes that do not hold on the held-out cases answer nothing."""
    progress = progress_of(history)
    return "exhausted" if progress and progress.fails_holdout else history.conclusion
