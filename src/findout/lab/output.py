"""One run of a command: its result, or why there is none."""

import json
import math
import re
import signal
from typing import Any

from pydantic import Field

from findout.lab.contract import BUILT_IN_METRICS, Contract
from findout.lab.printed import (
    Unusable,
    last_labelled,
    last_marked,
    metric_in,
    number_in,
    passed_over,
    times_reported,
)
from findout.lab.rules.base import agree
from findout.lab.runner import Finished, Limits
from findout.store import digests
from findout.store.records import Record
from findout.store.text import one_line, shorten

_LONGEST_KEPT_VALUE = 2000
_MOST_KEYS = 200
COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|out of memory|cannot allocate memory", re.I)


class Failure(Record):
    cause: str
    why: str


class Run(Record):
    """One command, run once."""

    value: float | None = None
    unit: str = ""
    items: dict[str, float] | None = None
    printed: dict[str, Any] = {}
    failure: Failure | None = None
    exit_code: int | None = None
    wall_seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0
    stdout: str = ""
    stderr: str = ""
    # How often it printed a marked result, and the metric by its label.
    times_reported: tuple[int, int] = (0, 0)
    # A later line that seems to give the metric, for a dry run to show. It is not recorded.
    passed_over: str = Field(default="", exclude=True)

    @property
    def reported(self) -> dict[str, Any]:
        """What the script itself claimed."""
        return self.printed if self.items is None else {**self.printed, "items": self.items}


def read_run(finished: Finished, contract: Contract, limits: Limits) -> Run:
    found: dict[str, Any] = {"failure": why_it_failed(finished, limits)}
    if not found["failure"]:
        try:
            found = _result(finished, contract)
        except Unusable as unusable:
            found = {"failure": Failure(cause=unusable.cause, why=unusable.why)}
    kept = 2000 if found.get("failure") else 300
    return Run(
        **found,
        **{name: getattr(finished, name) for name in (*BUILT_IN_METRICS, "exit_code")},
        stdout=finished.stdout[-kept:],
        stderr=finished.stderr[-kept:],
    )


def why_it_failed(finished: Finished, limits: Limits) -> Failure | None:
    if finished.stopped:
        by_limit = {
            "timeout": f"it timed out after {limits.seconds:g} seconds (timeout_seconds)",
            "output_flood": f"it printed over {limits.output_bytes // 10**6} MB of output",
            "out_of_memory": f"it used over {limits.memory_mb} MB of memory "
            "(research_sandbox_memory)",
            "too_many_processes": f"it forked more than {limits.processes} processes",
            "left_processes": "it forked processes and left them running",
        }
        return Failure(cause=finished.stopped, why=by_limit[finished.stopped])
    if finished.exit_code == 0:
        return None
    ending = f"it exited with status {finished.exit_code}"
    if finished.exit_code < 0:
        ending = f"it was killed by a signal ({signal.strsignal(-finished.exit_code)})"
    last_line = one_line(finished.stderr[-2000:].strip().rpartition("\n")[2])
    why = f"{ending}: {shorten(last_line, 300)}" if last_line else ending
    return Failure(
        cause="out_of_memory" if _OUT_OF_MEMORY.search(last_line) else "crashed", why=why
    )


def same_value(first: object, second: object) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_value(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_value, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return agree(first, second)
    return first == second


def _result(finished: Finished, contract: Contract) -> dict[str, Any]:
    text = COLOURS.sub("", finished.stdout).replace("\r", "\n")
    marked = last_marked(text)
    items = None
    if isinstance(marked.get("items"), dict) and not contract.built_in:
        items = _scores(marked.pop("items"))
    for key in contract.same:
        if key not in marked and (said := last_labelled(text, key)) is not None:
            marked[key] = said
    value, unit, later = None, "", ""
    if contract.built_in:
        value = getattr(finished, contract.metric)
    elif items is None:
        value, unit = metric_in(text, marked, contract, finished.stderr)
        if not contract.pattern and contract.metric not in marked:
            later = passed_over(text, contract.metric)
        marked[contract.metric] = value
    elif contract.metric in marked:
        _require_summary(
            number_in(marked[contract.metric], contract.metric)[0], items, contract.metric
        )
    wanted = [key for key in (contract.metric, *contract.same) if key in marked]
    names = dict.fromkeys([*wanted, *list(marked)[:_MOST_KEYS]])
    keys = {name: _storable(marked[name]) for name in names if name not in BUILT_IN_METRICS}
    times = times_reported(text, contract)
    return {
        "value": value,
        "unit": unit,
        "items": items,
        "printed": keys,
        "times_reported": times,
        "passed_over": later,
    }


def _require_summary(value: float, items: dict[str, float], metric: str) -> None:
    """Beside items, the metric may be their mean, percentage or sum, but not another quantity."""
    total = sum(items.values())
    summaries = (total / len(items), 100 * total / len(items), total)
    if not any(math.isclose(value, summary, rel_tol=0.02, abs_tol=0.006) for summary in summaries):
        raise Unusable(
            "bad_result",
            f"it printed items, and a {metric} that is not their mean; print one or the other",
        )


def _scores(items: dict[str, Any]) -> dict[str, float]:
    if not items:
        raise Unusable("no_metric", "its items hold no case")
    return {case: number_in(score, f"the score of {case!r}")[0] for case, score in items.items()}


def _storable(value: object) -> Any:
    """Plain JSON, with a digest in place of a value too long to keep for every trial."""
    text = json.dumps(value, sort_keys=True)
    if len(text) <= _LONGEST_KEPT_VALUE:
        return json.loads(text, parse_constant=str)
    rounded = json.loads(text, parse_constant=str, parse_float=lambda x: f"{float(x):.9g}")
    return f"sha256:{digests.of_value(rounded)}"
