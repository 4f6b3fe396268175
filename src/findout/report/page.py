"""Gathering a page: its subject, and then everything that the subject cites."""

from dataclasses import dataclass
from functools import cached_property

from findout.audit.graph import Node
from findout.audit.results import Audit
from findout.report.checks import Checks, Standing
from findout.report.decision import DecisionView, decision_view
from findout.report.shelf import Card, Shelf
from findout.report.subjects import subjects_in
from findout.report.thread import ThreadView, thread_view
from findout.report.view import Subject, View, anchor, unreadable
from findout.report.workspace import WorkspaceView, workspace_view
from findout.store.errors import FindoutError, plain_os_errors


@dataclass(frozen=True)
class Page:
    """The first view is the one that was asked for."""

    views: list[View]
    shelf: Shelf
    checks: Checks

    @property
    def audit(self) -> Audit:
        return self.checks.examined(self.shelf.store)[0]

    def standing(self, view: View) -> Standing:
        found = self.checks.of(view.subject)
        if found.ok and view.template == "unreadable":
            return Standing.failed(view.subject.id, view.sure[0])
        return found

    def standing_of(self, card: Card) -> Standing:
        if card.damage:
            return Standing.failed(f"finding {card.id}", card.damage)
        return self.checks.under(self.shelf.store, f"finding:{card.id}")

    def is_sound(self, node_id: str) -> bool:
        """Whether no problem is about it, for what the audit need not have a node for."""
        return not any(node_id in (each.node, *each.affects) for each in self.audit.problems)

    def link_to(self, node: Node) -> str | None:
        """The anchor at which the page shows a node of the graph, if it does."""
        name, _, number = node.name.partition("#")
        if node.kind in ("verdict", "trials"):
            found = f"{anchor('thread', name)}--{'held-out' if number == '0' else f'h{number}'}"
        elif node.kind in ("claim", "score"):
            found = anchor("candidate", name.partition("/")[0])
        else:
            found = anchor(node.kind, node.name)
        return found if found in self._anchors else None

    @cached_property
    def _anchors(self) -> set[str]:
        found = {each.anchor for each in self.shelf.cards.values()}
        for view in self.views:
            found.add(view.anchor)
            if isinstance(view, ThreadView):
                found |= {each.anchor for each in view.experiments}
            elif isinstance(view, DecisionView):
                found |= {each.anchor for each in view.options}
            elif isinstance(view, WorkspaceView):
                found |= {anchor("source", node.name) for node, _ in view.sources}
        return found


def gather(subject: Subject) -> Page:
    shelf, checks = Shelf(subject.store), Checks()
    if subject.kind == "workspace":
        parts = [_view(each, shelf, checks) for each in subjects_in(subject.store)]
        views = [workspace_view(subject, shelf, parts, checks.examined(subject.store)[1]), *parts]
    else:
        views = [_view(subject, shelf, checks)]
    shown = {each.anchor for each in views}
    cited = {each.anchor: each for each in shelf.threads if each.anchor not in shown}
    return Page([*views, *(_view(each, shelf, checks) for each in cited.values())], shelf, checks)


def _view(subject: Subject, shelf: Shelf, checks: Checks) -> View:
    try:
        with plain_os_errors():
            return _view_of(subject, shelf)
    except FindoutError as error:
        return unreadable(subject, error.message, error.next)
    except (ValueError, LookupError, TypeError, AttributeError):
        if checks.of(subject).ok:  # then the fault is not in the files
            raise
        return unreadable(subject, "It is not in a form that findout writes.")


def _view_of(subject: Subject, shelf: Shelf) -> View:
    if subject.kind in ("thread", "decision"):
        return (thread_view if subject.kind == "thread" else decision_view)(subject, shelf)
    from findout.report.survey import session_view, survey_view  # it loads the web and the models

    return (survey_view if subject.kind == "survey" else session_view)(subject, shelf)
