"""What an audit has found so far. Every check writes here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from findout.audit.graph import KINDS, Graph, Kind, Node
from findout.audit.results import Audit, Remark
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

# These are parts of other things, so a list of what is affected does without them.
_PARTS = ("quote", "trials", "score", "claim", "check")

# A remark's path and message, and the nodes that it is about.
Noted = dict[tuple[str, str], list[str]]


@dataclass(frozen=True)
class Casebook:
    """`store` is the workspace that is being checked: `top`, or one of its subprojects."""

    top: Store
    store: Store
    prefix: str = ""
    nodes: dict[str, Node] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    _problems: Noted = field(default_factory=dict)
    _unchecked: Noted = field(default_factory=dict)

    def within(self, folder: Path) -> Self:
        prefix = "" if folder == self.top.root else f"{self.path(folder)}/"
        return replace(self, store=Store(folder), prefix=prefix)

    def path(self, path: Path) -> str:
        return str(path).removeprefix(f"{self.top.root}/") if path != self.top.root else "."

    def id(self, kind: Kind, name: str) -> str:
        return f"{kind}:{self.prefix}{name}"

    def get(self, kind: Kind, name: str) -> Node | None:
        return self.nodes.get(self.id(kind, name))

    def add(self, kind: Kind, name: str, title: str, path: Path, **more: Any) -> Node:
        """One that is there already stays as it is."""
        if (node_id := self.id(kind, name)) not in self.nodes:
            self.nodes[node_id] = Node(node_id, kind, title, self.path(path), **more)
        return self.nodes[node_id]

    def problem(self, path: Path, message: str, *nodes: Node) -> None:
        message = self._noted(self._problems, path, message, nodes)
        for node in nodes:
            node.weaken("broken", message)

    def unchecked(self, path: Path, message: str, *nodes: Node) -> None:
        self._noted(self._unchecked, path, message, nodes)

    @contextmanager
    def checking(self, path: Path, *nodes: Node) -> Iterator[None]:
        """Whatever stops a check is a problem with that file, and the audit goes on."""
        try:
            with plain_os_errors():
                yield
        except FindoutError as error:
            self.problem(path, error.message, *nodes)
        except Exception as error:  # an edited file can be of any shape
            cause = shorten(one_line(f"{type(error).__name__}: {error}"), 200)
            self.problem(path, f"It is not in a form that findout writes ({cause}).", *nodes)

    def result(self, **more: Any) -> tuple[Audit, Graph]:
        graph = Graph(self.nodes)
        audit = Audit(
            ok=not self._problems and not more.get("pending"),
            checked=self.counts.total(),
            counts=dict(+self.counts),
            problems=list(_remarks(self._problems, graph)),
            unchecked=list(_remarks(self._unchecked, graph)),
            **more,
        )
        return audit, graph

    @property
    def is_empty(self) -> bool:
        return not (+self.counts or self._problems or self._unchecked)

    def _noted(self, noted: Noted, path: Path, message: str, nodes: Iterable[Node]) -> str:
        message = one_line(message.replace(str(path), path.name).replace(f"{self.top.root}/", ""))
        noted.setdefault((self.path(path), message), []).extend(node.id for node in nodes)
        return message


def _remarks(noted: Noted, graph: Graph) -> Iterator[Remark]:
    for (path, message), about in noted.items():
        others = (graph.nodes[each] for each in dict.fromkeys(about) if each != about[0])
        affected = sorted((*others, *graph.above(about)), key=lambda node: -KINDS.index(node.kind))
        yield Remark(
            path=path,
            message=message,
            node=about[0] if about else None,
            affects=[node.id for node in affected if node.kind not in _PARTS],
        )
