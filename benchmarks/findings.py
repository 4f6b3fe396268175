"""Three tools' replies on a large store, beside research.md's: the same client, over stdio."""

import asyncio
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

OURS = Path(sys.executable).with_name("research-md")
THEIRS = Path(__file__).resolve().parents[1] / ".tools/research-md/bin/research-md"
TARGETS = {1_000: 30, 10_000: 50}
ROUNDS = {OURS: 15, THEIRS: 3}
SOURCES = [
    {"text": f"https://{site}.example/notes/queue (content_hash:0f0506a7)", "tier": "PRIMARY"}
    for site in ("one", "two")
]
FINDING = {
    "title": "Row locks hand each job to one worker",
    "claim": "Sixteen workers drained the queue, and no job ran twice.",
    "evidence": "CONFIRMED",
    "sources": SOURCES,
    "disconfirmation": "Looked for reports of double delivery, and found none.",
}
CALLS = {"finding_create": FINDING, "finding_list": {}, "status": {}}


def connect(program: Path) -> Client:
    quiet = ["-c", 'exec "$0" 2>/dev/null', str(program)]
    return Client(StdioServerParameters(command="sh", args=quiet, env=dict(os.environ)))


async def call(client: Client, tool: str, **arguments: object) -> tuple[str, float]:
    started = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text, (time.perf_counter() - started) * 1000


async def make_store(folder: Path, size: int) -> None:
    """research.md writes one finding, and the rest are copies of it with other ids and sites."""
    async with connect(THEIRS) as client:
        await call(client, "project_init", path=str(folder))
        said, _ = await call(client, "project_set", path=str(folder))
        await call(
            client, "finding_create", research_id=re.search(r"ID: (\S+)", said)[1], **FINDING
        )
    (first,) = folder.glob(".research/findings/*")
    text = first.read_text()
    for number in range(2, size + 1):
        copy = text.replace("'0001'", f"'{number:04}'").replace("//one.", f"//site{number}.")
        first.with_name(first.name.replace("0001", f"{number:04}")).write_text(copy)


async def measure(program: Path, folder: Path) -> dict[str, float]:
    async with connect(program) as client:
        await client.list_tools()
        said, opening = await call(client, "project_set", path=str(folder))
        target = {"research_id": re.search(r"ID: (\S+)", said)[1]}
        found = {"project_set": opening}
        for tool, arguments in CALLS.items():
            rounds = [
                await call(client, tool, **target, **arguments) for _ in range(ROUNDS[program])
            ]
            found[tool] = statistics.median(took for _, took in rounds)
        (edited,) = folder.glob(".research/findings/0500-*")
        edited.write_text(edited.read_text().replace("status: open", "status: refuted"))
        said, found["list after an edit"] = await call(client, "finding_list", **target)
        assert re.search(r"(?m)^0500 \| refuted", said), "the edit was not seen"
    return found


async def main() -> int:
    missed = 0
    for size, target in TARGETS.items():
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["FINDOUT_HOME"] = scratch
            ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
            await make_store(ours, size)
            shutil.copytree(ours, theirs)
            we, they = await measure(OURS, ours), await measure(THEIRS, theirs)
            again = await measure(OURS, ours)
        print(f"{size:,} findings, in ms:")
        for name, took in we.items():
            times = they[name] / took
            verdict = "met" if times >= target else "MISSED"
            note = f"{times:.0f} times, of at least {target}: {verdict}" if name in CALLS else ""
            print(f"  {name:<20} findout {took:7.1f}   research.md {they[name]:8.1f}   {note}")
            missed += name in CALLS and times < target
        print(f"  project_set in a second process: findout {again['project_set']:.1f}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
