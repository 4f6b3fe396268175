"""A table's claim and result in words, written by code from what was really computed."""

from collections.abc import Mapping
from typing import Any

from findout.lab.contract import Contract
from findout.lab.table.reader import listed
from findout.lab.table.spec import TableSpec
from findout.lab.verdict import Outcome, Verdict, figure
from findout.store.text import count

_STRATA_SHOWN = 20


def arm_names(spec: TableSpec) -> tuple[str, str]:
    if spec.group is not None:
        return f"{spec.group} = {spec.treatment}", f"{spec.group} = {spec.control}"
    return spec.outcome, spec.minus or spec.predictor or ""


def _measure(spec: TableSpec, column: str, yes_no: bool) -> str:
    if not yes_no:
        return f"mean {column}"
    return f"rate of {column}" + (f" = {spec.success}" if spec.success is not None else "")


def _conditions(spec: TableSpec) -> str:
    parts = [f"where {column} = {value}" for column, value in spec.where.items()]
    parts += [f"within each {spec.strata}"] if spec.strata is not None else []
    parts += [f"paired by {spec.pair}"] if spec.pair is not None else []
    parts += ["row by row"] if spec.minus is not None else []
    parts += [f"counting each row {spec.weight} times"] if spec.weight is not None else []
    return "".join(f", {part}" for part in parts)


def claim(spec: TableSpec, contract: Contract, yes_no: bool) -> str:
    first, second = arm_names(spec)
    measure = _measure(spec, spec.outcome, yes_no)
    operation = "divided by" if contract.effect == "ratio" else "minus"
    if spec.predictor is not None:
        subject = f"The change in the {measure} for each unit of {second}"
    elif spec.minus is not None:
        subject = f"The {measure} {operation} the {_measure(spec, second, yes_no)}"
    else:
        subject = f"The {measure} for {first} {operation} that for {second}"
    conditions = _conditions(spec)
    return f"{subject}{conditions}{',' * bool(conditions)} is {contract.goal}."


def result(
    spec: TableSpec, contract: Contract, yes_no: bool, verdict: Verdict, outcome: Outcome
) -> str:
    assert verdict.interval is not None
    assert verdict.estimate is not None
    first, second = arm_names(spec)
    no_change = contract.no_change
    low, high = verdict.interval
    direction = (
        "a higher" if low > no_change else "a lower" if high < no_change else "no clear change in"
    )
    link = "gives" if spec.randomized else "is associated with"
    measure = _measure(spec, spec.outcome, yes_no)
    if spec.predictor is not None:
        sentence, effect = f"More {second} {link} {direction} {measure}", "slope"
    elif spec.minus is not None:
        sentence, effect = (
            f"Compared with {second}, {first} {link} {direction} value",
            contract.effect,
        )
    else:
        sentence, effect = (
            f"Compared with {second}, {first} {link} {direction} {measure}",
            contract.effect,
        )
    negation = "" if outcome == "supported" else "not "
    return f"{sentence}: the {effect}, {figure(verdict.estimate)}, is {negation}{contract.goal}."


def strata_left_out(spec: TableSpec, names: list[str]) -> str:
    return f"Not compared, because only one group is in them: {spec.strata} = {listed(names)}."


def account_lines(details: Mapping[str, Any]) -> list[str]:
    """The claim, groups, strata and rows left out, from a verdict's details."""
    lines = [f"Claim: {details['claim']}", f"Groups: {_groups(details['groups'])}"]
    strata = details.get("strata", [])
    for stratum in strata[:_STRATA_SHOWN]:
        measured = _with_interval(stratum["estimate"], stratum["interval"])
        lines.append(f"Within {stratum['name']}: {measured}; {_groups(stratum['groups'])}")
    if len(strata) > _STRATA_SHOWN:
        lines.append(f"(The first {_STRATA_SHOWN} strata are shown; --json has more.)")
    if details.get("ignoring_strata") is not None:
        lines.append(f"Ignoring the strata: {figure(details['ignoring_strata'])}")
    left_out = "; ".join(map(_left_out, details["left_out"])) or "none"
    return [
        *lines,
        f"Rows: {details['rows_used']:,} used. Left out: {left_out}.",
        *details["notes"],
    ]


def _with_interval(estimate: float | None, interval: list[float] | None) -> str:
    if estimate is None:
        return "too few rows"
    return figure(estimate) + (
        f" [{figure(interval[0])}, {figure(interval[1])}]" if interval else ""
    )


def _groups(groups: list[dict[str, Any]]) -> str:
    return ", ".join(
        f"{group['name']} (n = {group['n']:,}"
        + (f", mean {figure(group['mean'])})" if "mean" in group else ")")
        for group in groups
    )


def _left_out(entry: Mapping[str, Any]) -> str:
    lines = entry["first_lines"][:3]
    more = ", ..." if entry["rows"] > len(lines) else ""
    where = f"line{'s' * (entry['rows'] > 1)} {', '.join(map(str, lines))}{more}"
    return f"{count(entry['rows'], 'row')}, {entry['reason']} ({where})"
