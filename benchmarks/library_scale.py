"""A library of 100,000 passages: query time, memory, and the cost of adding one source.

Each passage is eleven sentences drawn at random from the SciFact abstracts, so terms are as common
as they are in real text. The queries are SciFact's.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from findout import Workspace
from findout.library.catalog import Catalog
from findout.store.workspace import Store
from public_data import DATA, json_lines

SOURCES, PASSAGES_EACH = 10_000, 10
ADDITIONS = 25


def peak_mb() -> float:
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def writer():
    abstracts = json_lines(DATA / "retrieval/scifact/corpus.jsonl.gz")
    sentences = [s for each in abstracts for s in each["text"].split(". ") if 140 < len(s) < 290]
    draw = random.Random(0)

    def write(path: Path) -> Path:
        parts = (
            "## Part\n" + ". ".join(draw.sample(sentences, 11))[:2300] for _ in range(PASSAGES_EACH)
        )
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(parts), "utf-8")
        return path

    return write


def milliseconds(call, *arguments) -> float:
    started = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - started) * 1000


def build(folder: Path) -> dict:
    write = writer()
    for number in range(SOURCES):
        write(folder / f"documents/{number}.md")
    return {
        "seconds": milliseconds(Workspace(folder).ingest, [folder / "documents"]) / 1000,
        "mb": peak_mb(),
    }


def query(folder: Path) -> dict:
    workspace = Workspace(folder)
    queries = json_lines(DATA / "retrieval/scifact/queries.jsonl")
    times = sorted(milliseconds(workspace.retrieve, each["text"]) for each in queries)
    passages = Catalog(Store.open(folder).cache / "library/catalog.db").state()["passages"]
    return {
        "p50": statistics.median(times),
        "p95": times[len(times) * 95 // 100],
        "mb": peak_mb(),
        "passages": passages,
    }


def in_a_fresh_process(stage: str, folder: Path) -> dict:
    return json.loads(subprocess.check_output([sys.executable, __file__, stage, folder]))


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        full = Path(name)
        built, asked = in_a_fresh_process("build", full), in_a_fresh_process("query", full)
        write, pairs = writer(), []
        for number in range(ADDITIONS):
            source = write(full / f"more/{number}.md")
            pairs.append(
                [
                    milliseconds(Workspace(each).ingest, [source])
                    for each in (full, full / f"empty-{number}")
                ]
            )
    to_full, to_empty = map(statistics.median, zip(*pairs, strict=True))
    print(
        f"{asked['passages']:,} passages in {SOURCES:,} sources, ingested in "
        f"{built['seconds']:.0f} s and {built['mb']:.0f} MB."
    )
    print(
        f"A query: {asked['p50']:.1f} ms at the median, {asked['p95']:.1f} ms at p95, in "
        f"{asked['mb']:.0f} MB."
    )
    print(f"Adding a source: {to_full:.0f} ms, and {to_empty:.0f} ms to an empty library.")
    met = asked["p95"] <= 20 and max(built["mb"], asked["mb"]) < 1000 and to_full <= 2 * to_empty
    print(
        f"Targets {'met' if met else 'MISSED'}: p95 of 20 ms, 1 GB, and twice the cost of adding."
    )
    return int(not met)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps({"build": build, "query": query}[sys.argv[1]](Path(sys.argv[2]))))
    else:
        sys.exit(main())
