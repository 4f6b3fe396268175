"""The public Python surface."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from findout.lab import contract as lab_contract
from findout.lab import judge as lab_judge
from findout.lab.verdict import Verdict
from findout.library.hits import Hit
from findout.library.operations import Library
from findout.library.quotes.check import QuoteCheck
from findout.library.snapshots import Snapshot
from findout.research import operations
from findout.research.attendant import Attendant
from findout.research.brief import Request
from findout.research.change.request import ChangeRequest
from findout.research.view import Thread
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.records import KeyProblem, Problem, describe
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.audit.results import Audit
    from findout.library.ingest import IngestResult

__all__ = ["Contract", "FindoutError", "Workspace", "judge"]

_UNATTENDED = operations.attended_by(Attendant())


class Contract(lab_contract.Contract):
    """What would count as an answer. It takes the keys of a plan's `[contract]`."""

    def __init__(self, **terms: Any) -> None:
        try:
            super().__init__(**terms)
        except ValidationError as error:
            raise _bad_contract(describe(error, Contract)) from None


def judge(
    values: Iterable[float | None], contract: lab_contract.Contract, experiments: int = 1
) -> Verdict:
    """The loop's own rule. It draws from `values` only until it can decide.

    None or NaN is a failed trial. `experiments` is how many share the contract's alpha.
    """
    if experiments < 1:
        raise FindoutError("usage", "experiments must be at least 1.", "Correct it.")
    try:
        return lab_judge.judge(values, contract, experiments)
    except KeyProblem as problem:
        raise _bad_contract(str(Problem(problem.location, str(problem)))) from None


class Workspace:
    """A folder of research: `path`, else the nearest workspace upward, else the current folder.

    A thread that stops is returned with the status `failed` and an `error`, and can be resumed.
    A request that is refused raises FindoutError.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        with plain_os_errors():
            self._store = Store.open(path)
        self._library = Library(self._store)

    @property
    def path(self) -> Path:
        return self._store.root

    @plain_os_errors()
    def research(
        self,
        question: str | None = None,
        *,
        plan: str | os.PathLike[str] | None = None,
        data: str | os.PathLike[str] | None = None,
        backend: str | None = None,
        max_iterations: int | None = None,
        gates: bool = True,
        budget: str | None = None,
        edit: str | Sequence[str] = (),
        eval: str | None = None,
        metric: str | None = None,
        minimize: bool = False,
        maximize: bool = False,
        check: str | None = None,
        holdout: str | None = None,
        screen: bool = False,
        guide: str | os.PathLike[str] | None = None,
        same: Sequence[str] = (),
        timeout: float | None = None,
    ) -> Thread:
        """Start a thread, and run it until it ends or pauses. `edit` makes it a change search."""
        change = ChangeRequest(
            edit, eval, metric, minimize, maximize, check, holdout, screen, guide, same, timeout
        )
        request = Request(
            question, plan, data, backend, max_iterations, gates, budget=budget, change=change
        )
        return operations.start(self._store, request, _UNATTENDED)

    @plain_os_errors()
    def resume(self, thread_id: str, *, budget: str | None = None) -> Thread:
        """Approve the gate that waits, if one does, and go on."""
        return operations.resume(
            self._store, thread_id, _UNATTENDED, how="unattended", budget=budget
        )

    @plain_os_errors()
    def answer(
        self, thread_id: str, answer: Mapping[str, Any], *, ask: str | None = None
    ) -> Thread:
        """Answer what a thread on the `host` back end asked, and go on."""
        return operations.answer(self._store, thread_id, dict(answer), _UNATTENDED, ask_id=ask)

    @plain_os_errors()
    def status(self, thread_id: str) -> Thread:
        return operations.status(self._store, thread_id)

    @plain_os_errors()
    def ingest(
        self,
        sources: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
        *,
        origin: str | None = None,
    ) -> "IngestResult":
        """Read files, folders, URLs, arXiv ids and DOIs. What cannot be read is in `failed`."""
        given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
        return self._library.ingest(given, origin)

    @plain_os_errors()
    def retrieve(self, query: str, k: int = 10) -> list[Hit]:
        """The best passages, best first."""
        return self._library.retrieve(query, k).hits

    @plain_os_errors()
    def source(self, source_id: str) -> Snapshot:
        return self._library.source(source_id)

    @plain_os_errors()
    def check_quote(self, source_id: str, quote: str) -> QuoteCheck:
        return self._library.check_quote(source_id, quote)

    @plain_os_errors()
    def audit(self, *, rerun: bool = False, refetch: bool = False, gates: bool = True) -> "Audit":
        """Work everything out again from the files. `rerun` runs code only with `gates=False`."""
        from findout.audit.operations import audit

        return audit(self._store, rerun=rerun, refetch=refetch, gates=gates)


def _bad_contract(problem: str) -> FindoutError:
    return FindoutError(
        "bad_contract", f"The contract is not valid: {problem}.", "Correct that key."
    )
