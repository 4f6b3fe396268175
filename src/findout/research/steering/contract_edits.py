"""Edits to a contract that is still a draft, written as `key: value`."""

import re

from pydantic import ValidationError

from findout.lab.contract import Contract
from findout.lab.judge import require_decidable
from findout.research.history import History
from findout.research.proposals import Frame, Procedure
from findout.store.errors import FindoutError
from findout.store.records import KeyProblem, Problem, describe, did_you_mean
from findout.store.text import one_line, shorten

# Not alpha or the controls: an agent can give these answers, and only a plan may loosen those.
EDITABLE = ("metric", "comparator", "target", "effect", "max_trials", "timeout_seconds")

_EDIT = re.compile(r"(\w+)\s*[:=]\s*(\S.*)")


def require_unfrozen(history: History) -> None:
    if history.is_frozen:
        raise FindoutError(
            "contract_frozen",
            "The contract is frozen: it can be edited only before the first trial.",
            "Leave q2 out and answer again, or start a new thread.",
        )


def edited_frame(history: History, text: str, *, may_revise: bool = True) -> Frame:
    """Raises ValueError, with what is wrong in words."""
    require_unfrozen(history)
    frame, procedure = history.frame, Procedure.model_validate(history.journal.all("draft")[-1])
    assert frame
    try:
        contract = Contract.model_validate(frame.contract.to_json() | _edits(text))
        require_decidable(contract, procedure.design, frame.experiments)
        if procedure.table:
            procedure.table.require_suits(contract)
    except ValidationError as error:
        raise ValueError(describe(error, Contract)) from None
    except KeyProblem as problem:
        raise ValueError(Problem(problem.location, str(problem))) from None
    if needs_redesign(history, frame.contract, contract) and not may_revise:
        raise ValueError("another metric needs another design, and max_rounds has been reached")
    return frame.model_copy(update={"contract": contract})


def needs_redesign(history: History, before: Contract, after: Contract) -> bool:
    """A model's experiment was written to report the metric that it was shown."""
    return not history.brief.plan and before.metric != after.metric


def _edits(text: str) -> dict[str, str]:
    edits = {}
    for line in filter(None, map(str.strip, re.split(r"[\n;]|,(?=\s*\w+\s*[:=])", text))):
        if not (match := _EDIT.fullmatch(line)):
            raise ValueError(f"{shorten(one_line(line), 60)!r} should read like `target: 0.6`")
        key = match[1].casefold().replace("metrickey", "metric")  # GRD's name
        if key not in EDITABLE:
            hint = did_you_mean(key, EDITABLE) or f"; these can: {', '.join(EDITABLE)}"
            raise ValueError(f"{shorten(key, 60)} cannot be edited{hint}")
        if key in edits:
            raise ValueError(f"{key} is given twice")
        edits[key] = match[2].strip("\"'")
    return edits
