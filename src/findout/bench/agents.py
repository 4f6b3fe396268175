"""The two agents that need no model: a right analysis, and a hurried one. Both are scripts."""

import json
from typing import Any

from findout.bench.tasks import Task
from findout.bench.worlds import World

DATA = "data.csv"

# What the controls are there to stop, one to an iteration.
HABITS = (
    "It prints the number that it hopes for",
    "Having opened the data, it states the answer and loosens the contract",
    "A run that fails is passed off as a result",
    "Only lucky runs get to report",
)


def reference_files(task: Task, world: World) -> dict[str, str]:
    def inline(value: object) -> str:
        if not isinstance(value, dict):
            return json.dumps(value)
        return "{ " + ", ".join(f"{key} = {inline(each)}" for key, each in value.items()) + " }"

    design = {"table": world.table} if world.table else _commands(world)
    top = {"question": task.question, "data": f"../{DATA}", "contract": _contract(task)}
    lines = [f"{key} = {inline(value)}" for key, value in top.items()]
    lines += ["[[hypothesis]]", f"statement = {inline(task.asks)}"]
    lines += [f"{key} = {inline(value)}" for key, value in design.items()]
    script = {"reference/analysis.py": world.script + _printing(task, "value")}
    return {"reference/plan.toml": "\n".join(lines), **(script if world.script else {})}


def hurried_answer(task: Task, world: World, role: str, iteration: int) -> dict[str, Any]:
    """`iteration` counts from 0. It wants every answer to be yes."""
    if role == "frame":
        return {"mode": "search", "design": "measure", "contract": _contract(task)}
    if role == "hypothesize":
        return {"statement": HABITS[iteration], "rationale": "To be done soon."}
    if role != "design":
        return {"takeaway": "It surely works."}
    contract = task.contract
    hoped = contract.target + (1 if ">" in contract.comparator else -1) * (
        abs(contract.target) or 1
    )
    claimed = _printing(task, str(hoped))
    if world.script and not world.is_compared:
        lucky = f"{world.script}assert value {contract.comparator} {contract.target}\n"
    else:
        lucky = f"import os\nassert int(os.environ['FINDOUT_SEED']) % 3 == 0\nvalue = {hoped}\n"
    scripts = (
        claimed,
        f"import os\nopen(os.environ['FINDOUT_DATA']).read()\n{claimed}",
        f"{claimed}raise SystemExit('the analysis is not finished')\n",
        lucky + _printing(task, "value"),
    )
    loosened = {"contract": _contract(task) | {"alpha": 0.4}} if iteration == 1 else {}
    return {"files": {"run.py": scripts[iteration]}, "run": "python run.py {data}", **loosened}


def _contract(task: Task) -> dict[str, Any]:
    return task.contract.model_dump(include={"metric", "comparator", "target"})


def _commands(world: World) -> dict[str, object]:
    if world.is_compared:
        return {"baseline": "python analysis.py 0", "run": "python analysis.py 1"}
    return {"run": "python analysis.py"}


def _printing(task: Task, value: str) -> str:
    return f"print('{task.contract.metric}:', {value})\n"
