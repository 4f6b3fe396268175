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
from itertools import groupby, takewhile

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from findout.memory import vocabulary
from findout.memory.vocabulary import BASELINE, DIRECTIONS, FILLER, LINKS, NOT

_NUMBER = r"(?:(?<![\w.])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<!\w)(?=\.\d))(?:\.\d+)?"
_TOKEN = re.compile(
    rf"\d+(?:\.\d+){{2,}}|{_NUMBER}(?:e-?\d{{1,3}}(?!\d))?|[\u0e00-\u0eff\u3040-\u9fff]"
    r"|(?<= )--?[a-z]\w*|[^\W\d_][^\W_]*[+#]*|[^\w\s.,;:!?'\"`()\[\]\-\u2010-\u201f\u3001\u3002]"
)
_SYMBOLS = (("<=", "at most"), (">=", "at least"), ("<", "below"), (">", "above"), ("!=", "not"))
_AS_TYPED = str.maketrans({"\u2264": "<=", "\u2265": ">=", "\u2019": "'", "\u00d7": "x"})
_REPLACING = re.compile(
    r"\b(?:(?:replac|swapp?)(?:e|es|ing)? (.+?) (?:with|by|for)"
    r"|(?:(?:switch|mov|chang|go)(?:e|es|ing)? )?from (.+?) to)\b"
)
_GOOD_WHEN_HIGH = {"accuracy", "throughput", "recall", "precision", "score", "quality"}
_FEWEST_SHARED_TO_DROP_ONE = 4


@dataclass(frozen=True)
class _Claim:
    terms: tuple[str, ...]
    runs: list[list[str]]
    directions: tuple[str, ...]
    links: tuple[str, ...]
    baseline: str | None
    negated: bool


def says_the_same(earlier: str, later: str) -> bool:
    if _plain(earlier) == _plain(later):
        return True
    old, new = _claim(earlier), _claim(later)
    return (
        bool(new.terms)
        and old.negated == new.negated
        and Counter(old.directions) == Counter(new.directions)
        and _same_terms(old.terms, new.terms)
        and _same_parts(old, new)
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
    for down, speed in (("DOWN", "FAST"), ("UP", "SLOW")):
        if "time" in words and words.count(down) == 1:
            words = [speed if word == down else word for word in words if word != "time"]
    if not _GOOD_WHEN_HIGH.isdisjoint(words) and "BETTER" in words:
        words = ["UP" if word == "BETTER" else word for word in words]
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
    )


def _words(statement: str) -> list[str]:
    text = unicodedata.normalize("NFKC", statement).translate(_AS_TYPED).replace("\u2212", "-")
    text = re.sub(r"(?<=\w )A\b", "\u03b1", text)  # "plan A" is a name, and "a plan" is not
    text = re.sub(r"\b(?:can|won|(\w+)n)'t\b", r"\1 not", " ".join(text.casefold().split()))
    text = re.sub(r"\b(re|pre|de|un|co|sub|multi)-(?=[a-z])", r"\1", text)
    for symbol, meaning in _SYMBOLS:
        text = text.replace(symbol, f" {meaning} ")
    text = " ".join(vocabulary.NUMBER_WORDS.get(word, word) for word in _TOKEN.findall(text))
    text = _REPLACING.sub(lambda found: f"than {found[1] or found[2]} with", text)
    for phrase, meaning in vocabulary.PHRASES:
        text = phrase.sub(meaning, text)
    return text.split()


def _is_term(word: str) -> bool:
    return not (word in FILLER or word in LINKS or word in DIRECTIONS or word in (NOT, BASELINE))


def _term(word: str) -> str:
    if re.fullmatch(rf"{_NUMBER}(?:e-?\d+)?", word):
        exact = word.endswith(".10")  # more often a version than one and a tenth
        return word if exact else str(Decimal(word.replace(",", "")).normalize())
    return _stemmer().analyze(re.sub(r"(?<=\w{3})is(?=e[sdr]?$|ing$|ation$)", "iz", word))[0]


@cache
def _stemmer() -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()
