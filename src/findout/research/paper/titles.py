"""Works that are named with no author, year or address."""

import re

_WORD = r"[A-Z\u00c0-\u00de][a-z\u00df-\u00ff][\w'\u2019-]*"
_SMALL = r"(?:a|an|the|of|for|in|on|to|and|with|is|are|via|by|at|as|all|you)"
_CAPITALISED = rf"{_WORD}(?::?(?: {_SMALL}){{0,2}} {_WORD}){{1,15}}"
_QUOTED = (
    r"[\"\u201c][^\"\u201d ]+ [^\"\u201d]{1,200}[\"\u201d]"
    r"|(?<!\w)['\u2018*_]\w+ \w[^\n]{1,200}?['\u2019*_](?!\w)"
)
_KIND = (
    r"\b(?:papers?|preprints?|articles?|(?:text|hand)?books?|thesis|stud(?:y|ies)|surveys?"
    r"|blog post|(?:en)?titled|literature|(?:prior|earlier|previous|published) work)\b"
)
_AUTHOR = rf"\b{_WORD}(?= (?:showed|proved|found|reported|argued|wrote|observed)\b)"
_NAMING = re.compile("|".join((_QUOTED, _CAPITALISED, _KIND, _AUTHOR)))
_OPENER = re.compile(rf"^{_WORD}(?: {_SMALL})*(?: |$)")
# In a hypothesis a name is mostly a method's, so there it counts only after words that cite.
_CITED = re.compile(
    r"\b((?i:see|per|following|according to|inspired by|(?:as|like)(?: \w+ed| shown)? (?:in|by)"
    rf"|(?:the )?(?:paper|book|article)) (?:the )?)({_QUOTED}|{_CAPITALISED})"
)


def names_a_work(sentence: str, record: str) -> bool:
    """One that `record`, which is case-folded, does not name."""
    for found in _NAMING.finditer(sentence):
        name = found[0]
        if found.start() == 0 and name[0].isupper():  # any sentence's first word has a capital
            is_one_word = " " not in name
            name = _OPENER.sub("", name)
            if is_one_word and found[0] not in ("We", "It", "They", "This", "That"):
                name = found[0]
            elif " " not in name:
                continue
        if not _is_in(name, record):
            return True
    return False


def without_cited_titles(statement: str, record: str, instead: str) -> str:
    return _CITED.sub(lambda m: m[0] if _is_in(m[2], record) else m[1] + instead, statement)


def _is_in(name: str, record: str) -> bool:
    return name.strip("\"'*_.,\u201c\u201d\u2018\u2019").casefold() in record
