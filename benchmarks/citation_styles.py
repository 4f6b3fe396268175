"""APA, MLA and Chicago beside pandoc's citeproc, character for character and with italics.

Titles are real, from SciFact's papers. `--tuning` shows the ones that the code is fitted on.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from public_data import DATA, json_lines
from support import pandoc

CASES = 1000
TARGET = 0.98


def main() -> int:
    if not pandoc.is_installed():
        print("This needs pandoc 3.8 or newer.")
        return 1
    tuning = "--tuning" in sys.argv
    papers = json_lines(DATA / "retrieval/scifact/corpus.jsonl.gz")[tuning::2][:CASES]
    works = pandoc.varied([paper["title"] for paper in papers], seed=tuning)
    print(f"| style | the same as pandoc {pandoc.version()}, of {CASES} |\n|---|---|")
    shares = []
    for style in pandoc.STYLES:
        pairs = zip(pandoc.by_findout(works, style), pandoc.by_pandoc(works, style), strict=True)
        unlike = [(ours, theirs) for ours, theirs in pairs if ours != theirs]
        shares.append(1 - len(unlike) / CASES)
        print(f"| {style} | {shares[-1]:.1%} |")
        for ours, theirs in unlike if tuning else ():
            print(f"findout: {ours}\npandoc:  {theirs}", file=sys.stderr)
    met = min(shares) >= TARGET
    print(f"\nTarget {'met' if met else 'MISSED'}: {TARGET:.0%} in each style.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
