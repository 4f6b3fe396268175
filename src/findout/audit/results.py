"""What an audit finds."""

from typing import Any, Literal

from findout.store.records import Record


class Remark(Record):
    """`path` is from the workspace's top. `node` is the graph's node that it is about, and
    `affects` are the findings, runs and decisions that rest on that."""

    path: str
    message: str
    node: str | None = None
    affects: list[str] = []


class Rerun(Record):
    """One verdict, tested again on fresh seeds. `same_code` is false if the files have changed."""

    verdict: str
    outcome: Literal["replicated", "contradicted", "undecided", "not run"]
    recorded: str
    again: str | None = None
    same_code: bool | None = None
    why: str = ""


class Refetched(Record):
    """`retracted` is None where that was not checked. `gone` are quotes."""

    source: str
    origin: str
    outcome: Literal["unchanged", "changed", "not checked"]
    gone: list[str] = []
    retracted: bool | None = None
    why: str = ""


class Audit(Record):
    """`checked` is how many things were re-derived, and `counts` says of which kinds. What is in
    `unchecked` neither passed nor failed. `pending` is a gate that nobody approved."""

    ok: bool
    checked: int
    counts: dict[str, int] = {}
    problems: list[Remark] = []
    unchecked: list[Remark] = []
    reruns: list[Rerun] = []
    refetched: list[Refetched] = []
    pending: dict[str, Any] | None = None
