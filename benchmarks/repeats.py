"""The repeat detector on model-labelled pairs, beside the same slug and shared words.

The pairs were written after the detector, by the model that wrote it.
One rule was added for one of the opposites. Do not tune the detector on them further.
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


def main() -> int:
    with Path(__file__).with_name("repeat_pairs.tsv").open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))
    totals = {kind: sum(pair["kind"] == kind for pair in pairs) for kind in KINDS}
    print(f"| turned back by | {' | '.join(f'{k} (of {n})' for k, n in totals.items())} |")
    print("|---" * (len(KINDS) + 1) + "|")
    for name, rule in (
        ("the same slug", lambda earlier, later: slug(earlier) == slug(later)),
        ("shared words (Jaccard 0.6)", shares_words),
        ("findout", says_the_same),
    ):
        hits = [pair["kind"] for pair in pairs if rule(pair["refuted"], pair["proposed"])]
        print(f"| {name} | {' | '.join(str(hits.count(kind)) for kind in KINDS)} |")
    caught = hits.count("reworded") / totals["reworded"]
    wrong = (len(hits) - hits.count("reworded")) / (len(pairs) - totals["reworded"])
    met = caught >= LEAST_CAUGHT and wrong <= MOST_WRONGLY_TURNED_BACK
    print(
        f"\nTarget {'met' if met else 'MISSED'}: {caught:.0%} of rewordings turned back (at least "
        f"{LEAST_CAUGHT:.0%}), and {wrong:.0%} of new ideas (at most "
        f"{MOST_WRONGLY_TURNED_BACK:.0%})."
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
