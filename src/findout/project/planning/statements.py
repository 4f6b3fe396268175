"""What a model's statement rests on: a located quote, facts that code read, or nothing."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from findout.library import snapshots
from findout.library.operations import Library
from findout.library.sentences import best_sentences
from findout.project.planning.codebase import Codebase, Fact
from findout.store.records import Record, Words
from findout.store.text import count, shorten
from findout.store.workspace import Store
from findout.survey.markup import block, code, quoted, words
from findout.survey.run.answers import Proposal
from findout.survey.run.checker import Locator, id_in
from findout.survey.run.records import Dropped, Passage
from findout.survey.run.shelf import Shelf
from findout.survey.support.statements import lack_of_support

_MOST_PICKED = 8

CAVEAT = (
    "Code located each quote in its source and read each fact from the repository. It did not "
    "check that a statement follows from them."
)


class Said(Record):
    text: Words
    passage: str = Field(default="", description="The id of the passage that it rests on.")
    quote: str = Field(default="", description="That passage's exact words.")
    facts: list[str] = Field(default=[], description="The ids of the facts that it rests on.")


class Statement(Record):
    """`quote` is the source's own text, and `facts` are code's."""

    text: str
    basis: Literal["quote", "facts", "opinion", "dropped"]
    quote: str | None = None
    source: str | None = None
    origin: str | None = None
    page: int | None = None
    facts: list[str] = []
    reason: str | None = None


class Grounds(Record):
    """What a model is shown, and may cite."""

    passages: list[Passage]
    facts: list[Fact]

    @classmethod
    def gather(cls, store: Store, queries: Sequence[str], room: int) -> "Grounds":
        passages = Shelf(Library(store)).passages(queries, None, (), (), room)
        return cls(passages=passages, facts=Codebase(store.root).facts())

    def checked(self, store: Store, said: Sequence[Said]) -> list[Statement]:
        library = Library(store)
        locator = Locator(library, self.passages)
        return [
            _on_a_quote(library, locator, each) if each.quote.strip() else self._on_facts(each)
            for each in said
        ]

    def nearest(self, store: Store, query: str) -> list[Statement]:
        """With no model: the sources' own sentences."""
        picked = [
            Said(text=sentence, passage=passage.id, quote=sentence)
            for passage in self.passages
            for sentence in best_sentences(passage.text, query, 3)
        ]
        located = (each for each in self.checked(store, picked) if each.basis == "quote")
        return list({each.text: each for each in located}.values())[:_MOST_PICKED]

    def _on_facts(self, said: Said) -> Statement:
        known, ids = {each.id: each.text for each in self.facts}, list(map(id_in, said.facts))
        if not ids:
            return Statement(text=said.text, basis="opinion")
        if not known.keys() >= set(ids):
            return Statement(text=said.text, basis="dropped", reason="it cites an unknown fact")
        facts = [known[name] for name in dict.fromkeys(ids)]
        if lack_of_support(said.text, facts):
            return Statement(text=said.text, basis="opinion")
        return Statement(text=said.text, basis="facts", facts=facts)


def _on_a_quote(library: Library, locator: Locator, said: Said) -> Statement:
    found = locator.quote_for(Proposal(passage=said.passage, quote=said.quote, statement=said.text))
    if isinstance(found, Dropped):
        return Statement(text=said.text, basis="dropped", reason=found.reason)
    source = library.source(found.source)
    standing = snapshots.standing(source.kind, source.extent, source.retracted)
    return Statement(
        text=said.text,
        basis="quote",
        quote=found.text,
        source=found.source,
        origin=f"{code(source.origin)} ({standing})",
        page=found.page,
    )


def bullets(statements: Sequence[Statement]) -> str:
    """Without those that were dropped."""
    lines = []
    for each in statements:
        if each.quote:
            where = f"{each.origin}, {each.source}" + (f", page {each.page}" if each.page else "")
            lead = "" if each.text == each.quote else f"- {block(each.text)}\n  "
            lines.append(f"{lead}- {quoted(each.quote)} {where}")
        elif each.facts:
            lines.append(f"- {block(each.text)}")
            lines += [f"  - From the repository: {words(fact)}" for fact in each.facts]
        elif each.basis == "opinion":
            lines.append(f"- **The model's opinion, unchecked:** {words(each.text)}")
    return "\n".join(lines)


def dropped(statements: Sequence[Statement]) -> str:
    return "\n".join(
        f"- Do not rely on this, because {words(each.reason)}: {words(shorten(each.text, 300))}"
        for each in statements
        if each.reason
    )


def tally(statements: Sequence[Statement]) -> str:
    bases = [each.basis for each in statements]
    return (
        f"{count(len(bases), 'statement')}: {bases.count('quote')} on a located quote, "
        f"{bases.count('facts')} on the repository, {bases.count('opinion')} only opinion, "
        f"{bases.count('dropped')} dropped."
    )
