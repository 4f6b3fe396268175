"""A change search in sentences, for the terminal, the server and the reports."""

from findout.research.change.progress import Progress
from findout.research.wording import caveat_lines, evidence_lines

_ENDED_BY = {
    "budget": "The budget ended the search.",
    "no_more_changes": "The search ended because the agent proposed no more changes.",
    "stopped": "The search was stopped at a checkpoint.",
}


def named(numbers: tuple[int, ...]) -> str:
    return ", ".join(f"h{number}" for number in numbers)


def search_lines(progress: Progress, *, finished: bool = True) -> list[str]:
    lines = [_ENDED_BY[progress.ended_by]] if progress.ended_by else []
    if progress.limit:
        lines = [f"The budget of {progress.limit} ended the search."]
    if not progress.kept:
        return [*lines, "No change was kept."] if finished else lines
    lines.append(
        f"Kept on the branch {progress.branch}: {named(progress.kept)}. "
        f"To read them: git log -p {progress.base[:12]}..{progress.branch}"
    )
    if verdict := progress.holdout:
        measured = " ".join([verdict.reason, *evidence_lines(verdict)[:1], *caveat_lines(verdict)])
        lines.append(f"Held-out evaluation against the original, {verdict.verdict}: {measured}")
    elif finished and not progress.has_holdout:
        lines.append("There was no held-out evaluation, so the changes may fit only this one.")
    return lines


def ending_of(progress: Progress | None, ending: str) -> str | None:
    """Where the usual words for an ending would be wrong."""
    if progress is None or ending != "exhausted":
        return None
    if progress.fails_holdout:
        return "The held-out evaluation did not confirm the changes that were kept."
    return "Nothing was supported before the search ended." if progress.ended_by else None
