"""What a model is told of how its thread was steered."""

from findout.research.history import History
from findout.research.steering.checkpoint import ADJUST, AS_READ

_MOST_ADVICE = 6


def clarifications(history: History) -> list[str]:
    return [
        " ".join(filter(None, (question.ask, choice.label, choice.text)))
        if question.recommended != AS_READ
        else choice.text
        for resolution in history.resolutions
        if resolution.checkpoint.point == "seed"
        for question, choice in resolution.answered
        if question.recommended != AS_READ or choice.text
    ]


def advice(history: History) -> list[str]:
    """Text that came with an option. Text in place of one was a hypothesis or a contract's edit."""
    return [
        f"At iteration {each.checkpoint.iteration} ({choice.label}): {choice.text}"
        for each in history.resolutions
        if each.checkpoint.point != "seed"
        and (choice := each.choices[0]).label not in (None, ADJUST)
        and choice.text
    ][-_MOST_ADVICE:]


def is_pivoting(history: History) -> bool:
    """Between a re-survey and the next verdict."""
    return history.journal.find("resurvey", len(history.judged)) is not None
