"""Quotes that say the opposite of their claim. These rules go by English wording, so they apply as
a finding is written, and never lower a grade that is stored."""

from collections.abc import Iterator, Sequence

from findout.evidence.negation import denies, negation_ending, seems_opposed
from findout.evidence.sources import Weighed
from findout.store.errors import FindoutError
from findout.store.text import shorten


def require_no_negation_cut_off(claim: str, sources: Sequence[Weighed]) -> None:
    for each in () if denies(claim) else sources:
        if negation := negation_ending(each.before):
            context = " ".join(each.before.split()[-8:])
            raise FindoutError(
                "gate_negation",
                f'Gate negation: the quote starts just after "{negation}", which the claim leaves '
                f'out. {each.cited.origin} says: "{context} {shorten(each.figures, 200)}"',
                f'Make the same call with a quote that takes in "{negation}". If that word bears '
                "on the claim, reword the claim to fit.",
            )


def opposing_quotes(claim: str, sources: Sequence[Weighed]) -> Iterator[str]:
    for each in (each for each in sources if each.cited.quote):
        if seems_opposed(claim, f"{negation_ending(each.before) or ''} {each.figures}"):
            yield f"Its quote from {each.cited.source} seems to say the opposite of the claim."
