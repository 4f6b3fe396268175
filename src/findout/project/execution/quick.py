"""The plan for one task that belongs to no phase."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pydantic import Field

from findout.project.checks.gather import require_sound
from findout.project.execution.attempts import render
from findout.project.files.layout import Layout
from findout.project.files.plan import Plan, parse_plan, plan_text
from findout.project.files.tasks import Task
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk
from findout.store import git
from findout.store.authored import file_slug
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.records import Record, Words
from findout.store.text import decode, one_line, shorten
from findout.store.workspace import Store

_LONGEST_TASK = 20_000
_MOST_EXCERPTS = 4


class Commitment(Record):
    predicted_outcome: Words = Field(description="What will be seen once the task is done.")
    verification_commands: list[Words] = Field(min_length=1, max_length=10)


def refuse_bad_task(
    store: Store, task: str, checks: Sequence[str], may_change: Sequence[str]
) -> None:
    if not task.strip() or len(task) > _LONGEST_TASK:
        cause = f"is over {_LONGEST_TASK:,} characters" if task.strip() else "is empty"
        raise FindoutError("usage", f"The task {cause}.", "Say in a few sentences what to do.")
    Trunk.of(store)
    if checks:
        require_sound(store, _draft(task, _by_hand(checks), may_change))


def quick_plan(
    run: Run, trunk: Trunk, task: str, checks: Sequence[str], may_change: Sequence[str]
) -> Path:
    """Writes it once, so that it may be edited while the run waits."""

    def sound(answer: Commitment) -> None:
        require_sound(run.store, _draft(task, answer, may_change))

    def prompt() -> str:
        return _prompt(run.store, trunk, task)

    commitment = _by_hand(checks) if checks else run.ask("quick", 1, Commitment, prompt, sound)
    layout = Layout.of(run.store)

    def numbered() -> dict[str, str]:
        taken = (re.match(r"\d+", path.name) for path in layout.quick.glob("*"))
        number = max((int(found[0]) for found in taken if found), default=0) + 1
        folder = layout.quick / f"{number}-{file_slug(task[:40], 'task')}"
        return {"path": run.store.portable(folder / f"{number}-PLAN.md")}

    with run.store.lock("project"):
        path: Path = run.store.root / run.once("numbered", None, numbered)["path"]
        if not path.exists():
            write_atomic(path, _draft(task, commitment, may_change).text)
    return path


def _by_hand(checks: Sequence[str]) -> Commitment:
    outcome = "The checks pass, and one of them did not before"
    return Commitment.model_construct(predicted_outcome=outcome, verification_commands=[*checks])


def _draft(task: str, commitment: Commitment, may_change: Sequence[str]) -> Plan:
    fields: dict[str, object] = {"phase": "quick", "type": "execute"}
    fields |= {"hypothesis": one_line(task), **commitment.to_json()}
    fields |= {"may_change": [*may_change]} if may_change else {}
    text = plan_text(fields, task, [Task(shorten(one_line(task), 72))])
    return parse_plan(text, Path("PLAN.md"), "quick")


def _prompt(store: Store, trunk: Trunk, task: str) -> str:
    """The files that the task names are shown, and a test to go by."""
    tip = trunk.tip()
    listed = git.names(store.root, "ls-tree", "-r", "-z", "--name-only", tip)
    files = [name for name in listed if not name.startswith((".planning/", ".research/"))]
    words = {*re.findall(r"\w{3,}", task.lower())}
    named = [name for name in files if PurePosixPath(name).stem.lower() in words]
    tests = [name for name in files if "test" in PurePosixPath(name).stem.lower()]
    excerpts = {}
    for name in [*named[:_MOST_EXCERPTS], *tests[:1]]:
        with suppress(FindoutError):  # it is not text
            excerpts[name] = decode(
                git.run(store.root, "cat-file", "blob", f"{tip}:./{name}"), name
            )
    return render("quick", task=task, files=files, excerpts=excerpts)
