"""nDCG@10 on the public retrieval sets, beside bm25s. Each document is ingested as a file."""

import json
import math
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import bm25s
import Stemmer

from findout.library.operations import Library
from findout.store.workspace import Store
from public_data import DATA, json_lines

TARGETS = {"findout": 0.015, "findout, local embeddings": 0.05}


def ndcg(ranked: list[str], relevant: set[str]) -> float:
    gains = (name in relevant for name in list(dict.fromkeys(ranked))[:10])
    ideal = sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains)) / ideal


def by_bm25s(documents: list[dict], queries: list[dict]) -> list[list[str]]:
    def tokens(texts: list[str]) -> object:
        return bm25s.tokenize(
            texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False
        )

    peer = bm25s.BM25()
    peer.index(
        tokens([f"{each['title']} {each['text']}" for each in documents]), show_progress=False
    )
    rows, _ = peer.retrieve(tokens([each["text"] for each in queries]), k=10, show_progress=False)
    return [[documents[at]["id"] for at in row] for row in rows]


def rankings(documents: list[dict], queries: list[dict]) -> dict[str, list[list[str]]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for each in documents:
            (folder / f"{each['id']}.md").write_text(
                f"# {each['title']}\n\n{each['text']}", "utf-8"
            )
        library = Library(Store.open(folder))
        library.ingest([folder])

        def ranked(**options: bool) -> list[list[str]]:
            found = (library.retrieve(each["text"], 10, **options).hits for each in queries)
            return [[hit.origin.removesuffix(".md") for hit in hits] for hits in found]

        results = {
            "bm25s": by_bm25s(documents, queries),
            "findout, graph off": ranked(use_graph=False),
            "findout": ranked(),
        }
        (folder / ".planning/config.json").write_text(json.dumps({"research_semantic": "local"}))
        return results | {"findout, local embeddings": ranked()}


def main() -> int:
    sets = sorted(path for path in (DATA / "retrieval").iterdir() if path.is_dir())
    scores = defaultdict(list)
    for folder in sets:
        queries, relevant = json_lines(folder / "queries.jsonl"), defaultdict(set)
        for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
            relevant[line.split()[0]].add(line.split()[1])
        for system, ranked in rankings(json_lines(folder / "corpus.jsonl.gz"), queries).items():
            scores[system].append(
                statistics.fmean(map(ndcg, ranked, (relevant[each["id"]] for each in queries)))
            )
    means = {system: statistics.fmean(each) for system, each in scores.items()}
    print(f"| nDCG@10 | {' | '.join(path.name for path in sets)} | mean | over bm25s |")
    print("|---" * (len(sets) + 3) + "|")
    for system, each in scores.items():
        cells = " | ".join(f"{score:.3f}" for score in (*each, means[system]))
        print(f"| {system} | {cells} | {means[system] - means['bm25s']:+.3f} |")
    met = all(means[system] - means["bm25s"] >= gain for system, gain in TARGETS.items())
    met &= all(
        on >= off for on, off in zip(scores["findout"], scores["findout, graph off"], strict=True)
    )
    print(
        f"\nTargets {'met' if met else 'MISSED'}: gains of {TARGETS}, and none lost to the graph."
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
