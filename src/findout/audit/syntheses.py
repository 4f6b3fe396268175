"""Syntheses: their quotes, and each document against its run's journal."""

from pathlib import Path

from findout.audit.casebook import Casebook
from findout.audit.graph import Node
from findout.audit.reports import check_view, text_of
from findout.audit.sources import Citations
from findout.research.synthesis.content import Content
from findout.research.synthesis.document import document_text
from findout.research.synthesis.paused import folder_of, is_synthesis
from findout.store.front_matter import Page
from findout.store.journal import Journal


def check_syntheses(book: Casebook, citations: Citations) -> None:
    folder, journals = folder_of(book.store), {}
    for path in sorted(folder.glob("runs/*/journal.jsonl")):
        node = book.add("synthesis", path.parent.name, path.parent.name, path)
        with book.checking(path, node):
            journals[path.parent.name] = _check_run(book, citations, path, node)
    unwritten = {name for name, journal in journals.items() if journal.find("content")}
    for path in sorted(folder.glob("*.md")):
        with book.checking(path):
            page = Page.parse(text_of(path), path)
            if not is_synthesis(name := page.get("run")):
                book.unchecked(path, "It names no run of findout's.")
            elif name in journals:
                unwritten.discard(name)
                _check_document(
                    book, path, page, journals[name], book.nodes[book.id("synthesis", name)]
                )
            elif not book.get("synthesis", name):
                journal = folder / "runs" / name / "journal.jsonl"
                node = book.add("synthesis", name, page.get("input_query"), path, state="missing")
                book.problem(journal, f"It is gone, or {path.name} names the wrong run.", node)
    for name in sorted(unwritten):
        said = "Its document is not there. `findout synthesize` on the same topic writes it again."
        book.unchecked(journals[name].path, said, book.nodes[book.id("synthesis", name)])


def _check_run(book: Casebook, citations: Citations, path: Path, node: Node) -> Journal:
    journal = Journal(path)
    book.counts["journal"] += 1
    content = journal.find("content")
    node.title, node.state = journal.entries[0].data["topic"], "done" if content else "paused"
    claims = Content.model_validate(content or {}).claims
    quotes = (citations.quoted(each.source, each.quote, path, node).id for each in claims)
    node.rests_on = list(dict.fromkeys(quotes))
    return journal


def _check_document(book: Casebook, path: Path, page: Page, journal: Journal, node: Node) -> None:
    if (found := journal.find("content")) is None:
        book.problem(journal.path, f"It was cut short: it lacks {path.name}'s content.", node)
        return
    start, content = journal.entries[0].data, Content.model_validate(found)
    passages = list(dict.fromkeys(claim.passage for claim in content.claims))
    front_matter = page.fields | {"input_query": start["topic"], "source_node_ids": passages}
    if not any(entry.at == page.get("generated_at") for entry in journal.entries):
        book.problem(path, "Its generated_at is no time at which its journal was written.", node)
    expected = document_text(content, front_matter, by_model=start["by"] == "model")
    check_view(book, path, expected, node)
