"""The graph as a file for other tools."""

from pathlib import Path
from xml.etree import ElementTree

from findout.library.graph import Graph
from findout.store.errors import FindoutError
from findout.store.files import json_text, write_atomic
from findout.store.records import Record
from findout.store.text import one_line, visible


class Exported(Record):
    path: str
    nodes: int
    edges: int


def export(graph: Graph, path: Path) -> Exported:
    writers = {".json": _as_json, ".graphml": _as_graphml, ".dot": _as_dot}
    if path.suffix.lower() not in writers:
        raise FindoutError(
            "usage", f"{path.name} names no graph format.", f"End it in {', '.join(writers)}."
        )
    write_atomic(path, writers[path.suffix.lower()](graph))
    return Exported(path=str(path), nodes=len(graph.nodes), edges=len(graph.edges))


def _as_json(graph: Graph) -> str:
    return json_text(graph.to_json())


def _as_dot(graph: Graph) -> str:
    def quoted(text: str) -> str:
        return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    nodes = (
        f"  {quoted(node.id)} [label={quoted(node.label)}, class={node.kind}];"
        for node in graph.nodes
    )
    edges = (
        f"  {quoted(e.source)} -> {quoted(e.target)} [label={e.relation}];" for e in graph.edges
    )
    return "\n".join(("digraph findout {", *nodes, *edges, "}\n"))


def _as_graphml(graph: Graph) -> str:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for key, owner in (("kind", "node"), ("label", "node"), ("relation", "edge")):
        ElementTree.SubElement(
            root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": "string"}
        )
    body = ElementTree.SubElement(root, "graph", edgedefault="directed")
    for node in graph.nodes:
        element = ElementTree.SubElement(body, "node", id=visible(node.id))
        for key, value in (("kind", node.kind), ("label", node.label)):
            ElementTree.SubElement(element, "data", key=key).text = visible(value)
    for edge in graph.edges:
        element = ElementTree.SubElement(
            body, "edge", source=visible(edge.source), target=visible(edge.target)
        )
        ElementTree.SubElement(element, "data", key="relation").text = edge.relation
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"
