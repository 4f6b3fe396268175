"""Auditing a workspace. The CLI, the server, the API and the report page all come through here."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from findout.audit.casebook import Casebook
from findout.audit.findings import check_findings
from findout.audit.graph import Graph
from findout.audit.results import Audit
from findout.audit.sources import Citations, check_snapshots
from findout.evidence.policy import read_settings, settings_path
from findout.evidence.sources import Scales
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.research.attendant import Attendant


def examine(store: Store) -> tuple[Audit, Graph]:
    """With no model and no network, and writing nothing."""
    return _checked(store)[0].result()


def audit(
    store: Store,
    *,
    rerun: bool = False,
    refetch: bool = False,
    gates: bool = True,
    attendant: "Attendant | None" = None,
) -> Audit:
    """`rerun` runs code, if `attendant` approves it or `gates` is off. `refetch` reads the web."""
    book, parts = _checked(store)
    more: dict[str, Any] = {}
    if rerun:
        from findout.audit.rerun import rerun_threads

        more["reruns"], more["pending"] = rerun_threads(parts, attendant, gates_on=gates)
    if refetch:
        from findout.audit.refetch import refetch_sources

        more["refetched"] = [each for part in parts for each in refetch_sources(part)]
    return book.result(**more)[0]


def _checked(store: Store) -> tuple[Casebook, list[Casebook]]:
    """The casebook, and its view of the workspace and of each subproject."""
    book = Casebook(store, store)
    parts = [book, *map(book.within, _subprojects(book))]
    weighing = [(part, Scales(part.store)) for part in parts]
    for part, scales in weighing:  # first, since a finding may cite another part's thread
        check_snapshots(part, scales)
        _check_threads(part)
    for part, scales in weighing:
        _check_the_rest(part, Citations(part, scales))
    if book.is_empty:
        cause = "holds no source, finding, run or decision" if store.root.is_dir() else "is missing"
        said = f"There is nothing to audit: {store.root.name}/ {cause}. -C DIR names a workspace."
        book.problem(store.root, said)
    return book, parts


def _subprojects(book: Casebook) -> list[Path]:
    root, found = book.store.root, []
    with book.checking(path := settings_path(root)):
        if isinstance((read_settings(root) or {}).get("projects"), list):
            from findout.decision.project import describe

            known = describe(root)
            found = [Path(each.path) for each in known.subprojects]
            for note in known.notes:
                book.problem(path, note)
    return found


# Each part of findout is imported only if the workspace has work of its kind.


def _check_threads(book: Casebook) -> None:
    store = book.store
    if store.threads.parent.is_dir() or (store.planning / "DEAD-ENDS.md").exists():
        from findout.audit.portfolio import check_memory, check_nothing_forgotten, check_portfolio
        from findout.audit.threads import check_threads

        with book.checking(store.threads):
            check_portfolio(book, histories := check_threads(book))
            check_nothing_forgotten(book, histories)
        check_memory(book)


def _check_the_rest(book: Casebook, citations: Citations) -> None:
    store = book.store
    research = store.root / ".research"
    findings = check_findings(book, citations)
    if (research / "surveys").is_dir() or (research / "sessions").is_dir():
        from findout.audit.surveys import check_surveys

        check_surveys(book, citations, findings)
    if store.threads.with_name("synthesis").is_dir():
        from findout.audit.syntheses import check_syntheses

        check_syntheses(book, citations)
    if any((store.planning / name).is_dir() for name in ("runs", "milestones", "phases")):
        from findout.audit.runs import check_runs

        with book.checking(store.planning):
            check_runs(book)
    with book.checking(path := settings_path(store.root)):
        settings = read_settings(store.root)
        if settings and not isinstance(settings.get("projects"), list):
            from findout.audit.decisions import check_decision

            check_decision(book, citations, findings)
        elif not settings and any((research / n).exists() for n in ("DECISION.md", "candidates")):
            book.problem(path, "It is gone, and with it the decision's phase and seal.")
