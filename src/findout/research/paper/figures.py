"""A paper's charts."""

import io
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from findout.lab.contract import Contract
from findout.lab.experiment import recorded_trials
from findout.lab.trials import Trial
from findout.lab.verdict import Verdict
from findout.research.change.progress import empty_turns
from findout.research.history import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Told apart by shape too, and by people who see no red or green.
_STYLES = {
    "supported": ("#0072b2", "o"),
    "refuted": ("#d55e00", "X"),
    "inconclusive": ("#666666", "s"),
}
# The font lacks most scripts, and reads what is between two dollar signs as a formula.
_PLAIN_NAME = re.compile(r"[\w ./%@-]{1,32}", re.ASCII)
_PALE = "#b5b5b5"


@dataclass(frozen=True)
class Chart:
    file: str
    caption: str
    png: bytes


def charts(history: History, *, drawn: bool = True) -> list[Chart]:
    """If not `drawn`, they have only their files' names and captions."""
    if history.frame is None:
        return []
    contract, goal = history.frame.contract, history.frame.contract.in_words(history.design)
    empty = empty_turns(history)
    # GRD may have judged an iteration by another metric, which has no place on this axis.
    rows = [
        (each.number, verdict, recorded_trials(history.journal, each.number))
        for each, verdict in history.judged
        if verdict.details.get("goal", goal) == goal and each.number not in empty
    ]
    found = []
    if any(verdict.estimate is not None for _, verdict, _ in rows):
        caption = (
            "Each iteration's estimate, with its interval and its trials where it has them. "
            f"The goal, {goal}, holds on the shaded side."
        )
        png = _estimates(rows, contract) if drawn else b""
        found.append(Chart("figures/estimates.png", caption, png))
    with_trials = [row for row in rows if row[1].estimate is not None and _series(row[2])]
    if with_trials:
        supported = [row for row in with_trials if row[1].verdict == "supported"]
        number, _, trials = (supported or with_trials)[-1]
        caption = f"{contract.metric} in each trial of h{number}, in the order of their seeds."
        png = _trials(trials, contract.metric) if drawn else b""
        found.append(Chart("figures/trials.png", caption, png))
    return found


def _estimates(rows: list[tuple[int, Verdict, list[Trial]]], contract: Contract) -> bytes:
    axes = _axes(height=1.1 + min(0.42 * len(rows), 0.16 * len(rows) + 4))
    for at, (_, verdict, trials) in enumerate(rows):
        colour, marker = _STYLES[verdict.verdict]
        if verdict.estimate is None:  # a control may have voided its trials
            continue
        values = [trial.value for trial in trials if trial.value is not None]
        axes.plot(values, [at + 0.24] * len(values), "|", color="#888888", markersize=5)
        if verdict.interval:
            axes.plot(verdict.interval, (at, at), color=colour, linewidth=2)
        axes.plot(verdict.estimate, at, marker, color=colour, markersize=7)
    axes.axvline(contract.target, color="black", linestyle="--", linewidth=1)
    axes.margins(x=0.08)
    low, high = axes.get_xlim()
    axes.axvspan(contract.target, high if contract.wants_high else low, color="#e6f1f8", zorder=0)
    axes.set(xlim=(low, high), ylim=(len(rows) - 0.4, -0.6))
    names = [
        f"h{number} {verdict.verdict}" + (" (no estimate)" if verdict.estimate is None else "")
        for number, verdict, _ in rows
    ]
    axes.set_yticks(range(len(rows)), names)
    axes.set_xlabel(f"judged value (goal: {contract.goal})")
    return _png(axes)


def _series(trials: list[Trial]) -> dict[str, dict[int, float]]:
    found: dict[str, dict[int, float]] = {}
    for number, trial in enumerate(trials, 1):
        for arm, run in trial.runs.items():
            if run.value is not None and not trial.failure:
                found.setdefault(arm, {})[number] = run.value
    return found


def _trials(trials: list[Trial], metric: str) -> bytes:
    from matplotlib.ticker import MaxNLocator

    axes = _axes(height=3)
    for arm, values in sorted(_series(trials).items()):
        colour, marker = ("#666666", "s") if arm == "baseline" else ("#0072b2", "o")
        axes.plot(list(values), list(values.values()), marker, color=colour, label=arm)
    failed = [number for number, trial in enumerate(trials, 1) if trial.failure]
    for number in failed:
        label = "failed" if number == failed[0] else None
        axes.axvline(number, color=_PALE, linestyle=":", label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="trial", ylabel=metric if _PLAIN_NAME.fullmatch(metric) else "measured value")
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    return _png(axes)


def _axes(height: float) -> "Axes":
    from matplotlib.figure import Figure  # not pyplot, which keeps state and looks for a display

    axes = Figure(figsize=(7, height), dpi=130, layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _png(axes: "Axes") -> bytes:
    picture, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(picture, format="png")
    return picture.getvalue()
