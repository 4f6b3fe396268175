"""Findings: each quote located again, and each grade worked out again, with no cache."""

import re
from collections.abc import Sequence
from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.lines import compare
from findout.audit.sources import Citations
from findout.evidence.finding import (
    Finding,
    FindingFile,
    block_quotes,
    folder_of,
    shown_sources,
)
from findout.evidence.findings import Findings
from findout.evidence.grades import GRADES, STATUSES, WITHDRAWN, grade_named, is_strong
from findout.evidence.listing import Row, id_order, row_of
from findout.evidence.policy import Policy, policy_of, settings_path
from findout.store.authored import markdown_names
from findout.store.markdown import unescape
from findout.store.text import one_line, read_text, shorten

_SHOWN_QUOTE = re.compile(r"(src-[0-9a-f]{12}).*\n>\s*\n> (?:\\\[findout.*?\] )?\u201c(.*)\u201d")
_RESULT = re.compile(r"(?m)^> Result: .*?\\\](?: |$)")


class Checked(Findings):
    """The findings as this audit read them, for the reports that are made of them."""

    def __init__(self, book: Casebook) -> None:
        super().__init__(book.store)
        self.found: dict[str, tuple[FindingFile, Finding]] = {}
        self.damaged: list[Row] = []
        self._listed: list[Row] | None = None
        self.rows = self._rows

    def _rows(self) -> list[Row]:
        if self._listed is None:
            rows = (row_of(*each) for each in self.found.values())
            self._listed = sorted((*rows, *self.damaged), key=id_order)
        return self._listed

    def read(self, rows: Sequence[Row]) -> list[Finding]:
        return [self.found[row.name][1] for row in rows]


def check_findings(book: Casebook, citations: Citations) -> Checked:
    folder, checked = folder_of(book.store), Checked(book)
    policy: Policy = "strict"  # also where research.json cannot be read, which is then a problem
    with book.checking(settings_path(book.store.root)):
        policy = policy_of(book.store.root)
    for name in sorted(markdown_names(folder)):
        with book.checking(path := folder / name):
            file = FindingFile.parse(read_text(path), path)
            checked.found[name] = file, _check(book, citations, file, policy)
        if name not in checked.found:
            checked.damaged.append(Row(name, damage=f"{name} cannot be read."))
            node = book.add("finding", name.partition("-")[0], name, path, state="damaged")
            book.problem(path, "So it counts for nothing.", node)
    return checked


def cited_finding(book: Casebook, name: str, citer: Path) -> Node:
    if (node := book.get("finding", name)) is None:
        folder = folder_of(book.store)
        node = book.add("finding", name, f"finding {name}", folder, state="missing")
    if node.state == "missing":
        book.problem(citer, f"It rests on the finding {name}, which is gone from findings/.", node)
    return node


def _check(book: Casebook, citations: Citations, file: FindingFile, policy: Policy) -> Finding:
    path, entries, status = file.path, file.entries, file.status
    sources = [citations.weigh(entry, status) for entry in entries]
    found = file.view(sources, policy)
    if twin := book.get("finding", found.id):
        book.problem(path, f"Its id, {found.id}, is also that of {twin.path}.", twin)
        return found
    node = book.add("finding", found.id, found.title, path)
    node.state = found.label
    node.details = {"claim": found.claim, "grade": found.grade, "status": status}
    if status in WITHDRAWN:  # a thread that it cited for itself now says the opposite, rightly
        held = (citations.weigh(entry) for entry in entries)
        sources = [max(pair, key=lambda s: s.proof) for pair in zip(sources, held, strict=True)]
    below = [citations.node(*each, path, node) for each in zip(entries, sources, strict=True)]
    node.rests_on = list(dict.fromkeys(each.id for each in below))
    book.counts["grade"] += 1
    if status not in STATUSES:
        book.unchecked(path, f"Its status, {status!r}, is none that findout knows.", node)
    if found.problem and all(each.cited.state != "broken" for each in sources):
        said = f"It says {found.evidence}, but earns {found.grade}: {found.problem}."
        # An old name, such as HIGH, only ever was a ceiling.
        claims_a_grade = found.evidence.strip().upper() in GRADES and status not in WITHDRAWN
        (book.problem if claims_a_grade else book.unchecked)(path, said, node)
    if asserted := [each.text for each in found.sources if each.state == "asserted"]:
        named = shorten("; ".join(asserted), 160)
        book.unchecked(path, f"Asserted, and not read by findout: {named}", node)
    _rate(node, found)
    _check_what_it_shows(book, citations, file, found, node)
    return found


def _rate(node: Node, found: Finding) -> None:
    if found.status in WITHDRAWN:
        node.weaken("weak", f"It is {found.status}.")
    elif not found.sources:
        node.weaken("unchecked", "It has no source.")
    elif found.grade != grade_named(found.evidence) or not is_strong(found.grade):
        node.weaken("weak", f"It counts only as {found.grade}.")
    elif found.grade != "CONFIRMED":
        why = "It is not CONFIRMED, which takes two independent sources and a search against it."
        node.weaken("fair", why)


def _check_what_it_shows(
    book: Casebook, citations: Citations, file: FindingFile, found: Finding, node: Node
) -> None:
    """A reader sees the block quotes, and not the front matter that the grade comes from."""
    if not any(each.source or each.thread for each in found.sources):
        return
    shown = "".join(shown_sources(file.page))
    quotes = {(each.source, one_line(each.quote or "")) for each in found.sources}
    if all(each.state != "broken" for each in found.sources):
        for source, quote in _SHOWN_QUOTE.findall(shown):
            if (source, unescape(quote)) not in quotes:
                node.rests_on.append(citations.quoted(source, unescape(quote), file.path, node).id)
    if any(each.result for each in found.sources):
        results = ("\n".join(_RESULT.findall(t)) for t in (block_quotes(found.sources), shown))
        for theirs, ours in compare(*results).changed:
            said = f'It shows "{theirs.text[2:]}", but the thread gives "{ours.text[2:]}".'
            book.problem(file.path, unescape(said), node)
