"""The evidence gates. Every route to a grade comes through `assess`: create, update, and files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

from findout.evidence.policy import Policy
from findout.evidence.sources import Proof, Weighed
from findout.library.quotes.numbers import unsupported_figures, without_derived

Grade = Literal["UNVERIFIED", "LOW", "REASONED", "CONFIRMED"]

GRADES: tuple[Grade, ...] = get_args(Grade)
OLD_NAMES: dict[str, Grade] = {"MODERATE": "REASONED", "HIGH": "CONFIRMED"}
STATUSES = ("open", "confirmed", "refuted", "superseded")
# A finding with one of these no longer stands.
WITHDRAWN = ("refuted", "superseded")

_COUNT = re.compile(r"\d[\d,]* (?:trials|rows|cases)")
_NAME_WITH_DIGITS = re.compile(r"\b[A-Za-z]+\d+[A-Za-z\d]*\b(?!\.\d)")


@dataclass(frozen=True)
class Shortfall:
    """Why a finding earns no more than it does, and which argument would mend that."""

    gate: str
    why: str
    mend: Literal["sources", "claim", "disconfirmation"]


@dataclass(frozen=True)
class Assessment:
    """`checked` is what it earns on checked sources alone, as under the strict policy."""

    earned: Grade
    shortfall: Shortfall | None
    checked: Grade


def lower(one: Grade, other: Grade) -> Grade:
    return min(one, other, key=GRADES.index)


def is_strong(grade: Grade) -> bool:
    return grade in ("REASONED", "CONFIRMED")


def grade_named(recorded: str) -> Grade:
    """What a file's value asks for. One that names no grade asks for none."""
    name = recorded.strip().upper()
    return next((grade for grade in GRADES if grade == name), OLD_NAMES.get(name, "UNVERIFIED"))


def assess(
    claim: str, sources: Sequence[Weighed], disconfirmation: str, policy: Policy
) -> Assessment:
    checked, shortfall = _earned(claim, sources, disconfirmation, "strict")
    if policy == "strict":
        return Assessment(checked, shortfall, checked)
    return Assessment(*_earned(claim, sources, disconfirmation, policy), checked)


def unquoted_numbers(claim: str, sources: Sequence[Weighed], *also: str) -> list[str]:
    """Those that are neither in a quote nor marked as derived. The 5 of FTS5 is no number, if a
    source uses that name."""

    def unless_known(name: re.Match[str]) -> str:
        return "" if any(s.snapshot and name[0] in s.snapshot.text for s in sources) else name[0]

    stated = _NAME_WITH_DIGITS.sub(unless_known, without_derived(claim))
    # How many trials a thread ran backs only that: "7 times faster" is not in "7 trials".
    counts = {count[0] for each in sources for count in _COUNT.finditer(each.cited.result or "")}
    stated = _COUNT.sub(lambda count: "" if count[0] in counts else count[0], stated)
    figures = (
        re.sub(rf"{_COUNT.pattern}]", "", s.figures) if s.cited.thread else s.figures
        for s in sources
    )
    return unsupported_figures(stated, (f"{each} ;" for each in (*figures, *also)))


def _earned(
    claim: str, sources: Sequence[Weighed], disconfirmation: str, policy: Policy
) -> tuple[Grade, Shortfall | None]:
    is_strict = policy == "strict"
    counted = [s for s in sources if s.proof >= (Proof.CHECKED if is_strict else Proof.NAMED)]
    if not any(each.proof >= Proof.HASHED for each in counted):
        needed = "a quote located in a verified source, or a thread's verdict"
        needed += ", under the strict policy" if is_strict else ", or a content_hash: in a source"
        return "LOW", Shortfall(
            "source_read", f"REASONED needs {needed}; {_had(sources)}", "sources"
        )
    # Where a source earns the grade with no quote, a number could be from there.
    all_quoted = all(each.figures for each in counted if each.proof >= Proof.HASHED)
    if all_quoted and (missing := unquoted_numbers(claim, counted)):
        why = (
            f"the claim's {', '.join(missing[:8])} is in none of its quotes. Quote where it "
            f'stands, or mark a number that you worked out, as in "2,400 (derived: how)"'
        )
        return "LOW", Shortfall("numbers", why, "claim")
    if not any(one.is_independent_of(other) for one, other in combinations(counted, 2)):
        had = "these share a site, a work or a text" if len(counted) > 1 else _had(sources)
        why = f"CONFIRMED needs two independent sources that count; {had}"
        return "REASONED", Shortfall("independent_sources", why, "sources")
    if not re.search(r"\w", disconfirmation):
        why = "CONFIRMED needs a disconfirmation search: what you looked for against it, and found"
        return "REASONED", Shortfall("disconfirmation", why, "disconfirmation")
    return "CONFIRMED", None


def _had(sources: Sequence[Weighed]) -> str:
    standings = "; ".join(each.cited.standing for each in sources[:5])
    return f"it has {len(sources)} ({standings})" if sources else "it has no source"
