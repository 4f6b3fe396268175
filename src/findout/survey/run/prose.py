"""From the lead's draft to what the report may say."""

from collections.abc import Iterable, Mapping, Sequence

from findout.library.snapshots import Snapshot
from findout.survey.run.answers import Draft, Sentence
from findout.survey.run.checker import id_in, problem_with, problem_with_label
from findout.survey.run.records import Claim, Content, Dropped, Part, Statement
from findout.survey.support.statements import without_markers

_MOST_GAPS = 12


class Editor:
    """Keeps what rests on located claims. No located claim is lost with a dropped sentence."""

    def __init__(
        self,
        question: str,
        aspects: Sequence[str],
        claims: Sequence[Claim],
        sources: Mapping[str, Snapshot],
    ) -> None:
        self._claims, self._aspects = {claim.id: claim for claim in claims}, aspects
        self._known = [question, *(quote.text for claim in claims for quote in claim.quotes)]
        self._sources = sources
        self._dropped: list[Dropped] = []
        self._orphans: list[str] = []  # the claims of dropped sentences
        self.refused: list[Dropped] = []  # the sentences among the dropped

    def content(self, draft: Draft, gaps: Sequence[str]) -> Content:
        """`gaps` are the researchers', which stand unless the draft has its own."""
        answer = self._paragraph(draft.answer)
        sections = [
            Part(heading=self._label(section.heading) or "Findings", statements=statements)
            for section in draft.sections
            if (statements := self._paragraph(section.sentences))
        ]
        conflicts = self._statements(draft.conflicts, is_conflict=True)
        conflicts += self._left_out(conflicts)
        written = (*answer, *conflicts, *(each for part in sections for each in part.statements))
        cited = {name for statement in written for name in statement.claims}
        # Another sentence that cites the claim may use another part of it.
        stated = {name for each in written for name in each.claims if self._states(each, name)}
        cited -= set(self._orphans) - stated
        answered = {claim.aspect for claim in self._claims.values()}
        unanswered = [each for at, each in enumerate(self._aspects) if at not in answered]
        open_questions = [
            *filter(None, map(self._label, unanswered)),
            *(self._questions(draft.gaps) or self._questions(gaps)),
        ]
        unwritten = self._by_aspect(c for c in self._claims.values() if c.id not in cited)
        return Content(
            claims=list(self._claims.values()),
            answer=answer,
            sections=sections,
            unwritten=unwritten,
            conflicts=conflicts,
            gaps=list(dict.fromkeys(open_questions))[:_MOST_GAPS],
            dropped=self._dropped,
        )

    def _paragraph(self, proposed: Sequence[Sentence]) -> list[Statement]:
        """The rest may lean on the first sentence, so if that goes, its claims take its place."""
        before = len(self._orphans)
        opening = self._statements(proposed[:1])
        claims = [self._claims[name] for name in self._orphans[before:]]
        if rest := self._statements(proposed[1:]):
            opening += [Statement(text=each.statement, claims=(each.id,)) for each in claims]
        return list(dict.fromkeys((*opening, *rest)))

    def _states(self, statement: Statement, claim: str) -> bool:
        return statement.text in ("", self._claims[claim].statement)

    def _statements(
        self, proposed: Iterable[Sentence], is_conflict: bool = False
    ) -> list[Statement]:
        kept = []
        for sentence in proposed:
            text = without_markers(sentence.text)
            ids = tuple(dict.fromkeys(map(id_in, sentence.claims)))
            if reason := self._problem(text, ids, is_conflict):
                self.refused.append(Dropped(text=text, reason=reason))
                self._dropped.append(self.refused[-1])
                self._orphans += [name for name in ids if name in self._claims]
            else:
                kept.append(Statement(text=text, claims=ids))
        return list(dict.fromkeys(kept))

    def _problem(self, text: str, ids: Sequence[str], is_conflict: bool) -> str | None:
        if unknown := [name for name in ids if name not in self._claims]:
            return f"it cites {unknown[0][:80]}, which is not a located claim"
        if not ids:
            return "it cites no claim"
        if is_conflict and len(ids) < 2:
            return "a conflict needs a claim on each side"
        claims = [self._claims[name] for name in ids]
        quotes = [quote for claim in claims for quote in claim.quotes]
        sources = [self._sources[name] for name in dict.fromkeys(each.source for each in quotes)]
        topic = " ".join((self._known[0], *(claim.statement for claim in claims)))
        return problem_with(text, [each.text for each in quotes], sources, topic)

    def _left_out(self, conflicts: Sequence[Statement]) -> list[Statement]:
        """Contrary evidence that a researcher found is shown, whether or not the lead does."""
        return [
            Statement(text="", claims=(claim.against, claim.id))
            for claim in self._claims.values()
            if claim.against
            and not any({claim.id, claim.against} <= set(said.claims) for said in conflicts)
        ]

    def _by_aspect(self, claims: Iterable[Claim]) -> list[Part]:
        parts: dict[int, list[Statement]] = {}
        for claim in claims:
            statement = Statement(text=claim.statement, claims=(claim.id,))
            parts.setdefault(claim.aspect, []).append(statement)
        return [
            Part(heading=self._label(self._aspects[at]) or "Findings", statements=statements)
            for at, statements in parts.items()
        ]

    def _questions(self, gaps: Iterable[str]) -> list[str]:
        """A gap has no quote, so it may only ask."""
        kept = []
        for gap in filter(None, dict.fromkeys(map(without_markers, gaps))):
            if not gap.endswith(("?", "\uff1f", "\u061f")):
                self._dropped.append(Dropped(text=gap, reason="a gap must be a question"))
            elif self._label(gap):
                kept.append(gap)
        return kept

    def _label(self, text: str) -> str | None:
        text = without_markers(text)
        sources = list(self._sources.values())
        if text != self._known[0] and (reason := problem_with_label(text, self._known, sources)):
            self._dropped.append(Dropped(text=text, reason=reason))
            return None
        return text
