"""The words that text is indexed and searched by."""

import hashlib
import re
import unicodedata
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        a about above after again against all also although am among an and any are as at be
        because been before being below between both but by can could did do does doing down
        during each either et al few for from further had has have having he her here hers him
        his how however i if in into is it its itself just may me might more most much must my
        neither no nor not now of off on once only or other our out over own same shall she
        should since so some such than that the their them then there therefore these they this
        those through thus to too under until up upon us very was we were what when where
        whether which while who whom whose why will with within without would yet you your s t
        """,
    )
)

# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana, Han; and Hangul.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# A word as it is typed, or one character of such a script.
WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\u064b-\u0652]")
_LONGEST_TERM_BYTES = 130  # room for a digest in hex

MOST_COUNTED = 0xFF


def terms_of(text: str) -> list[str]:
    """Stems without case or accents; for unspaced scripts, each character and each pair."""
    if text.isascii():
        return _analyzer().analyze(text)
    text = text.encode("utf-8", "replace").decode()  # tantivy refuses a lone surrogate
    text = unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )
    found = _analyzer().analyze(_UNSPACED_RUN.sub(" ", text))
    for run in _UNSPACED_RUN.findall(text):
        found += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return found


@lru_cache(maxsize=2**16)
def hash_of(term: str) -> int:
    """64 bits, of which the last eight are left free for a count."""
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=7).digest(), signed=True) << 8


def content_terms(terms: list[str]) -> list[str]:
    stop = _stop_terms()
    return [term for term in terms if term not in stop]


@cache
def _stop_terms() -> frozenset[str]:
    return frozenset(_analyzer().analyze(" ".join(STOP_WORDS)))


@cache
def _analyzer() -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(
        Filter.remove_long(_LONGEST_TERM_BYTES)
    )
    return (
        builder.filter(Filter.lowercase())
        .filter(Filter.ascii_fold())
        .filter(Filter.stemmer("english"))
        .build()
    )
