"""Reading a result from what a command printed, and naming why there is none."""

import json
import re
import signal
from typing import Any

from findout.lab.contract import BUILT_IN_METRICS, Contract
from findout.lab.rules.base import agree, is_usable
from findout.lab.runner import Finished, Limits
from findout.store import digests
from findout.store.records import Record, did_you_mean
from findout.store.text import one_line, shorten

MARKER = "__RESULT__"

_LONGEST_KEPT_VALUE = 2000
_MOST_KEYS = 200
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|infinity)\b)", re.I)
_OUT_OF_MEMORY = re.compile(r"MemoryError|bad_alloc|out of memory|cannot allocate memory", re.I)


class Failure(Record):
    cause: str
    why: str


class Run(Record):
    """One command, run once."""

    value: float | None = None
    items: dict[str, float] | None = None
    printed: dict[str, Any] = {}
    failure: Failure | None = None
    exit_code: int | None = None
    wall_seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0
    stdout: str = ""
    stderr: str = ""

    @property
    def reported(self) -> dict[str, Any]:
        """What the script itself claimed."""
        return self.printed if self.items is None else {**self.printed, "items": self.items}


class _Unusable(Exception):
    def __init__(self, cause: str, why: str) -> None:
        self.failure = Failure(cause=cause, why=why)


def read_run(finished: Finished, contract: Contract, limits: Limits) -> Run:
    found: dict[str, Any] = {"failure": why_it_failed(finished, limits)}
    if not found["failure"]:
        try:
            found = _result(finished, contract)
        except _Unusable as unusable:
            found = {"failure": unusable.failure}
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
    text = _COLOURS.sub("", finished.stdout).replace("\r", "\n")
    marked = _last_marked(text)
    items = None
    if isinstance(marked.get("items"), dict) and not contract.built_in:
        items = _scores(marked.pop("items"))
    for key in contract.same:
        if key not in marked and (said := _last_labelled(text, key)) is not None:
            marked[key] = said
    value = None
    if contract.built_in:
        value = getattr(finished, contract.metric)
    elif items is None:
        value = marked[contract.metric] = _metric(text, marked, contract, finished.stderr)
    wanted = [key for key in (contract.metric, *contract.same) if key in marked]
    names = dict.fromkeys([*wanted, *list(marked)[:_MOST_KEYS]])
    keys = {name: _storable(marked[name]) for name in names if name not in BUILT_IN_METRICS}
    return {"value": value, "items": items, "printed": keys}


def _last_marked(text: str) -> dict[str, Any]:
    # A marker inside the JSON itself, in a string, is not the start of a result.
    at = text.rfind(MARKER)
    if at < 0:
        return {}
    rest = text[text.index(MARKER, text.rfind("\n", 0, at) + 1) + len(MARKER) :].lstrip(" \t:=")
    try:
        result, _ = json.JSONDecoder().raw_decode(rest.lstrip())
    except (ValueError, RecursionError):
        result = None
    if not isinstance(result, dict):
        shown = shorten(one_line(rest[:200].partition("\n")[0]), 80)
        raise _Unusable("bad_result", f"{MARKER} is not followed by a JSON object: {shown}")
    return result


def _last_labelled(text: str, key: str) -> str | None:
    """What follows `key:` at the start of a line, or failing that, anywhere in one."""
    label = rf"{re.escape(key)}['\"]?[ \t]*[:=][ \t]*(?=\S)"
    for before in (r"^[ \t]*", r"(?<![\w./-])"):
        ends = [match.end() for match in re.finditer(before + label, text, re.MULTILINE)]
        if ends:
            return text[ends[-1] :].partition("\n")[0].strip()
    return None


def _metric(text: str, marked: dict[str, Any], contract: Contract, stderr: str) -> float:
    name = contract.metric
    if contract.pattern:
        if matches := re.findall(contract.pattern, text, re.MULTILINE):
            return _number(matches[-1], name)
        raise _Unusable(
            "no_metric", "nothing on its standard output matches the contract's pattern"
        )
    if name in marked:
        return _number(marked[name], name)
    if (said := _last_labelled(text, name)) is not None:
        return _number(said, name)
    hint = did_you_mean(name, [*marked, *re.findall(r"(\w{1,60})\s?[:=]", text[-2000:])])
    if name in stderr:
        hint = " on standard output, only on standard error"
    raise _Unusable(
        "no_metric",
        f'it printed no {name}{hint}; print `{name}: 1.5` or {MARKER} {{"{name}": 1.5}}',
    )


def _number(said: object, name: str) -> float:
    value = said
    if isinstance(said, str):
        text = said.strip().replace("\u2212", "-")
        match = _NUMBER.match(text)
        # Reading only the start of 0,93 or 1:30 or 45/50 would be a wrong number.
        if match and not re.match(r"[,.:/_x]\d", text[match.end() :]):
            value = float(match[0])
    if not isinstance(value, int | float):
        shown = shorten(one_line(repr(said)[:200]), 60)
        raise _Unusable("not_a_number", f"{name} was {shown}, which is not a plain number")
    if not is_usable(value):
        shown = "NaN" if value != value else "infinite"
        raise _Unusable("not_a_number", f"{name} was {shown}")
    return float(value)


def _scores(items: dict[str, Any]) -> dict[str, float]:
    if not items:
        raise _Unusable("no_metric", "its items hold no case")
    return {case: _number(score, f"the score of {case!r}") for case, score in items.items()}


def _storable(value: object) -> Any:
    """Plain JSON, with a digest in place of a value too long to keep for every trial."""
    text = json.dumps(value, sort_keys=True)
    if len(text) <= _LONGEST_KEPT_VALUE:
        return json.loads(text, parse_constant=str)
    rounded = json.loads(text, parse_constant=str, parse_float=lambda x: f"{float(x):.9g}")
    return f"sha256:{digests.of_value(rounded)}"
