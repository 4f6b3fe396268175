"""Whether a goal asks for speed, so that its metric can go without saying."""

import re

_SPEED = re.compile(
    r"\b(?:faster|fastest|quicker|speed(?:s|ing|ups?)?|accelerat\w+|latency|run-?time|slow"
    r"|(?:fast|quick|quickly)\W*$|seconds|less time|(?:the|its) (?:\w+ ){0,2}time"
    r"|(?:run|running|wall|clock|execution|build|load|start-?up|training|response) times?)\b"
)
_ANOTHER_MEASURE = re.compile(
    r"\b(?:accura\w+|loss|errors?|memory|v?ram|size|smaller|larger|costs?|cheaper|scores?|quality"
    r"|recall|precision|perplexity|reward|coverage|energy|correct\w*|crash\w*|converg\w+)\b"
)
# What follows these is a condition, and not the goal.
_CONDITION = re.compile(r"\b(?:without|while|but|keeping|even|at the same|with the same|with no)\b")


def is_about_speed(goal: str) -> bool:
    wanted = _CONDITION.split(goal.casefold())[0].strip()
    return bool(_SPEED.search(wanted)) and not _ANOTHER_MEASURE.search(wanted)
