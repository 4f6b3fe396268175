"""The words of a query that say what it is about."""

import re

_IDLE = frozenset(
    re.findall(
        r"\w+",
        """a about an and andnot are as at be by can did do does for from has have how in is it not
        of on or s than that the to versus vs was were what when where which who why with""",
    )
)
# Not \w, which splits Indic and Thai words at their vowel signs.
_WORD = re.compile(
    r"[^\s!-/:-@\[-`{-~\u00a1-\u00bf\u2010-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+"
)


def telling_words(query: str) -> list[str]:
    """In lower case and with no punctuation, so that a provider reads no operator into them."""
    words = list(dict.fromkeys(_WORD.findall(query.lower())))
    return [word for word in words if word not in _IDLE] or words


def share_present(query: str, text: str) -> float:
    """Of the query's telling words, going by how each starts, or by pairs of characters."""
    parts = [
        part
        for word in telling_words(query)
        for part in (re.findall(r"(?=(..))", word) or [word] if word[0] >= "\u2e80" else [word[:5]])
    ]
    text = text.lower()
    return sum(part in text for part in parts) / max(1, len(parts))
