"""Into how many shares a thread's alpha is cut for one iteration, as its journal gives it."""

import math

from findout.store.journal import Data, Journal

ADJUST = "Adjust budget"
# What that answer adds when it comes with no text, as in GRD.
MORE_ITERATIONS = 2


def adds_iterations(resolution: Data) -> bool:
    first, point = resolution["choices"][0], resolution["checkpoint"]["point"]
    return point == "decide" and first["label"] == ADJUST and not first.get("text")


def shares_at(
    journal: Journal, framed: int, number: int, *, extended_after: int | None = None
) -> int:
    """Iterations that a person adds share the alpha that was left, so its total holds.

    `framed` is the frame's count. `extended_after` is an iteration after which more are about to
    be added.
    """
    added = filter(adds_iterations, journal.all("checkpoint"))
    extended = (*(each["checkpoint"]["iteration"] for each in added), extended_after)
    shares = framed
    for turn, after in enumerate(n for n in extended if n is not None and n < number):
        left = journal.entries[0].data["max_iterations"] + turn * MORE_ITERATIONS - after
        shares = math.ceil(shares * (left + MORE_ITERATIONS) / left)
    return shares
