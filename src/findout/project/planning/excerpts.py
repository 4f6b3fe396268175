"""The files that bear most on a piece of work, within a budget."""

import math
import re
from collections import Counter

from findout.library.readers.secrets import redact
from findout.library.terms import content_terms, terms_of
from findout.project.planning.codebase import Codebase
from findout.store.records import Record

_MOST_READ, _MOST_SHOWN, _SMALLEST_PART = 1500, 30, 400
_NEVER_SHOWN = re.compile(
    r"(?i)(?:.*/)?(?:\.env[^/]*|\.(?:netrc|npmrc|pypirc)|id_(?:rsa|ed25519|ecdsa)|credentials[^/]*"
    r"|[^/]*\.(?:pem|key|lock|min\.js|svg|map)|package-lock\.json|go\.sum|licen[cs]e[^/]*)"
)


class Excerpt(Record):
    path: str
    text: str
    is_whole: bool


class Excerpts(Record):
    """`others` are only named, and `unnamed` only counted."""

    shown: list[Excerpt]
    others: list[str]
    unnamed: int


def excerpts_for(codebase: Codebase, work: str, room: int) -> Excerpts:
    """`room` is in characters, and a fifth of it is for names."""
    wanted = _terms(work)
    by_name = {name: _name_score(name, work, wanted) for name in codebase.files}
    readable = [name for name in by_name if not _NEVER_SHOWN.fullmatch(name)]
    likeliest = sorted(readable, key=lambda name: -by_name[name])[:_MOST_READ]
    texts = {name: text for name in likeliest if (text := codebase.text(name)).strip()}
    shared = {name: wanted & _terms(text[:20_000]) for name, text in texts.items()}
    holders = Counter(term for terms in shared.values() for term in terms)

    def score(name: str) -> float:
        rarity = sum(math.log(1 + len(texts) / holders[term]) for term in shared[name])
        return by_name[name] + rarity / math.log(20 + len(texts[name]) / 200)

    ranked, left = sorted(texts, key=lambda name: -score(name)), room * 4 // 5
    shown = []
    for name in ranked[:_MOST_SHOWN]:
        size = min(left - len(name), room // 3)
        if size >= min(len(texts[name]), _SMALLEST_PART):
            text = redact(texts[name][: size + 2000])[:size]
            shown.append(Excerpt(path=name, text=text, is_whole=len(texts[name]) <= size))
            left -= len(text) + len(name)
    seen, left = {each.path for each in shown}, room // 5
    rest = [name for name in dict.fromkeys((*ranked, *by_name)) if name not in seen]
    others = [name for name in rest if (left := left - len(name) - 1) >= 0]
    return Excerpts(shown=shown, others=sorted(others), unnamed=len(rest) - len(others))


def _name_score(name: str, work: str, wanted: set[str]) -> float:
    return 100 * (name in work) + 2 * len(wanted & _terms(name))


def _terms(text: str) -> set[str]:
    """Of names in code too: `parse_row` and `parseRow` both have two."""
    return set(content_terms(terms_of(re.sub(r"[_./]|(?<=[a-z])(?=[A-Z])", " ", text))))
