"""The audit's result, narrowed to what one part of a page rests on."""

from dataclasses import dataclass
from functools import cache

from findout.audit.graph import Node
from findout.audit.operations import examine
from findout.audit.results import Remark
from findout.report.view import Subject
from findout.store.workspace import Store


@dataclass(frozen=True)
class Standing:
    """`elsewhere` counts the workspace's other problems."""

    problems: list[Remark]
    unchecked: list[Remark]
    weakest: Node | None = None
    elsewhere: int = 0

    @classmethod
    def failed(cls, what: str, why: str) -> "Standing":
        return cls([Remark(path=what, message=why)], [])

    @property
    def ok(self) -> bool:
        return not self.problems


class Checks:
    """Audits each workspace once: a finding may cite a thread in another."""

    def __init__(self) -> None:
        self.examined, self.under = cache(examine), cache(self._under)

    def of(self, subject: Subject) -> Standing:
        if subject.kind == "workspace":
            audit, _ = self.examined(subject.store)
            return Standing(audit.problems, audit.unchecked)
        return self.under(subject.store, f"{subject.kind}:{subject.id}")

    def _under(self, store: Store, node_id: str) -> Standing:
        """A problem that names no node could bear on anything, so it counts here too."""
        audit, graph = self.examined(store)
        if node_id not in graph.nodes:
            return Standing.failed(node_id, "The audit did not reach it.")
        below = {each.id for each in graph.under(node_id)}
        problems = [
            each
            for each in audit.problems
            if each.node is None or each.node in below or node_id in each.affects
        ]
        weakest = graph.weakest(node_id)
        return Standing(
            problems,
            [each for each in audit.unchecked if each.node in below],
            None if weakest.strength == "sound" or weakest.id == node_id else weakest,
            len(audit.problems) - len(problems),
        )
