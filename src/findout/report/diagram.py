"""The evidence graph as columns, each resting on the next. A long column keeps what matters most,
and the rest of it becomes one box for each state."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mean

from findout.audit.graph import STRENGTHS, Graph, Node, Strength

MOST_IN_A_COLUMN = 16

_MOST_GROUPS, _MOST_COLUMNS = 5, 4
_COLUMNS = (
    ("decision",),
    ("candidate", "survey", "session"),
    ("finding", "claim"),
    ("source", "thread"),
    ("verdict",),
)


@dataclass(eq=False)
class Box:
    """It stands for its `nodes`. `y` is its middle, as a percentage of the column."""

    nodes: list[Node]
    strength: Strength
    is_group: bool = False
    below: list["Box"] = field(default_factory=list)
    key: str = ""
    y: float = 0

    @property
    def kind(self) -> str:
        return _same({each.kind for each in self.nodes}, "item")

    @property
    def state(self) -> str:
        return _same({each.state for each in self.nodes}, "mixed")


@dataclass(frozen=True)
class Diagram:
    columns: dict[str, list[Box]]

    @property
    def is_cut(self) -> bool:
        return any(box.is_group for boxes in self.columns.values() for box in boxes)


def diagram(graph: Graph) -> Diagram:
    broken = [each.id for each in graph.nodes.values() if each.strength == "broken"]
    harmed = {*broken, *(each.id for each in graph.above(broken))}
    threads = {name: each.id for each in graph.of_kind("thread") for name in each.rests_on}
    cited = {name for each in graph.nodes.values() for name in each.rests_on}
    filled = [
        (_title(nodes), nodes)
        for kinds in _COLUMNS
        if (nodes := [n for n in graph.nodes.values() if n.kind in kinds and _is_drawn(n, cited)])
    ]
    members = dict(filled[:_MOST_COLUMNS])
    drawn = {node.id for nodes in members.values() for node in nodes}
    below = {name: list(_next_drawn(graph, name, drawn, threads)) for name in drawn}
    uses = Counter(name for names in below.values() for name in set(names))
    decisive = {n.id for each in graph.of_kind("decision") for n in graph.under(each.id)}
    columns: dict[str, list[Box]] = {}
    wanted: set[str] = set()
    for title, nodes in members.items():
        nodes.sort(
            key=lambda n: (
                n.id not in harmed,
                n.id not in decisive,
                n.id not in wanted,
                -uses[n.id],
            )
        )
        columns[title] = _boxes(graph, nodes, harmed)
        wanted = {name for b in columns[title] if not b.is_group for name in below[b.nodes[0].id]}
    return _joined(columns, below)


def _title(nodes: list[Node]) -> str:
    kinds = sorted(Counter(each.kind for each in nodes).items())
    return ", ".join(kind + "s" * (many > 1) for kind, many in kinds).capitalize()


def _is_drawn(node: Node, cited: set[str]) -> bool:
    """A claim is the step from a candidate to a thread; to a finding, none is needed."""
    if node.kind == "source":
        return node.id in cited or node.strength == "broken"
    return node.kind != "claim" or any(name.startswith("verdict:") for name in node.rests_on)


def _next_drawn(graph: Graph, name: str, drawn: set[str], threads: dict[str, str]) -> Iterator[str]:
    """What cites a verdict is joined to that verdict's thread."""
    for each in graph.nodes[name].rests_on:
        lower = each if threads.get(each) == name else threads.get(each, each)
        yield from [lower] if lower in drawn else _next_drawn(graph, lower, drawn, threads)


def _boxes(graph: Graph, nodes: list[Node], harmed: set[str]) -> list[Box]:
    alone = len(nodes) if len(nodes) <= MOST_IN_A_COLUMN else MOST_IN_A_COLUMN - _MOST_GROUPS
    by_state = defaultdict(list)
    for node in nodes[alone:]:
        by_state[node.id not in harmed, node.kind, node.state].append(node)
    groups = [by_state[key] for key in sorted(by_state, key=lambda k: (k[0], -len(by_state[k])))]
    groups[_MOST_GROUPS - 1 :] = [[node for each in groups[_MOST_GROUPS - 1 :] for node in each]]
    return [
        Box(each, _strength(graph, each, harmed), is_group=len(each) > 1)
        for each in (*([node] for node in nodes[:alone]), *groups)
        if each
    ]


def _strength(graph: Graph, nodes: list[Node], harmed: set[str]) -> Strength:
    """A thread is no stronger than the verdicts that give it its status."""
    if any(each.id in harmed for each in nodes):
        return "broken"
    decisive = (
        lower
        for each in nodes
        for lower in map(graph.nodes.__getitem__, each.rests_on if each.kind == "thread" else ())
        if lower.state == each.state or each.state == "exhausted"
    )
    return min((each.strength for each in (*nodes, *decisive)), key=STRENGTHS.index)


def _joined(columns: dict[str, list[Box]], below: dict[str, list[str]]) -> Diagram:
    """Each box goes near those that rest on it, so that few lines cross."""
    for left, right in [*pairwise([[], *columns.values()])] * 2:
        box_of = {node.id: box for box in right for node in box.nodes}
        above = defaultdict(list)
        for box in left:
            names = (name for node in box.nodes for name in below[node.id])
            box.below = list(dict.fromkeys(box_of[name] for name in names if name in box_of))
            for lower in box.below:
                above[lower].append(box.y)
        right.sort(
            key=lambda box: (
                box.is_group,
                mean(above[box] or [101]),
                mean([lower.y for lower in box.below] or [0]),
            )
        )
        for at, box in enumerate(right):
            box.y = round(100 * (at + 0.5) / len(right), 2)
    for at, box in enumerate(box for boxes in columns.values() for box in boxes):
        box.key = f"n{at}"
    return Diagram(columns)


def _same(values: set[str], otherwise: str) -> str:
    return next(iter(values)) if len(values) == 1 else otherwise
