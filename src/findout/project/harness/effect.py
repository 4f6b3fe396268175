"""When a round's patch was in effect, as git tells it, whoever merged or reverted it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from findout.project.harness.rounds import Round
from findout.project.harness.traces import moment
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.workspace import Store

TRAILER = "Findout-Round"


@dataclass(frozen=True)
class Effect:
    """`commit` brought the patch into HEAD's history. `until` is when it was reverted."""

    commit: str
    since: datetime
    until: datetime | None


def effect_of(store: Store, round: Round) -> Effect | None:
    top = git.top_level(store.root) if round.is_live and round.status != "rejected" else None
    if top is None or (commit := _landed(top, round)) is None:
        return None
    since = moment(round.applied_at) if round.applied_at else _arrival(top, commit)
    undone = _reverted_by(top, commit)
    return Effect(commit, since, _time(top, undone) if undone else None)


def _landed(top: Path, round: Round) -> str | None:
    """By its trailer too, since a rebase or a squash gives it another hash."""
    for name in (round.applied_sha, round.commit, f"refs/heads/harness/round-{round.round_id}"):
        with suppress(FindoutError):
            commit = git.commit_of(top, name or "")
            git.run(top, "merge-base", "--is-ancestor", commit, "HEAD")
            return commit
    return next(_saying(top, f"{TRAILER}: {round.round_id}"), None)


def _reverted_by(top: Path, commit: str) -> str | None:
    reverts = _saying(top, f"This reverts commit {commit}")
    return next((each for each in reverts if not _reverted_by(top, each)), None)


def _saying(top: Path, words: str) -> Iterator[str]:
    with suppress(FindoutError):  # as where there is no commit yet
        yield from _lines(top, "rev-list", "--reverse", "-F", f"--grep={words}", "HEAD")


def _arrival(top: Path, commit: str) -> datetime:
    """A fast-forward leaves its time only in the reflog. A clone has just the commit's own."""
    holders = {commit, *_lines(top, "rev-list", "--ancestry-path", f"{commit}..HEAD")}
    branch = _lines(top, "rev-parse", "--symbolic-full-name", "HEAD")[0]
    log = ("log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd", branch, "--")
    moves = [re.findall(r"^\w+|\d+(?=\}$)", line) for line in _lines(top, *log)][::-1]
    arrivals = [int(at) for tip, at in moves if tip in holders]
    if not arrivals or moves[0][0] in holders:
        return _time(top, commit)
    return datetime.fromtimestamp(arrivals[0], UTC)


def _time(top: Path, commit: str) -> datetime:
    seconds = _lines(top, "log", "-1", "--no-show-signature", "--format=%ct", commit)[0]
    return datetime.fromtimestamp(int(seconds), UTC)


def _lines(top: Path, *arguments: str) -> list[str]:
    return git.run(top, *arguments).decode("utf-8", "replace").splitlines()
