"""APA, MLA and Chicago beside pandoc's citeproc, character for character and with italics.

Titles are real, from SciFact's papers. `--tuning` shows the ones that the code is fitted on.
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from public_data import DATA, json_lines
from support import pandoc

CASES = 1000
TARGET = 0.99


def verdict(ours: str, theirs: str) -> str:
    """pandoc capitalises Greek symbols, and takes the issue "Suppl 2" for two issues."""
    if ours == theirs:
        return "the same"
    if ours == theirs.replace("nos. Suppl", "no. Suppl"):
        return "but for nos."
    return "but for capitals" if ours.lower() == theirs.lower() else "otherwise different"


def main() -> int:
    if not pandoc.is_installed():
        print("This needs pandoc 3.8 or newer.")
        return 1
    tuning = "--tuning" in sys.argv
    papers = json_lines(DATA / "retrieval/scifact/corpus.jsonl.gz")[tuning::2][:CASES]
    works = pandoc.varied([paper["title"] for paper in papers], seed=tuning)
    columns = ("the same", "but for nos.", "but for capitals", "otherwise different")
    print(f"| beside pandoc {pandoc.version()} | {' | '.join(columns)} |\n|---|---|---|---|---|")
    met = True
    for style in pandoc.STYLES:
        written = pandoc.by_findout(works, style), pandoc.by_pandoc(works, style)
        pairs = list(zip(*written, strict=True))
        tally = Counter(verdict(*pair) for pair in pairs)
        met &= tally["otherwise different"] <= CASES * (1 - TARGET)
        print(f"| {style} | {' | '.join(f'{tally[each] / CASES:.1%}' for each in columns)} |")
        for ours, theirs in pairs if tuning else ():
            if ours != theirs:
                print(f"findout: {ours}\npandoc:  {theirs}", file=sys.stderr)
    print(f"\nTarget {'met' if met else 'MISSED'}: {TARGET:.0%} in the first three columns.")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
