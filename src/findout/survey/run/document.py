"""A survey's report. Code writes every marker and every reference in it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from findout.agents.usage import usage_in
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.markdown import inline
from findout.store.text import count
from findout.survey.markup import block, cited, code, quoted, remark, section, words
from findout.survey.run.answers import Plan
from findout.survey.run.history import History
from findout.survey.run.records import Content, Dropped, Part, Statement
from findout.survey.scaling import targets_for
from findout.survey.sessions.sources import Numbered, lines_by_tier
from findout.survey.support.statements import without_markers

_MOST_UNUSED_LISTED = 20


@dataclass(frozen=True)
class Document:
    """`sources` is by source id, and `findings` by claim id. `may_be_retracted` are numbers."""

    history: History
    plan: Plan
    content: Content
    sources: Mapping[str, Numbered]
    findings: Mapping[str, Data]
    error: FindoutError | None
    may_be_retracted: Sequence[int]

    def text(self) -> str:
        content = self.content
        parts = [
            f"# {inline(self.history.brief.question)}",
            self.paragraph(content.answer) or self._in_place_of_an_answer(),
            *(
                [f"**This survey is incomplete.** {remark(self.error.message)}"]
                if self.error
                else []
            ),
            *(line for part in content.sections for line in self._section(part)),
            *section("Other findings" if self._has_prose else "Findings", self._unwritten()),
            *section("Conflicts", self._conflicts()),
            *section("Gaps", self._gaps()),
            *section("Sources", lines_by_tier(self._cited_sources)),
            *section("Quotes", self._quotes()),
            *section("Method", [self._method()]),
        ]
        return "\n\n".join(parts) + "\n"

    def paragraph(self, statements: Sequence[Statement]) -> str:
        return " ".join(map(self._sentence, statements))

    def digest(self) -> str:
        """What was found, under no heading, for a page that holds several surveys."""
        content = self.content
        parts = (*content.sections, *content.unwritten)
        found = [f"- {self._sentence(each)}" for part in parts for each in part.statements]
        conflicts = [
            f"- In conflict: {self.paragraph(_sides(content, c))}" for c in content.conflicts
        ]
        sources = [
            f"- [{each.number}] {words(each.reference.title or each.url)}: {code(each.url)}"
            for each in self._cited_sources
        ]
        blocks = (
            self.paragraph(content.answer) or self._in_place_of_an_answer(),
            f"**This survey is incomplete.** {remark(self.error.message)}" if self.error else "",
            "\n".join((*found, *conflicts, *(f"- Open: {words(gap)}" for gap in content.gaps))),
            "Sources:",
            "\n".join(sources),
        )
        return "\n\n".join(filter(None, blocks))

    @property
    def _has_prose(self) -> bool:
        return bool(self.content.answer or self.content.sections)

    @property
    def _cited_sources(self) -> list[Numbered]:
        return sorted({s.number: s for s in self.sources.values()}.values(), key=lambda s: s.number)

    def _sentence(self, statement: Statement) -> str:
        claims = (claim for claim in self.content.claims if claim.id in statement.claims)
        quotes = [quote for claim in claims for quote in claim.quotes]
        # A source's own words are shown as a quotation.
        is_verbatim = any(statement.text == without_markers(quote.text) for quote in quotes)
        text = quoted(statement.text) if is_verbatim else block(statement.text)
        return cited(text, (self.sources[quote.source].number for quote in quotes))

    def _section(self, part: Part) -> list[str]:
        return section(part.heading, [self.paragraph(part.statements)])

    def _in_place_of_an_answer(self) -> str:
        if self.history.settings.has_model:
            return "There is no answer that passed the citation check. This is what was found."
        return "No model was used, so there is no answer: only the sentences nearest the question."

    def _unwritten(self) -> Iterator[str]:
        for part in self.content.unwritten:
            if len(self.plan.aspects) > 1:
                yield from ("", f"### {words(part.heading)}", "")
            yield from (f"- {self._sentence(each)}" for each in part.statements)

    def _conflicts(self) -> Iterator[str]:
        content = self.content
        yield from (f"- {self.paragraph(_sides(content, each))}" for each in content.conflicts)
        if not content.conflicts and self.history.settings.has_model:
            yield "None was reported among the sources read."

    def _gaps(self) -> Iterator[str]:
        yield from (f"- {block(gap)}" for gap in self.content.gaps)
        for message, times in Counter(f.message for f in self.history.failed_searches).items():
            yield f"- In {times} of the searches: {remark(message)}"
        for number in self.may_be_retracted:
            yield f"- Retraction was not checked for source {number}: its record could not be read."
        unused = self.history.not_used
        for each in unused[:_MOST_UNUSED_LISTED]:
            yield f"- Not used: {code(each.origin)}. {remark(each.reason)}"
        if more := unused[_MOST_UNUSED_LISTED:]:
            yield f"- Not used: {len(more)} more, which the survey's status lists."

    def _quotes(self) -> Iterator[str]:
        for claim in self.content.claims:
            yield "- Finding {id}, {grade}".format_map(self.findings[claim.id])
            for quote in claim.quotes:
                page = f", page {quote.page}" if quote.page else ""
                yield f"  - {quoted(quote.text)} [{self.sources[quote.source].number}]{page}"

    def _method(self) -> str:
        history, plan = self.history, self.plan
        where = [*history.brief.providers, *["the user's documents"] * bool(history.brief.sources)]
        by = "no model"
        if history.settings.has_model:
            # Only its kind and its model: a command line may hold a key.
            names = dict.fromkeys(each["backend"] for each in history.journal.all("answer"))
            kinds = dict.fromkeys("a command" if n.startswith("command:") else n for n in names)
            by = f"{', '.join(kinds)} ({usage_in(history.journal).in_words()})"
        return (
            f"Taken as a {plan.effort} question, which calls for "
            f"{targets_for(plan.effort, len(plan.aspects))}. "
            f"{count(len(plan.aspects), 'researcher')} made {history.searches} searches of "
            f"{', '.join(where)} and read {count(len(history.sources_read), 'source')}, "
            f"with {inline(by)}. Code located each quote in its source, looked in the quotes "
            "for the figures, addresses and quotations of each sentence, and dropped "
            f"{count(len(self.content.dropped), 'statement')} (see DROPPED.md). It did not check "
            "what a sentence or a heading means, or what a number refers to: read the "
            f"quotes.\n\nSurvey `{history.id}`, journal `{history.journal.head}`."
        )


def _sides(content: Content, conflict: Statement) -> list[Statement]:
    """A conflict with no text is one that the lead left out, and is given in its claims' words."""
    if conflict.text:
        return [conflict]
    statements = {claim.id: claim.statement for claim in content.claims}
    return [
        Statement(text=f"{lead}{statements[name]}", claims=(name,))
        for lead, name in zip(("", "Against this: "), conflict.claims, strict=True)
    ]


def dropped_text(history: History, dropped: Sequence[Dropped]) -> str:
    lines = [
        f"- {block(each.text)} (Dropped, because {inline(each.reason)}.)"
        + (f"\n  - Given as its quote: {inline(each.quote)}" if each.quote else "")
        for each in dropped
    ]
    about = "The citation checker kept these out of the report. Do not rely on them."
    body = f"{about}\n\n" + "\n".join(lines) if lines else "Nothing was dropped."
    return f"# Dropped from {history.id}\n\n{body}\n"
