"""Steps: the functions that a run can be of, and how one is found again by its name."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal, TypeVar

from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.records import Record

# What a step needs of a back end. With `optional` it has a form that asks no model.
Needs = Literal["nothing", "optional", "answers", "edits"]

# A journal names a step and never a module, so that it cannot choose what gets imported.
_HOMES = (
    "execution.steps",
    "verification.steps",
    "planning.steps",
    "harness.steps",
    "refinement",
    "autopilot",
)


class Outcome(Record):
    """How a step ended. A subclass's fields join the run's JSON. `next` is a command."""

    ok: bool = True
    next: str | None = None

    @abstractmethod
    def lines(self) -> list[str]: ...


Function = TypeVar("Function", bound=Callable[..., Outcome])


@dataclass(frozen=True)
class Step:
    name: str
    function: Callable[..., Outcome]
    needs: Needs
    refuse: Callable[..., object] | None
    backend: Callable[[Config], str | None]


_known: dict[str, Step] = {}


def step(
    name: str,
    *,
    needs: Needs,
    refuse: Callable[..., object] | None = None,
    backend: Callable[[Config], str | None] = lambda _: None,
) -> Callable[[Function], Function]:
    """For `function(run, **arguments)`. `refuse(store, **arguments)` may raise before it starts.

    `backend` gives one that the config sets for this step alone.
    """

    def register(function: Function) -> Function:
        _known[name] = Step(name, function, needs, refuse, backend)
        return function

    return register


def find_step(name: str) -> Step:
    for home in _HOMES:
        if name not in _known:
            import_module(f"findout.project.{home}")
    if name not in _known:
        raise FindoutError(
            "no_such_step", f"This findout has no step {name!r}.", "Upgrade findout."
        )
    return _known[name]
