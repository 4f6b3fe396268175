"""Surveys of a loopback web by a scripted model: what reaches the report, and how long it takes.

It measures findout's code, and says nothing of any model. Exits 1 on a miss.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from findout.survey.support.statements import lack_of_support
from public_data import DATA, json_lines

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.loopback_web import build_web, survey_with_inventions, tally
from support.services import serve_services

SURVEYS = 12
SECONDS_A_REPLY = 1.0


def run(topics: list[str], effort: str):
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        survey, said = survey_with_inventions(Path(folder), topics, effort)
        return time.monotonic() - started, survey, *tally(survey, said)


def inventions(topics: list[str]) -> bool:
    said, reached = Counter(), Counter()
    for number in range(SURVEYS):
        _, _, totals, found = run(topics[3 * number :][:3], "complex")
        said += totals
        reached += {kind: len(texts) for kind, texts in found.items()}
        for kind in filter(None, found):
            print(*(f"  reached the report ({kind}): {text}\n" for text in found[kind]), end="")
    print(f"{SURVEYS} surveys. Unchecked, all that was said would be in the report.")
    for kind, total in said.most_common():
        print(f"  {kind or 'true':14} said {total:5}, in the report {reached[kind]:5}")
    invented = said.total() - said[None]
    print(f"  true statements kept: {reached[None] / said[None]:.1%} (target 95%)")
    print(f"  inventions kept: {reached.total() - reached[None]} of {invented} (target 0)")
    return reached.total() == reached[None] >= 0.95 * said[None]


def parallelism(topics: list[str]) -> bool:
    times: dict[int, list[float]] = {1: [], 5: []}
    for number in range(3):
        for aspects, taken in times.items():
            seconds, survey, *_ = run(topics[5 * number :][:aspects], "comparison")
            taken.append(seconds)
            print(
                f"  {aspects} aspects: {seconds:.1f} s, {survey.searches} searches, "
                f"{len(survey.sources)} sources"
            )
    ratio = statistics.median(times[5]) / statistics.median(times[1])
    print(f"With {SECONDS_A_REPLY:g} s a reply, five take {ratio:.2f} times one (target 1.5).")
    return ratio <= 1.5


def on_peoples_claims() -> None:
    """The statement checks, on paraphrases that people wrote and labelled."""
    for name in ("scifact", "wice"):
        pairs: dict[str, list[tuple[str, list[str], str]]] = {}
        for each in json_lines(DATA / "support" / f"{name}.jsonl.gz"):
            marked = sorted({at for group in each["supporting_sentences"] for at in group})
            if marked:
                quotes = [each["evidence"][at] for at in marked]
                pair = each["claim"], quotes, " ".join(each["evidence"])
                pairs.setdefault(each["label"], []).append(pair)
        true = pairs["supported"]
        others = true[len(true) // 2 :] + true[: len(true) // 2]
        pairs["another claim's quotes"] = [
            (a[0], *b[1:]) for a, b in zip(true, others, strict=True)
        ]
        for label, cases in pairs.items():
            kept = sum(lack_of_support(*case) is None for case in cases)
            print(f"  {name}, {label}: {kept} of {len(cases)} kept ({kept / len(cases):.0%})")


def main() -> int:
    with serve_services() as services:
        os.environ.update(services.environment("tavily"))
        os.environ.pop("TAVILY_API_KEY", None)
        papers, news = build_web(services, DATA)
        mixed = [*papers[: 2 * SURVEYS], *news[:SURVEYS]]
        random.Random(0).shuffle(mixed)
        is_faithful = inventions(mixed)
        services.seconds = SECONDS_A_REPLY
        is_parallel = parallelism(papers[100:])
    print("Claims that people labelled, with the sentences that they marked as quotes:")
    on_peoples_claims()
    return 0 if is_faithful and is_parallel else 1


if __name__ == "__main__":
    sys.exit(main())
