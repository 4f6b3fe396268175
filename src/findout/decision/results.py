"""What the operations return."""

from findout.decision.scoring import Matrix
from findout.decision.status import Candidate
from findout.store.records import Record


class Done(Record):
    """`path` is the file that was written, below `.research/`."""

    message: str
    phase: str
    path: str | None = None
    advisories: list[str] = []


class CandidateDone(Done):
    candidate: Candidate


class Scored(CandidateDone):
    """`total` is the plain sum."""

    total: float
    weighted_total: float


class MatrixDone(Done):
    matrix: Matrix


class CandidateList(Record):
    candidates: list[Candidate]
    problems: list[str]
