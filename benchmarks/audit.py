"""An audit's cost, beside that of starting the CLI and hashing the same files."""

import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from findout import Workspace
from findout.evidence.findings import Findings
from findout.store.workspace import Store

FINDOUT = str(Path(sys.executable).with_name("findout"))
FINDINGS, SOURCES, THREADS = 1_000, 200, 20
SENTENCES_A_SOURCE = 150  # about 17 KB, a long article
TARGET, TARGET_AT_TEN_TIMES = 5, 12
ROUNDS = 3
HASHING = """
import hashlib, pathlib, sys
for top in (".research", ".planning/research"):
    for path in pathlib.Path(sys.argv[1], top).rglob("*"):
        if path.is_file():
            hashlib.sha256(path.read_bytes()).hexdigest()
"""
PLAN = """
question = "Does setting {number} score?"
contract = {{ metric = "score", comparator = ">", target = 0.5 }}
[[hypothesis]]
statement = "Setting {number} scores"
run = "sh run.sh"
"""


def build(folder: Path, times: int) -> None:
    """Through the product. A fifth of the findings have two sources, and a tenth cite a thread."""
    chance, workspace = random.Random(1), Workspace(folder)
    words = [
        "".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(3, 9))) for _ in range(5000)
    ]
    (folder / "lab").mkdir(parents=True)
    (folder / "lab/run.sh").write_text('echo "score: 0.$((FINDOUT_SEED % 29 + 70))"\n')
    threads = []
    for number in range(THREADS * times):
        (folder / "lab/plan.toml").write_text(PLAN.format(number=number))
        threads.append(workspace.research(plan=folder / "lab/plan.toml", gates=False).id)
    (folder / "docs").mkdir()
    texts = {}
    for number in range(SOURCES * times):
        texts[f"docs/{number}.md"] = sentences = [
            f"The {' '.join(chance.choices(words, k=13))} was {chance.randint(10, 999)} units."
            for _ in range(SENTENCES_A_SOURCE)
        ]
        paragraphs = (" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5))
        (folder / f"docs/{number}.md").write_text("\n\n".join(paragraphs))
    sources = workspace.ingest([folder / "docs"]).sources
    findings = Findings(Store.open(folder))
    (aside := folder / "aside").mkdir()
    for number in range(FINDINGS * times):
        cited: list[dict[str, str]] = [
            {"source": each.id, "quote": chance.choice(texts[each.origin])}
            for each in chance.sample(sources, 1 + (number % 5 == 0))
        ]
        claim = cited[0]["quote"]
        cited += [{"thread": chance.choice(threads)}] * (number % 10 == 1)
        findings.create(
            f"Finding {claim[:40]}",
            claim,
            evidence="CONFIRMED",
            sources=cited,
            disconfirmation="Looked, and found nothing against it.",
            at_most=True,
        )
        if number % 100 == 99:  # each new finding looks at all that are there
            for path in (folder / ".research/findings").iterdir():
                path.rename(aside / path.name)
    aside.replace(folder / ".research/findings")


def seconds(*command: object) -> float:
    """Processor time, the least of a few runs, so that a busy machine matters less."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    spent = []
    for _ in range(ROUNDS):
        before = used()
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        spent.append(used() - before)
    return min(spent)


def measure(folder: Path, times: int) -> tuple[float, float]:
    if not folder.exists():
        build(folder, times)
    checked = Workspace(folder).audit()
    assert checked.ok, checked.problems[:3]
    assert (checked.counts["grade"], checked.counts["verdict"]) == (
        FINDINGS * times,
        THREADS * times,
    )
    start = seconds(FINDOUT, "--version")
    hashing = seconds(sys.executable, "-c", HASHING, folder) - seconds(sys.executable, "-c", "")
    audit = seconds(FINDOUT, "audit", "--json", "-C", folder)
    print(
        f"{FINDINGS * times:,} findings, {SOURCES * times:,} sources, {THREADS * times} threads: "
        f"audit {audit:.2f} s; start {start:.2f} s and hashing {hashing:.2f} s",
        flush=True,
    )
    return audit, start + hashing


def main() -> None:
    """A folder may be named, to keep the workspaces for another run."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FINDOUT_HOME"] = scratch
        top = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        audit, baseline = measure(top / "1", 1)
        print(f"{audit / baseline:.1f} times the baseline (target: at most {TARGET})", flush=True)
        larger, _ = measure(top / "10", 10)
        growth = f"{larger / audit:.1f} times (target: at most {TARGET_AT_TEN_TIMES})"
        print(f"Ten times the work: {growth}")


if __name__ == "__main__":
    main()
