"""An audit's cost, beside that of starting the CLI and hashing the same files."""

import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from findout import Workspace
from findout.evidence.findings import Findings
from findout.library import snapshots
from findout.research.thread_files import views_of
from findout.research.threads import read_thread, thread_ids
from findout.store.workspace import Store

FINDOUT = str(Path(sys.executable).with_name("findout"))
FINDINGS, SOURCES, THREADS = 1_000, 200, 20
SENTENCES_A_SOURCE = 150  # about 17 KB, a long article
TARGET, TARGET_AT_TEN_TIMES = 5, 12
ROUNDS, ROUNDS_AT_TEN_TIMES = 7, 2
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


def build(folder: Path) -> None:
    """Through the product. A fifth of the findings have two sources, and a tenth cite a thread."""
    chance, workspace = random.Random(1), Workspace(folder)
    words = [
        "".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(3, 9))) for _ in range(5000)
    ]
    (folder / "lab").mkdir(parents=True)
    (folder / "lab/run.sh").write_text('echo "score: 0.$((FINDOUT_SEED % 29 + 70))"\n')
    threads = []
    for number in range(THREADS):
        (folder / "lab/plan.toml").write_text(PLAN.format(number=number))
        threads.append(workspace.research(plan=folder / "lab/plan.toml", gates=False).id)
    (folder / "docs").mkdir()
    texts = {}
    for number in range(SOURCES):
        texts[f"docs/{number}.md"] = sentences = [
            f"The {' '.join(chance.choices(words, k=13))} was {chance.randint(10, 999)} units."
            for _ in range(SENTENCES_A_SOURCE)
        ]
        paragraphs = (" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5))
        (folder / f"docs/{number}.md").write_text("\n\n".join(paragraphs))
    sources = workspace.ingest([folder / "docs"]).sources
    findings = Findings(Store.open(folder))
    (aside := folder / "aside").mkdir()
    for number in range(FINDINGS):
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


def multiply(original: Path, folder: Path, times: int) -> None:
    """One workspace that has the original's work so many times over, under new ids. To make each
    piece through the product would take many minutes."""
    shutil.copytree(original, folder, ignore=shutil.ignore_patterns(".cache"))
    store, findings = Store.open(folder), folder / ".research/findings"
    threads, texts = thread_ids(store), {p.name: p.read_text("utf-8") for p in findings.iterdir()}
    sources = [snapshots.read_snapshot(store, p.stem) for p in snapshots.folder_of(store).iterdir()]
    old_id = re.compile(rf"(src-\w{{12}}|{'|'.join(threads)})")
    for copy in range(1, times):
        renamed = {each.id: copy_source(store, each, copy) for each in sources}
        renamed |= {each: copy_thread(store, each, copy) for each in threads}
        for name, text in texts.items():
            number = int(name[:4]) + copy * FINDINGS
            text = "".join(renamed.get(part, part) for part in old_id.split(text))
            text = text.replace(f"id: '{name[:4]}'", f"id: '{number}'", 1)
            (findings / f"{number}{name[4:]}").write_text(text, "utf-8")


def copy_source(store: Store, source: snapshots.Snapshot, copy: int) -> str:
    text = f"{source.text}\n\nEdition {copy}."  # so that no cache takes it for the original
    digest = snapshots.digest_of(text)
    new_id = snapshots.id_for(source.origin, source.kind, source.version, digest)
    changes = {"id": new_id, "text": text, "text_sha256": digest, "characters": len(text)}
    snapshots.write_snapshot(store, source.model_copy(update=changes))
    return new_id


def copy_thread(store: Store, thread_id: str, copy: int) -> str:
    shutil.copytree(store.threads / thread_id, store.threads / (new_id := f"{copy}-{thread_id}"))
    for path, text in views_of(read_thread(store, new_id)):
        path.write_text(text, "utf-8")
    return new_id


def run(*command: object) -> tuple[float, bytes]:
    """Its processor time, so that a busy machine matters less, and what it printed."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE)
    return used() - before, done.stdout


def measure(folder: Path, times: int, rounds: int) -> tuple[float, float]:
    """The least of each, over rounds in which they take turns."""
    spent = []
    for _ in range(rounds):
        audit, printed = run(FINDOUT, "audit", "--json", "-C", folder)
        found = json.loads(printed)
        assert not found["unchecked"], found["unchecked"][:3]
        assert found["counts"]["grade"] == FINDINGS * times
        assert found["counts"]["verdict"] == THREADS * times
        python = (sys.executable, "-c")
        others = (FINDOUT, "--version"), (*python, HASHING, folder), (*python, "")
        spent.append((audit, *(run(*each)[0] for each in others)))
    audit, start, hashing, bare = map(min, zip(*spent, strict=True))
    print(
        f"{FINDINGS * times:,} findings, {SOURCES * times:,} sources, {THREADS * times} threads: "
        f"audit {audit:.2f} s; start {start:.2f} s and hashing {hashing - bare:.2f} s",
        flush=True,
    )
    return audit, start + hashing - bare


def main() -> None:
    """A folder may be named, to keep the workspaces for another run."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FINDOUT_HOME"] = scratch
        top = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        if not (top / "1").exists():
            build(top / "1")
        audit, baseline = measure(top / "1", 1, ROUNDS)
        print(f"{audit / baseline:.1f} times the baseline (target: at most {TARGET})", flush=True)
        if not (top / "10").exists():
            multiply(top / "1", top / "10", 10)
        larger, _ = measure(top / "10", 10, ROUNDS_AT_TEN_TIMES)
        growth = f"{larger / audit:.1f} times (target: at most {TARGET_AT_TEN_TIMES})"
        print(f"Ten times the work: {growth}")


if __name__ == "__main__":
    main()
