"""The whole workspace: its answers, the evidence graph, dead ends and the project's progress."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from findout.audit.graph import Graph, Node
from findout.decision.project import Known, describe
from findout.decision.state import attempt
from findout.memory.dead_ends import Entry, read_entries
from findout.project.files.layout import Layout
from findout.report.diagram import Diagram, diagram
from findout.report.shelf import Card, Shelf, grades_in_words
from findout.report.view import Subject, View
from findout.store.errors import FindoutError
from findout.store.text import count
from findout.store.workspace import Store

if TYPE_CHECKING:
    from findout.project.monitoring.progress import Progress


@dataclass(kw_only=True)
class WorkspaceView(View):
    """A dead end comes with the anchors of its threads, and a source with its findings."""

    lead: View | None
    parts: list[View]
    cards: list[Card]
    diagram: Diagram
    dead_ends: list[tuple[Entry, dict[str, str | None]]]
    sources: list[tuple[Node, list[Card]]]
    subprojects: list[Known]
    progress: "Progress | None"
    unread: list[str]


def workspace_view(
    subject: Subject, shelf: Shelf, parts: list[View], graph: Graph
) -> WorkspaceView:
    store, cards = subject.store, shelf.every_card()
    entries, known = attempt(lambda: read_entries(store)), attempt(lambda: describe(store.root))
    citing: dict[str | None, dict[str, Card]] = {}
    for card in cards:
        for each in card.citations:
            citing.setdefault(each.weighed.cited.source, {})[card.id] = card
    tried = attempt(lambda: _progress(store))
    project = None if isinstance(tried, FindoutError) else tried
    decision = next((each for each in parts if each.subject.kind == "decision"), None)
    lead = decision if decision and decision.status == "decided" else None
    lead = lead or (parts[0] if len(parts) == 1 else None)
    name = known.name if isinstance(known, Known) else store.root.name
    gist = _tally(parts)
    sure = [f"It has {count(len(cards), 'finding')}: {grades_in_words(cards)}"] if cards else []
    if project:
        name, gist = (
            project.project,
            f"{project.percent}% of the project is checked. {gist}".strip(),
        )
        sure.insert(0, "Only work that findout checked counts as done.")
    return WorkspaceView(
        subject=subject,
        template="workspace",
        title=lead.title if lead else name,
        status=lead.status if lead else "",
        doubts=lead.doubts if lead else [],
        gist=lead.gist if lead else gist or "No question has been asked here yet.",
        sure=lead.sure
        if lead
        else [*sure, *["Each answer below says how sure it is."] * bool(parts)],
        lead=lead,
        parts=parts,
        cards=cards,
        diagram=diagram(graph),
        dead_ends=[
            (entry, {name: shelf.thread(name.removeprefix("research:")) for name in entry.sources})
            for entry in (entries if isinstance(entries, list) else ())
        ],
        sources=[
            (node, list(citing.get(node.name, {}).values())) for node in graph.of_kind("source")
        ],
        subprojects=known.subprojects if isinstance(known, Known) else [],
        progress=project,
        unread=[each.message for each in (entries, tried) if isinstance(each, FindoutError)],
    )


def _progress(store: Store) -> "Progress | None":
    layout = Layout.of(store)
    if not (layout.project.exists() or layout.roadmap.exists()):
        return None
    from findout.project.monitoring.progress import progress  # slow to import

    return progress(store)


def _tally(parts: list[View]) -> str:
    states = Counter(each.status + " with doubts" * bool(each.doubts) for each in parts)
    told = ", ".join(f"{many:,} {status}" for status, many in states.most_common())
    return told and f"{count(len(parts), 'question')}: {told}."
