"""The evidence graph: what rests on what, and how far each link can be trusted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

Kind = Literal[
    "decision",
    "candidate",
    "score",
    "claim",
    "survey",
    "session",
    "synthesis",
    "run",
    "plan",
    "check",
    "dead_end",
    "finding",
    "thread",
    "verdict",
    "trials",
    "quote",
    "source",
]
# Weakest first. Only the last three were re-derived from the files.
Strength = Literal["broken", "unchecked", "weak", "fair", "sound"]

KINDS: tuple[Kind, ...] = get_args(Kind)
STRENGTHS: tuple[Strength, ...] = get_args(Strength)


@dataclass(slots=True)
class Node:
    """`id` is `kind:name`. `state` is what it says of itself, such as a grade or a verdict, and
    `why` is the reason for its `strength`. `path` is from the workspace's top."""

    id: str
    kind: Kind
    title: str
    path: str
    state: str = ""
    strength: Strength = "sound"
    why: str = ""
    rests_on: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.id.partition(":")[2]

    def weaken(self, strength: Strength, why: str) -> None:
        """The first reason for the lowest strength stays."""
        if STRENGTHS.index(strength) < STRENGTHS.index(self.strength):
            self.strength, self.why = strength, why

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", *self.__dataclass_fields__)}


@dataclass(frozen=True)
class Graph:
    """Every id in a `rests_on` is in `nodes`: what is cited and gone is there, as broken."""

    nodes: dict[str, Node]

    def of_kind(self, kind: Kind) -> list[Node]:
        return [node for node in self.nodes.values() if node.kind == kind]

    def under(self, node_id: str) -> list[Node]:
        """It and all that it rests on, the nearest first."""
        found = {node_id: None}
        queue = [node_id]
        for each in queue:
            for below in self.nodes[each].rests_on:
                if below not in found:
                    found[below] = None
                    queue.append(below)
        return [self.nodes[each] for each in queue]

    def above(self, node_ids: Iterable[str]) -> list[Node]:
        """All that rests on any of them, the nearest first."""
        queue = list(dict.fromkeys(node_ids))
        given, found = len(queue), set(queue)
        for each in queue:
            for higher in self._resting_on.get(each, ()):
                if higher not in found:
                    found.add(higher)
                    queue.append(higher)
        return [self.nodes[each] for each in queue[given:]]

    def weakest(self, node_id: str) -> Node:
        """Among equals the lowest kind, since that is the cause; and then the first."""
        return min(
            self.under(node_id),
            key=lambda node: (
                STRENGTHS.index(node.strength),
                not node.why,
                -KINDS.index(node.kind),
            ),
        )

    @cached_property
    def _resting_on(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for node in self.nodes.values():
            for below in node.rests_on:
                found[below].append(node.id)
        return found

    def to_json(self) -> dict[str, Any]:
        return {"nodes": [node.to_json() for node in self.nodes.values()]}
