"""Keeping a thread's approval when only the name of its interpreter differs."""

from dataclasses import replace

from findout.lab.rig import Rig
from findout.research.history import History


def as_first_shown(rig: Rig, history: History) -> Rig:
    """`python` and `python3` of one environment are one interpreter, and need one approval."""
    if rig.container or rig.scheduler:
        return rig
    for gate in (*history.journal.all("gate"), *history.journal.all("pause")):
        if name := gate.get("covers", {}).get("python"):
            shown = history.store.root / name
            if shown.parent.resolve() == rig.python.parent.resolve() and (
                shown.resolve() == rig.python.resolve()
            ):
                return replace(rig, python=shown)
    return rig
