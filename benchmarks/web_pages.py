"""Saved news pages: how well and how fast they are read, and the scan's false alarms on them."""

import gzip
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import trafilatura

from findout import Workspace
from public_data import DATA

ROUNDS = 5
BARE = """
import pathlib, sys, trafilatura
for path in pathlib.Path(sys.argv[1]).iterdir():
    trafilatura.extract(path.read_bytes(), include_comments=False)
"""


def f1(extracted: dict[str, str], truth: dict[str, dict]) -> float:
    """On four-word shingles, with precision and recall averaged over the pages."""

    def shingles(text: str) -> Counter:
        words = re.findall(r"\w+", text)
        return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)))

    pairs = [
        (shingles(extracted.get(name, "")), shingles(page["articleBody"]))
        for name, page in truth.items()
    ]
    precision = statistics.fmean((ours & true).total() / ours.total() for ours, true in pairs)
    recall = statistics.fmean((ours & true).total() / true.total() for ours, true in pairs)
    return statistics.harmonic_mean([precision, recall])


def seconds(call) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def main() -> int:
    truth = json.loads((DATA / "web-pages/ground-truth.json").read_text("utf-8"))
    findout = Path(sys.executable).with_name("findout")
    with tempfile.TemporaryDirectory() as name:
        pages = Path(name, "pages")
        pages.mkdir()
        for page in truth:
            (pages / f"{page}.html").write_bytes(
                gzip.decompress((DATA / f"web-pages/{page}.html.gz").read_bytes())
            )

        def bare() -> dict[str, str]:
            return {
                path.stem: trafilatura.extract(path.read_bytes(), include_comments=False) or ""
                for path in pages.iterdir()
            }

        def run(*argv: object) -> None:
            subprocess.run(list(map(str, argv)), capture_output=True, check=True)

        workspace = Workspace(name)
        result = workspace.ingest([pages])
        ours = f1(
            {Path(each.origin).stem: workspace.source(each.id).text for each in result.sources},
            truth,
        )
        print(
            f"Extraction F1 on {len(truth)} pages: {ours:.3f}; bare trafilatura "
            f"{f1(bare(), truth):.3f}."
        )
        ways = {
            "Workspace.ingest": (
                lambda: Workspace(tempfile.mkdtemp(dir=name)).ingest([pages]),
                bare,
            ),
            "findout ingest": (
                lambda: run(findout, "-C", tempfile.mkdtemp(dir=name), "ingest", pages),
                lambda: run(sys.executable, "-c", BARE, pages),
            ),
        }
        ratios = []
        for way, calls in ways.items():
            ingest, extract = map(
                statistics.median,
                zip(*([seconds(call) for call in calls] for _ in range(ROUNDS)), strict=True),
            )
            ratios.append(ingest / extract)
            print(
                f"{way}: {ingest:.2f} s; bare extraction {extract:.2f} s; {ratios[-1]:.2f} times."
            )
        raw = json.loads(
            subprocess.run(
                [findout, "scan", pages, "--json"], capture_output=True, check=False
            ).stdout
        )
    flagged = [each for each in result.sources if each.flags]
    print(
        f"False alarms at ingest: {len(flagged)} pages, "
        f"{Counter(f.category for s in flagged for f in s.flags)}."
    )
    print(
        f"In the raw HTML: {len({hit['file'] for hit in raw['hits']})} pages, "
        f"{Counter(hit['category'] for hit in raw['hits'])}."
    )
    met = ours >= 0.95 and max(ratios) <= 1.3 and not result.failed
    print(f"Targets {'met' if met else 'MISSED'}: an F1 of 0.95, in 1.3 times the bare extraction.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
