"""How much effort a question deserves, and the phases that the effort goes through."""

import re
from typing import Literal, get_args

from findout.store.errors import FindoutError
from findout.store.records import Record, did_you_mean
from findout.store.text import has_word

Effort = Literal["simple", "comparison", "complex"]
Phase = Literal["broad", "aspects", "gaps", "verification"]

PHASES: tuple[Phase, ...] = get_args(Phase)
ADVICE: dict[Phase, str] = {
    "broad": "Search with two to four words, to see what there is.",
    "aspects": "Search each aspect by itself, and add the best sources.",
    "gaps": "Search for what is still missing.",
    "verification": "Confirm each key finding in a second source, and look for contrary evidence.",
}

_LONGEST_QUESTION = 4000
_COMPARES = re.compile(
    r"\b(?:compar(?:e|es|ed|ing|ison)|vs|versus|differences? (?:between|among)|differs? from"
    r"|(?:better|worse|faster|slower|cheaper|safer) than|pros and cons|trade-?offs? between)\b"
    r"|\b(?:which|should (?:i|we))\b.*\bor\b|比较|对比|区别|比較|違い",
    re.I,
)
_BETWEEN_OPTIONS = re.compile(r",? (?:vs\.?|versus|and|or|with|to|than|from) |, |[和与、]", re.I)
_SURVEYS = re.compile(
    r"\b(?:state of|state\W*$|landscape|trends?|future of|overview|survey|review|analy[sz](?:e|is)"
    r"|impacts?|effects|implications|evidence|challenges|history of|comprehensive|in.depth"
    r"|best practices|research on)|现状|趋势|影响|综述",
    re.I,
)
_ASKS_A_FACT = re.compile(
    r"(?:what|who|when|where|which|how (?:many|much|long|old|far|\w+ is)|is|are|was|were|does|do"
    r"|did|can|define)\b|.*(?:什么|谁|多少|とは)",
    re.I,
)


class Range(Record):
    least: int
    most: int | None = None

    def __str__(self) -> str:
        return f"{self.least}-{self.most}" if self.most else f"{self.least}+"


class Targets(Record):
    """A comparison's ranges are for each of its `aspects`. The others' are for the whole."""

    effort: Effort
    searches: Range
    sources: Range
    aspects: int = 1

    @property
    def least_searches(self) -> int:
        return self.searches.least * self.aspects

    @property
    def least_sources(self) -> int:
        return self.sources.least * self.aspects

    def __str__(self) -> str:
        if self.effort != "comparison":
            return f"{self.searches} searches and {self.sources} sources"
        each = f"for each of {self.aspects} aspects" if self.aspects > 1 else "for each aspect"
        return f"{self.searches} searches and {self.sources} sources {each}"


_RULES: dict[Effort, tuple[tuple[int, int | None], tuple[int, int]]] = {
    "simple": ((3, 10), (3, 5)),
    "comparison": ((10, 15), (4, 6)),
    "complex": ((25, None), (10, 15)),
}


def targets_for(effort: Effort, aspects: int) -> Targets:
    searches, sources = (Range(least=least, most=most) for least, most in _RULES[effort])
    aspects = aspects if effort == "comparison" else 1
    return Targets(effort=effort, searches=searches, sources=sources, aspects=aspects)


def effort_of(question: str) -> Effort:
    """A guess from its wording, for when nobody says."""
    if _COMPARES.search(question):
        return "comparison"
    words = len(question.split())
    if _SURVEYS.search(question) or words > 20 or question.count("?") > 1:
        return "complex"
    return "simple" if _ASKS_A_FACT.match(question) or words <= 3 else "complex"


def options_in(question: str) -> int:
    """About how many things a comparison names."""
    return min(6, max(2, len(_BETWEEN_OPTIONS.split(re.split(r" (?:for|in|on) ", question)[0]))))


def effort_named(name: str) -> Effort:
    if (wanted := name.strip().lower()) not in _RULES:
        raise FindoutError(
            "usage",
            f"There is no effort {name[:40]!r}{did_you_mean(name[:40], _RULES)}.",
            f"Choose one of {', '.join(_RULES)}.",
        )
    return wanted


def checked_question(question: str) -> str:
    if len(question) > _LONGEST_QUESTION or not has_word(question):
        raise FindoutError(
            "usage",
            f"A question needs a word, and at most {_LONGEST_QUESTION:,} characters.",
            "Ask it in a sentence or a few.",
        )
    return " ".join(question.encode("utf-8", "replace").decode().split())
