"""The chain under one thing, down to quotes and trials, with its weakest link."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from findout.audit.graph import KINDS, Graph, Node
from findout.audit.operations import examine
from findout.audit.results import Remark
from findout.evidence.finding import padded
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

_VALUES_SHOWN = 12
_LONGEST_TITLE = 200
_SHOWN_BY_ITS_TITLE = ("decision", "score", "claim", "quote", "trials", "dead_end", "check")
_PARTS = ("verdict", "quote", "score", "claim", "check")


@dataclass(frozen=True)
class Chain:
    """`problems` are the audit's that are about any link of it."""

    graph: Graph
    top: Node
    weakest: Node
    problems: list[Remark]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.top.id,
            "ok": not self.problems,
            "weakest": {
                key: getattr(self.weakest, key) for key in ("id", "strength", "why", "path")
            },
            "problems": [each.to_json() for each in self.problems],
            "nodes": [node.to_json() for node in self.graph.under(self.top.id)],
        }

    def lines(self) -> Iterator[str]:
        yield from self._tree(self.top, "", "", set())
        weakest = self.weakest
        yield from ("", f"Weakest link ({weakest.strength}): {_label(weakest)}")
        yield f"  {one_line(weakest.why) or 'Nothing in the chain is weaker.'}"
        yield f"  See {one_line(weakest.path)}"
        if self.problems:
            yield from ("", "Problems in this chain:")
            yield from (one_line(f"- {each.path}: {each.message}") for each in self.problems)

    def _tree(self, node: Node, lead: str, indent: str, seen: set[str]) -> Iterator[str]:
        is_again = node.id in seen
        seen.add(node.id)
        doubt = f" ({node.strength})" * (node.strength in ("broken", "unchecked", "weak"))
        mark = "  <== WEAKEST" if node is self.weakest else ""
        above = " (see above)" * (is_again and bool(node.rests_on))
        yield f"{lead}{_label(node)}{doubt}{above}{mark}"
        for at, below in enumerate(() if is_again else node.rests_on, 1):
            branch, rest = ("`- ", "   ") if at == len(node.rests_on) else ("|- ", "|  ")
            yield from self._tree(self.graph.nodes[below], indent + branch, indent + rest, seen)


def why(store: Store, given: str) -> Chain:
    audit, graph = examine(store)
    top = find(graph, given)
    links = {node.id for node in graph.under(top.id)}
    problems = [p for p in audit.problems if p.node in links or top.id in p.affects]
    return Chain(graph, top, graph.weakest(top.id), problems)


def find(graph: Graph, given: str) -> Node:
    """By `kind:name`, by its name, by a candidate's title, or by the start of just one name."""
    wanted, nodes = given.strip(), [n for n in graph.nodes.values() if n.kind != "trials"]
    kind, colon, name = wanted.partition(":")
    if colon and kind in KINDS:
        wanted, nodes = name, graph.of_kind(kind)
    wanted = wanted.replace("#h", "#")
    wholes = [node for node in nodes if node.kind not in _PARTS]
    found = (
        [node for node in nodes if node.name in (wanted, padded(wanted))]
        or [n for n in nodes if n.kind == "candidate" and n.title.casefold() == wanted.casefold()]
        or [node for node in (nodes if "#" in wanted else wholes) if _starts(node, wanted)]
    )
    if len(found) == 1:
        return found[0]
    if found:
        named = ", ".join(node.id for node in found[:5])
        raise FindoutError("ambiguous_id", f"{given!r} could be {named}.", "Give one of those.")
    raise FindoutError(
        "no_such_id",
        f"Nothing in the workspace is called {shorten(given, 80)!r}"
        f"{did_you_mean(wanted[:80], (node.name for node in wholes))}.",
        "Give `decision`, a candidate's slug, THREAD#N for a verdict, or the id of a finding, a "
        "thread, a plan, a survey or a source.",
    )


def _starts(node: Node, wanted: str) -> bool:
    (start, _, number), (name, _, ours) = wanted.partition("#"), node.name.partition("#")
    return bool(start) and name.startswith(start) and number == ours


def _label(node: Node) -> str:
    details, title = node.details, shorten(one_line(node.title), _LONGEST_TITLE)
    state = node.state
    if node.kind == "quote":
        title = f'"{title}"'
    elif node.kind == "trials":
        return title + _values(details.get("trials", []))
    elif details.get("measured"):
        state += f": {details['measured']}"
    elif details.get("rank"):
        state += f", rank {details['rank']} with {details['total']:g}"
    elif details.get("weight") is not None:
        state += f", weight {details['weight']:g}"
    elif details.get("origin"):
        title += f", {details['origin']}" * (details["origin"] != node.title)
    elif details.get("decision"):
        title += f" {shorten(details['decision'], _LONGEST_TITLE)}"
    is_named = node.kind not in _SHOWN_BY_ITS_TITLE and not node.name.startswith("asserted-")
    name = f" {node.name}" * is_named
    return one_line(f"{node.kind.replace('_', ' ')}{name}: {title}{f' [{state}]' * bool(state)}")


def _values(trials: list[dict[str, Any]]) -> str:
    from findout.lab.verdict import figure

    shown = [
        each["failure"] or ("over cases" if each["value"] is None else figure(each["value"]))
        for each in trials[:_VALUES_SHOWN]
    ]
    return f": {', '.join(shown)}{', ...' * (len(trials) > len(shown))}" if shown else ""
