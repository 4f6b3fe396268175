"""Keeping out of a paper the numbers and citations that a proposer only said."""

import re
from collections.abc import Iterator

from findout.library.quotes.numbers import unsupported_figures
from findout.research.history import History, Iteration
from findout.research.paper.titles import names_a_work, without_cited_titles
from findout.research.wording import evidence_lines
from findout.store.numerals import SPELLED
from findout.store.text import one_line

_YEAR = r"(?:1[89]|20)\d\d[a-z]?"
_NAME = r"[A-Z\u00c0-\u00de][\w'\u2019-]+"
_AUTHORS = rf"{_NAME}(?:(?:,| and| &) {_NAME}){{0,5}}"
_CITATION = re.compile(
    r"(?:https?://|www\.|(?i:doi|arxiv)(?::\s?|\.org/))[^\s)\]]+|\b10\.\d{4,9}/\S+"
    r"|\b\d{4}\.\d{4,5}v\d+|(?<![\w\]])\[(?:[@^][^\]]{1,80}|\d+(?:[,\u2013-]\d+)*)\]"
    r"|\\cite\w*\{[^}]*\}|\bsrc-[\w#-]+"
    rf"|{_NAME} et al\b\.?(?:,? \(?{_YEAR}\)?)?|{_AUTHORS} \({_YEAR}\)"
    rf"|[(\[](?:see |cf\. )?{_AUTHORS},? ?{_YEAR}(?:[,;][^)\]]{{0,200}})?[)\]]"
)
# These name no work in a fixed form, so they drop a sentence but are not cut out of one.
_APPEAL = re.compile(
    rf"(?i:according to|as (?:shown|reported|described|proved|proven) (?:in|by)) (?:the )?[A-Z\"]"
    rf"|{_NAME},? {_YEAR}\b|\[[^\]]*\w[^\]]*\]"
)
# Not before a digit or a bracket, which may be the citation for which the sentence has to go.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bal\.)\s+(?=[^a-z\d(])|(?<=\u3002)")
_FIGURE = re.compile(rf"(?<![\w.])\d+(?:[.,]\d+)*(?:%|x\b)?|\b(?i:{SPELLED})\b")
_MULTIPLES = re.compile(
    r"\b(?:\w+fold|twice|thrice|doubl\w+|tripl\w+|quadrupl\w+|hal[fv]\w*|\w+ (?:times|per ?cent)"
    r"|(?:a|one|two|three)[ -](?:third|quarter|fifth|tenth)s?|orders? of magnitude)\b"
)
# "One" and "zero" are numbers where they count something, and not in "the one that won".
_ONE_OR_ZERO = re.compile(
    r"(?<!\bthe )(?<!\bno )(?<!\bthis )(?<!\bthat )(?<!\bany )(?<!\beach )\b(?:(one)|zero)\b"
    r"(?=[ -](?!(?:of|that|which|is|was|can|could|may|might|would|should|another|and|or)\b)\w)"
    r"|(?<=\bto )(?:(one)|zero)\b(?! another)",
    re.IGNORECASE,
)
_LEFT_OUT = "(citation left out)"


class Screen:
    def __init__(self, history: History) -> None:
        self._history = history
        self._is_a_plan = history.brief.plan is not None
        self._is_a_summary = history.brief.change is not None and not self._is_a_plan
        self._measured = " ; ".join(_record(history))
        shown = (f"{each.title} ; {each.text}" for each in history.passages)
        self._works = " ; ".join((self._measured, *shown)).casefold()
        self._known = " ; ".join((self._measured, *map(self.claim, history.iterations)))
        self.left_out = 0

    def claim(self, iteration: Iteration) -> str:
        """A hypothesis's numbers are what was put to the test, but an agent's summary of its own
        edit may boast: there a number must be in the patch, or have been measured."""
        statement = one_line(iteration.hypothesis.statement)
        if self._is_a_plan:
            return statement
        statement = _CITATION.sub(_LEFT_OUT, statement)
        statement = without_cited_titles(statement, self._works, _LEFT_OUT)
        if not self._is_a_summary:
            return statement
        known = [self._measured, self._patch(iteration.number)]
        return _FIGURE.sub(
            lambda found: "(number left out)" if _unsupported(found[0], known) else found[0],
            statement,
        )

    def _patch(self, number: int) -> str:
        path = self._history.diff_path(number)
        diff = path.read_text("utf-8", "replace") if path.exists() else ""
        return "\n".join(line[1:] for line in diff.split("\n") if line.startswith(("+", "-")))

    def prose(self, text: str) -> str:
        """Whole sentences go, since one with its source cut out would still stand as fact."""
        sentences = [each for each in _SENTENCE_END.split(one_line(text)) if each]
        kept = [each for each in sentences if self._is_borne_out(each)]
        self.left_out += len(sentences) - len(kept)
        return " ".join(kept)

    def _is_borne_out(self, sentence: str) -> bool:
        if _CITATION.search(sentence) or _APPEAL.search(sentence):
            return False
        if names_a_work(sentence, f"{self._works} ; {self._known.casefold()}"):
            return False
        multiples = _MULTIPLES.findall(sentence.lower())
        return all(each in self._known.lower() for each in multiples) and not _unsupported(
            sentence, [self._known]
        )


def _unsupported(text: str, known: list[str]) -> bool:
    in_digits = _ONE_OR_ZERO.sub(lambda found: "1" if found[1] or found[2] else "0", text)
    return bool(unsupported_figures(in_digits, known, with_small_words=True))


def _record(history: History) -> Iterator[str]:
    yield history.brief.question
    yield history.frame.contract.goal if history.frame else ""
    for _, verdict in history.judged:
        yield from (verdict.reason, *evidence_lines(verdict))
        for value in filter(None, (verdict.estimate, *(verdict.interval or ()))):
            yield from (f"{float(f'{value:.{digits}g}'):.12f}" for digits in range(2, 7))
