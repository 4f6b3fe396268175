"""The repeat detector on model-labelled pairs, beside the same slug and shared words.

The model that wrote the detector wrote the pairs. The detector was tuned on repeat_pairs.tsv.
The target is on repeat_pairs_held_out.tsv: do not tune on those.
"""

import csv
import sys
from pathlib import Path

from findout.memory.likeness import says_the_same
from findout.store.text import slug

KINDS = ("reworded", "opposite", "number", "subject")
LEAST_CAUGHT, MOST_WRONGLY_TURNED_BACK = 0.7, 0.05


def shares_words(earlier: str, later: str) -> bool:
    one, other = (set(slug(text).split("-")) for text in (earlier, later))
    return len(one & other) / len(one | other) >= 0.6


def table(name: str) -> tuple[dict[str, int], list[str]]:
    """Returns how many pairs there are of each kind, and the kinds that findout turned back."""
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))
    print(f"\n{name}\n")
    totals = {kind: sum(pair["kind"] == kind for pair in pairs) for kind in KINDS}
    print(f"| turned back by | {' | '.join(f'{k} (of {n})' for k, n in totals.items())} |")
    print("|---" * (len(KINDS) + 1) + "|")
    for label, rule in (
        ("the same slug", lambda earlier, later: slug(earlier) == slug(later)),
        ("shared words (Jaccard 0.6)", shares_words),
        ("findout", says_the_same),
    ):
        hits = [pair["kind"] for pair in pairs if rule(pair["refuted"], pair["proposed"])]
        print(f"| {label} | {' | '.join(str(hits.count(kind)) for kind in KINDS)} |")
    return totals, hits


def main() -> int:
    _, tuned = table("repeat_pairs.tsv")
    totals, hits = table("repeat_pairs_held_out.tsv")
    caught = hits.count("reworded") / totals["reworded"]
    wrong = (len(hits) - hits.count("reworded")) / (sum(totals.values()) - totals["reworded"])
    met = caught >= LEAST_CAUGHT and wrong <= MOST_WRONGLY_TURNED_BACK
    met &= "opposite" not in (*tuned, *hits)
    print(
        f"\nTarget {'met' if met else 'MISSED'}: {caught:.0%} of held-out rewordings turned back "
        f"(at least {LEAST_CAUGHT:.0%}), and {wrong:.0%} of new ideas (at most "
        f"{MOST_WRONGLY_TURNED_BACK:.0%}, and no opposite)."
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
