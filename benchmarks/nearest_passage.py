"""`check` on claims that people labelled: its nearest passage, and its search for numbers.

Claims are halved by a hash of their text. `--tuning` shows the half that settings are chosen on.
"""

import hashlib
import random
import sys
from bisect import bisect_right
from collections import Counter
from itertools import accumulate

import bm25s
import Stemmer

from findout.library.quotes.numbers import unsupported_figures
from findout.survey.check.figures import figures_claimed
from findout.survey.check.passages import Passages
from public_data import DATA, json_lines

STEMMER = Stemmer.Stemmer("english")


def half(name: str, tuning: bool) -> list[dict]:
    cases = json_lines(DATA / f"support/{name}.jsonl.gz")
    return [c for c in cases if hashlib.sha256(c["claim"].encode()).digest()[0] % 2 == tuning]


def by_findout(claim: str, sentences: list[str], between: str) -> int | None:
    """It is given the text whole. The sentence that holds the middle of its passage counts."""
    span = Passages(between.join(sentences)).nearest(claim)
    ends = list(accumulate(len(each) + len(between) for each in sentences))
    return span and bisect_right(ends, sum(span) // 2)


def by_bm25s(claim: str, sentences: list[str], _between: str) -> int:
    def tokens(texts: list[str]) -> list[list[str]]:
        return bm25s.tokenize(texts, stemmer=STEMMER, return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(tokens(sentences), show_progress=False)
    return int(index.get_scores(tokens([claim])[0]).argmax())


def by_shared_words(claim: str, sentences: list[str], _between: str) -> int:
    words = set(claim.lower().split())
    return max(
        range(len(sentences)), key=lambda at: len(words & set(sentences[at].lower().split()))
    )


def passages(tuning: bool) -> bool:
    ways = {"most shared words": by_shared_words, "bm25s": by_bm25s, "findout": by_findout}
    print(f"| set | claims | {' | '.join(ways)} |\n|---|---|---|---|---|")
    total: Counter[str] = Counter()
    for name, between in (("wice", "\n"), ("scifact", " ")):  # a page's lines; one paragraph
        cases = [case for case in half(name, tuning) if any(case["supporting_sentences"])]
        hits = Counter(
            way
            for case in cases
            for way, choose in ways.items()
            if choose(case["claim"], case["evidence"], between)
            in {at for chosen in case["supporting_sentences"] for at in chosen}
        )
        total += hits
        print(
            f"| {name} | {len(cases)} | {' | '.join(f'{hits[w] / len(cases):.1%}' for w in ways)} |"
        )
    return total["findout"] >= max(total.values())


def numbers(tuning: bool) -> None:
    """On fully supported claims, as they are and with one digit changed."""

    def by_context(claim: str, text: str) -> bool:
        source = Passages(text)
        found = (source.stating(each, claim) for each in figures_claimed(claim))
        return not all(each and each[1] for each in found)

    draw, cases = random.Random(0), []
    for case in half("wice", tuning):
        claim = case["claim"]
        places = [
            at
            for each in figures_claimed(claim)
            for at in range(each.start, each.end)
            if claim[at].isdigit()
        ]
        if case["label"] == "supported" and places:
            at = draw.choice(places)
            digit = draw.choice("123456789".replace(claim[at], ""))
            cases.append((claim, claim[:at] + digit + claim[at + 1 :], "\n".join(case["evidence"])))
    print(f"\n| numbers, {len(cases)} claims | true claims flagged | altered claims flagged |")
    print("|---|---|---|")
    for name, flags in (
        ("the same number anywhere", lambda claim, text: bool(unsupported_figures(claim, [text]))),
        ("findout", by_context),
    ):
        true, altered = (sum(flags(case[at], case[2]) for case in cases) for at in (0, 1))
        print(f"| {name} | {true} | {altered} |")


def main() -> int:
    tuning = "--tuning" in sys.argv
    met = passages(tuning)
    numbers(tuning)
    print(
        f"\nTarget {'met' if met else 'MISSED'}: the labellers' sentence as often as any baseline."
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
