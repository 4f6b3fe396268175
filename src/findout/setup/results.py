"""What the settings operations give back."""

from typing import Any

from findout.setup import values
from findout.setup.keys import POLICY, Key
from findout.store.records import Record


class Setting(Record):
    """`value` is what the file says, or else the default."""

    key: str
    value: Any
    default: Any
    is_set: bool
    accepts: str
    description: str
    persons_alone: bool
    problem: str | None = None
    note: str | None = None

    @classmethod
    def of(
        cls, key: Key, value: Any, is_set: bool, problem: str | None = None, note: str | None = None
    ) -> "Setting":
        return cls(
            key=key.name,
            value=value,
            default=key.default,
            is_set=is_set,
            accepts=values.accepted(key),
            description=key.description,
            persons_alone=key.persons_alone,
            problem=problem,
            note=note,
        )


class UnknownKey(Record):
    """Without its value, which may be another tool's secret.

    One of GRD's has `why` it has no effect, and what to do `instead` if its value asks for
    something that findout does not do.
    """

    key: str
    nearest: str | None
    why: str | None = None
    instead: str | None = None

    @property
    def advice(self) -> str:
        if self.why:
            return f"GRD's, with no effect: {self.why}. {self.instead or ''}".strip()
        if self.nearest == self.key == POLICY.name:
            return "it has no effect in this file"
        if self.nearest == self.key:
            return "write it as nested objects, not with dots"
        return f"did you mean {self.nearest}?" if self.nearest else ""


class Settings(Record):
    """`problems` are those of the whole config, whatever block was asked for."""

    path: str
    settings: list[Setting]
    unknown: list[UnknownKey]
    problems: list[str]
