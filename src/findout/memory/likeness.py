"""Whether two statements make the same claim.

Shared words cannot tell: a claim and its opposite share nearly all of theirs. So what carries
meaning must agree exactly, and only the rest may differ. In doubt they are different, since a
missed repeat costs one experiment and a false one forbids a new idea.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import groupby, pairwise, takewhile

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from findout.memory import vocabulary
from findout.memory.vocabulary import BASELINE, DIRECTIONS, FILLER, LINKS, NOT
from findout.store.numerals import CARDINALS, IN_DIGITS

_TOKEN = re.compile(
    rf"\d+(?:\.\d+){{2,}}|{IN_DIGITS}(?:e-?\d{{1,3}}(?!\d))?|[\u0e00-\u0eff\u3040-\u9fff]"
    r"|(?<= )--?[a-z]\w*|[^\W\d_][^\W_]*[+#]*|[^\w\s.,;:!?'\"`()\[\]\-\u2010-\u201f\u3001\u3002]"
)
_SYMBOLS = (("<=", "at most"), (">=", "at least"), ("<", "below"), (">", "above"), ("!=", "not"))
_AS_TYPED = str.maketrans({"\u2264": "<=", "\u2265": ">=", "\u2019": "'", "\u00d7": "x"})
_REPLACING = re.compile(
    r"\b(?:(?:replac|swapp?)(?:e|es|ing)? (.+?) (?:with|by|for)"
    r"|(?:(?:switch|mov|chang|go)(?:e|es|ing)? )?from (.+?) to)\b"
)
# Each becomes cause, verb, effect: the order of the words then says which is which.
_EFFECT_FIRST = (
    re.compile(
        r"(?P<effect>.+?) (?:is|are|was|were|be|gets?) (?P<verb>\w+(?:ed|en)|cut|hurt|sped up)"
        r" by (?P<cause>\D.*)"
    ),
    re.compile(r"(?P<effect>.+?) (?P<verb>benefits) from (?P<cause>.+)"),
)
_VERB_SPLIT = re.compile(r"\b(?:brings?|drives?|pushes|keeps?) (.+) (down|up)$")
_FEWEST_SHARED_TO_DROP_ONE = 4


@dataclass(frozen=True)
class _Claim:
    terms: tuple[str, ...]
    runs: list[list[str]]
    directions: tuple[str, ...]
    links: tuple[str, ...]
    baseline: str | None
    negated: bool
    scales: frozenset[str]
    taken_away: frozenset[str]


def says_the_same(earlier: str, later: str) -> bool:
    if _plain(earlier) == _plain(later):
        return True
    old, new = _claim(earlier), _claim(later)
    if not new.terms or old.negated != new.negated or not _same_terms(old.terms, new.terms):
        return False
    if _clash(old.scales, new.scales) or _clash(old.taken_away, new.taken_away):
        return False
    if Counter(old.directions) == Counter(new.directions):
        return _same_parts(old, new)
    return _is_the_converse(old, new)


def _clash(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other and other - one)


def _is_the_converse(old: _Claim, new: _Claim) -> bool:
    """As `A is faster than B` and `B is slower than A`."""
    return (
        len(old.directions) == len(new.directions) == 1
        and {*old.directions, *new.directions} in vocabulary.CONVERSES
        and (old.baseline, new.baseline) == (new.terms[0], old.terms[0])
        and old.baseline != new.baseline
    )


def _same_terms(earlier: tuple[str, ...], later: tuple[str, ...]) -> bool:
    """A word may be left out, but not the first, which is mostly what was done. One that is added
    may be what makes the idea work."""
    old, new = set(earlier), set(later)
    if new == old:
        return True
    dropped = old - new
    return (
        new < old
        and earlier[0] in new
        and len(new) >= _FEWEST_SHARED_TO_DROP_ONE
        and len(dropped) == 1
        and bool(re.fullmatch("[a-z]{4,}", next(iter(dropped))))
        and dropped.isdisjoint(map(_term, vocabulary.REVERSING))
    )


def _same_parts(old: _Claim, new: _Claim) -> bool:
    """`A beats B` has the words of `B beats A`."""
    if old.baseline and new.baseline and old.baseline != new.baseline:
        return False
    order = [term for term in dict.fromkeys(old.terms) if term in new.terms]
    moved = [
        pair for pair in zip(order, dict.fromkeys(new.terms), strict=True) if len(set(pair)) > 1
    ]
    if not moved or _is_one_phrase_turned(moved, old, new):
        return old.directions == new.directions
    return old.links != new.links  # the same frame around words in another order swaps their parts


def _is_one_phrase_turned(moved: list[tuple[str, str]], old: _Claim, new: _Claim) -> bool:
    """As `gradient clipping` into `clipping the gradients`, with no verb between the two."""
    before, after = (list(words) for words in zip(*moved, strict=True))
    return any(before[at:] + before[:at] == after for at in range(1, len(before))) and all(
        any(_are_adjacent(run, before) for run in claim.runs) for claim in (old, new)
    )


def _are_adjacent(run: list[str], terms: list[str]) -> bool:
    return any(set(run[at : at + len(terms)]) == set(terms) for at in range(len(run)))


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold().rstrip(".")


@lru_cache(maxsize=4096)
def _claim(statement: str) -> _Claim:
    words = _words(statement)
    for measures, meanings in (
        (vocabulary.GOOD_WHEN_HIGH, {"BETTER": "UP", "WORSE": "DOWN"}),
        (vocabulary.GOOD_WHEN_LOW, {"BETTER": "DOWN", "WORSE": "UP"}),
    ):
        if _names_a_measure(words, measures):
            words = [meanings.get(word, word) for word in words]
    if {"UP", "DOWN"}.intersection(words):
        words = [word for word in words if word not in vocabulary.SCALES]
    for down, speed in (("DOWN", "FAST"), ("UP", "SLOW")):
        if "time" in words and words.count(down) == 1:
            words = [speed if word == down else word for word in words if word != "time"]
    against = words[words.index(BASELINE) + 1 :] if BASELINE in words else []
    named = takewhile(_is_term, (word for word in against if word not in FILLER))
    unbroken = [word for word in words if word not in ("a", "an", "the", "and")]
    return _Claim(
        terms=tuple(_term(word) for word in words if _is_term(word)),
        runs=[list(map(_term, run)) for is_term, run in groupby(unbroken, _is_term) if is_term],
        directions=tuple(word for word in words if word in DIRECTIONS),
        links=tuple(word for word in words if word in LINKS or word == BASELINE),
        baseline=next(map(_term, named), None),
        negated=words.count(NOT) % 2 == 1,
        scales=frozenset(
            filter(None, map(vocabulary.SCALES.get, re.findall(r"\w+", statement.casefold())))
        ),
        taken_away=frozenset(
            _term(following)
            for word, following in pairwise(unbroken)
            if word in vocabulary.REVERSING and _is_term(following)
        ),
    )


def _names_a_measure(words: list[str], measures: frozenset[str]) -> bool:
    """As "the error" does, and "error messages" does not."""
    return any(
        word in measures and (following == "rate" or not _is_term(following))
        for word, following in pairwise([*words, "the"])
    )


def _words(statement: str) -> list[str]:
    text = unicodedata.normalize("NFKC", statement).translate(_AS_TYPED).replace("\u2212", "-")
    text = re.sub(r"(?<=\w )A\b", "\u03b1", text)  # "plan A" is a name, and "a plan" is not
    text = re.sub(r"\b(?:can|won|(\w+)n)'t\b", r"\1 not", " ".join(text.casefold().split()))
    text = re.sub(r"\b(re|pre|de|un|co|sub|multi|over|under|fine)-(?=[a-z])", r"\1", text)
    text = re.sub(r"\b(start|warm|look|back|set|clean)-(?=ups?\b)", r"\1", text)
    for symbol, meaning in _SYMBOLS:
        text = text.replace(symbol, f" {meaning} ")
    text = " ".join(str(CARDINALS.get(word, word)) for word in _TOKEN.findall(text))
    text = _VERB_SPLIT.sub(r"goes \2 \1", text)
    for pattern in _EFFECT_FIRST:
        if found := pattern.fullmatch(text):
            text = found.expand(r"\g<cause> \g<verb> \g<effect>")
    text = _REPLACING.sub(lambda found: f"than {found[1] or found[2]} with", text)
    for phrase, meaning in vocabulary.PHRASES:
        text = phrase.sub(meaning, text)
    return text.split()


def _is_term(word: str) -> bool:
    return not (word in FILLER or word in LINKS or word in DIRECTIONS or word in (NOT, BASELINE))


def _term(word: str) -> str:
    if re.fullmatch(rf"{IN_DIGITS}(?:e-?\d+)?", word):
        exact = word.endswith(".10")  # more often a version than one and a tenth
        return word if exact else str(Decimal(word.replace(",", "")).normalize())
    return _stemmer().analyze(re.sub(r"(?<=\w{3})is(?=e[sdr]?$|ing$|ation$)", "iz", word))[0]


@cache
def _stemmer() -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()
