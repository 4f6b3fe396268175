"""Whether one text denies what another says, going by English words of negation."""

import re
from difflib import SequenceMatcher

from findout.library.quotes.numbers import numbers_in
from findout.library.terms import content_terms, terms_of

_NOT = re.compile(
    r"\b(?:not(?! (?:only|just|least)\b)|no(?!\.? ?\d| (?:doubt|fewer|less)\b)|never|cannot|neither"
    r"|nor|none|nobody|nothing|yet to|fail(?:s|ed)? to|unable to)\b|n['\u2019]t\b",
    re.I,
)
# Other ways to deny, which an honest paraphrase may put for a "not".
_DENYING = re.compile(
    r"\b(?:without|lack|absen|fail|den[iy]|refus|reject|rul\w+ out|exclu|except|instead|rather|only"
    r"|little|few|rare|seldom|hardly|scarce|free\b|zero|same|similar|independent|regardless|stop"
    r"|ceas|prevent|avoid|doubt|false|myth|await|elu[ds]|missing|non|un(?!der|i[tvofq]|til)\w{4}"
    r"|in(?:eff|suff|sig|cap|ab|act|conc|adeq|dist)|im(?:poss|prob))|less\b",
    re.I,
)
# These assert what follows. "There was no surprise that delayed us" does not, hence the "it".
_ASSERTING = re.compile(
    r"(?:\b(?i:it(?:['\u2019]s| is| was| (?:should |will )?(?:be|c[ao]mes? as)))"
    r" (?:no (?:surprise|wonder|secret|accident|coincidence)|not (?:a surprise|surprising))"
    r"|\bNo (?:surprise|wonder)) that\b"
)
_CLAUSE_END = re.compile(r"[,;:.!?](?!\d)|[()\u2014]|\b(?:but|while|whereas|because|although)\b")
_FILLERS = re.compile(
    r"\b(?:evidence|proof|signs?|true|longer|ever|even|\w+ly|(?:show|suggest|mean)\w* that)\b", re.I
)
_UP = re.compile(r"\b(?:r[io]s(?:e[ns]?|ing)|rais\w+|increas\w+|gr[eo]w[ns]?|higher)\b", re.I)
_DOWN = re.compile(
    r"\b(?:f[ae]ll(?:s|en|ing)?|drop(?:s|ped)?|(?:decreas|declin|reduc|lower)\w*|cuts?)\b", re.I
)
_WORDS_BEFORE = 4
_NEGATIONS = {"not", "no", "never", "cannot"}
_HELPERS = {"do", "doe", "did", "can", "have", "has", "had", "yet", "been"}


def negation_in(text: str) -> str | None:
    return found[0] if (found := _NOT.search(text)) else None


def denies(text: str) -> bool:
    return bool(_NOT.search(text) or _DENYING.search(text))


def last_clause(text: str) -> str:
    return _CLAUSE_END.split(text)[-1]


def negation_ending(before: str) -> str | None:
    """One in the last few words before a quote, which the quote therefore cuts off."""
    clause = last_clause(before[-100:].rpartition("\n\n")[2])
    words = _ASSERTING.sub("", " ".join(clause.split())).split()
    return negation_in(" ".join(words[-_WORDS_BEFORE:]))


def turns_around(statement: str, quote: str) -> bool:
    return (
        _differ_by_a_not(statement, quote)
        or _denies_what_is_said(statement, quote)
        or _denies_what_is_said(quote, statement)
    )


def seems_opposed(statement: str, passage: str) -> bool:
    """Enough to tell a reader, and not to refuse: a fall in time may be a rise in speed."""
    ways = [(bool(_UP.search(each)), bool(_DOWN.search(each))) for each in (statement, passage)]
    is_reversed = set(ways) == {(True, False), (False, True)}
    return turns_around(statement, passage) or (
        is_reversed and bool(numbers_in(statement).keys() & numbers_in(passage).keys())
    )


def _denies_what_is_said(denier: str, other: str) -> bool:
    """The words that follow a negation in one are in the other, which denies nothing."""
    if denies(other):
        return False
    said = set(terms_of(other))
    parts = [_NOT.split(clause, maxsplit=1) for clause in _CLAUSE_END.split(denier)]
    affirmed = {term for before, *_ in parts for term in terms_of(before)}
    for scope in (part[1] for part in parts if len(part) > 1):
        denied = set(content_terms(terms_of(_FILLERS.sub(" ", scope)))[:2])
        # "It helped adults, but did not help children" affirms the helping too.
        if denied and denied <= said and not denied <= affirmed:
            return True
    return False


def _differ_by_a_not(statement: str, quote: str) -> bool:
    """The same words on both sides of a "not" that only one of them has."""
    ours, theirs = (terms_of(re.sub("n['\u2019]t\\b", " not", each)) for each in (statement, quote))
    if sum(map(_NEGATIONS.__contains__, ours)) == sum(map(_NEGATIONS.__contains__, theirs)):
        return False
    edits = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    changed = ({*ours[a:b], *theirs[c:d]} for kind, a, b, c, d in edits[1:-1] if kind != "equal")
    return any(words & _NEGATIONS and words <= _NEGATIONS | _HELPERS for words in changed)
