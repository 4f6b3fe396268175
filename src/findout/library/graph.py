"""The graph of sources, passages, key phrases and the works that are cited."""

import re
from collections.abc import Iterator
from typing import Literal

from findout.library.catalog import Catalog
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.web.identifiers import key_or_self

Relation = Literal[
    "contains", "part_of", "mentions", "mentioned_by", "cites", "cited_by", "shares_phrases"
]

_PHRASE = "phrase:"
_MOST_RELATED = 10


class Node(Record):
    """A `reference` is a work that is cited, and is not in the library."""

    id: str
    kind: Literal["source", "passage", "phrase", "reference"]
    label: str


class Edge(Record):
    source: str
    relation: Relation
    target: str


class Neighbour(Node):
    relation: Relation


class Neighbourhood(Record):
    node: Node
    neighbours: list[Neighbour]


class Graph(Record):
    nodes: list[Node] = []
    edges: list[Edge] = []


def whole_graph(catalog: Catalog) -> Graph:
    edges = []
    for (source,) in catalog.rows("SELECT id FROM sources WHERE current ORDER BY id"):
        for passage in catalog.passages_of(source):
            edges.append(Edge(source=source, relation="contains", target=passage.id))
            edges += (
                Edge(source=passage.id, relation=r, target=t)
                for r, t in _outward(catalog, source, passage.number)
            )
        cited = dict(catalog.cited_by(source))
        edges += (Edge(source=source, relation="cites", target=target) for target in cited)
    names = dict.fromkeys(name for edge in edges for name in (edge.source, edge.target))
    return Graph(nodes=[_node(catalog, name) for name in names], edges=edges)


def neighbourhood(catalog: Catalog, given: str) -> Neighbourhood:
    """`given` is a node's id, or a source's URL, DOI or path, or a phrase."""
    name = _resolve(catalog, given)
    node = _node(catalog, name)
    source, _, number = name.partition("#")
    found: list[tuple[Relation, str]]
    if node.kind == "source":
        found = [
            *sorted(_outward(catalog, name, None)),
            *(("cited_by", other) for other, _ in catalog.citing(name)),
            *(("shares_phrases", other) for other in _related(catalog, name)),
            *(("contains", passage.id) for passage in catalog.passages_of(name)),
        ]
    elif node.kind == "passage":
        found = [("part_of", source), *_outward(catalog, source, int(number))]
    else:
        rows = catalog.rows("SELECT DISTINCT source FROM edges WHERE key = ? ORDER BY 1", name)
        found = [
            ("mentioned_by" if node.kind == "phrase" else "cited_by", other) for (other,) in rows
        ]
    neighbours = [
        Neighbour(**dict(_node(catalog, other)), relation=relation)
        for relation, other in dict.fromkeys(found)
    ]
    return Neighbourhood(node=node, neighbours=neighbours)


def _outward(catalog: Catalog, source: str, number: int | None) -> Iterator[tuple[Relation, str]]:
    rows = catalog.rows(
        "SELECT DISTINCT coalesce(names.source, key) FROM edges LEFT JOIN names USING (key) "
        "WHERE edges.source = ?1 AND (?2 IS NULL OR number = ?2) ORDER BY 1",
        source,
        number,
    )
    return (
        ("mentions" if name.startswith(_PHRASE) else "cites", name)
        for (name,) in rows
        if name != source
    )


def _related(catalog: Catalog, source: str) -> list[str]:
    rows = catalog.rows(
        "SELECT source FROM edges WHERE source != ?1 AND key IN "
        "(SELECT key FROM edges WHERE source = ?1 AND key LIKE 'phrase:%') "
        "GROUP BY source ORDER BY count(DISTINCT key) DESC, source LIMIT ?2",
        source,
        _MOST_RELATED,
    )
    return [other for (other,) in rows]


def _resolve(catalog: Catalog, given: str) -> str:
    source, _, number = given.partition("#")
    if re.fullmatch("[0-9]{1,9}", number) and catalog.rows(
        "SELECT 1 FROM passages WHERE source = ? AND number = ?", source, int(number)
    ):
        return given
    keys = [f"source:{given}", f"file:{given}", key_or_self(given), _PHRASE + given.lower()]
    for table, column in (("names", "source"), ("edges", "key")):
        for key in keys:
            if found := catalog.rows(f"SELECT min({column}) FROM {table} WHERE key = ?", key)[0][0]:
                return str(found)
    raise no_such_node(given)


def no_such_node(given: str) -> FindoutError:
    return FindoutError(
        "no_such_node",
        f"The graph has no node {given!r}.",
        "Give a source's id, URL, DOI or path, a passage's id, or a key phrase.",
    )


def _node(catalog: Catalog, name: str) -> Node:
    if name.startswith(_PHRASE):
        return Node(id=name, kind="phrase", label=name.removeprefix(_PHRASE))
    if not name.startswith("src-"):
        return Node(id=name, kind="reference", label=name.partition(":")[2])
    source, _, number = name.partition("#")
    if not number:
        return Node(id=name, kind="source", label=catalog.source(name).title)
    ((text,),) = catalog.rows(
        "SELECT substr(text, 1, 200) FROM passages JOIN words USING (row) WHERE source = ? "
        "AND number = ?",
        source,
        int(number),
    )
    return Node(id=name, kind="passage", label=shorten(one_line(text), 80))
