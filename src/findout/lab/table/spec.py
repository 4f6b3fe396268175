"""Which columns of a table to compare, and how."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from findout.lab.contract import Contract
from findout.store.records import Authored, KeyProblem


def _as_text(value: object) -> object:
    """A plan may write `treatment = 2`, `success = true` or a bare date."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if value is None or isinstance(value, dict | list) else str(value)


Text = Annotated[str, BeforeValidator(_as_text)]

_SHAPES = ("group", "minus", "predictor")
_CLASHES = (
    *((shape, key) for shape in ("minus", "predictor") for key in ("treatment", "control", "pair")),
    ("minus", "strata"),
    ("pair", "strata"),
    ("pair", "weight"),
)


class TableSpec(Authored):
    outcome: Text = Field(description="The column that is measured.")
    success: Text | None = Field(default=None, description="The outcome's value that means yes.")
    group: Text | None = Field(default=None, description="The column that says which group.")
    treatment: Text | None = Field(default=None, description="A value of the group column.")
    control: Text | None = Field(default=None, description="The value to compare it with.")
    minus: Text | None = Field(default=None, description="A column to compare with, row by row.")
    predictor: Text | None = Field(default=None, description="A column to take the slope on.")
    pair: Text | None = Field(default=None, description="A column of pair ids.")
    strata: Text | None = Field(default=None, description="Compare within this column's values.")
    weight: Text | None = Field(default=None, description="A column of whole counts.")
    where: dict[str, Text] = Field(default={}, description="Keep rows with these values.")
    sheet: Text | None = None
    header_row: int | None = Field(default=None, ge=1)
    decimal: Literal[".", ","] | None = None
    randomized: StrictBool = False
    # Left out when false, so that the digests of older threads stand.
    numeric: StrictBool = Field(default=False, exclude_if=lambda said: not said)

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        shapes = [key for key in _SHAPES if getattr(self, key) is not None]
        if len(shapes) != 1:
            raise KeyProblem("needs exactly one of group, minus and predictor", *shapes[1:2])
        for first, second in _CLASHES:
            if getattr(self, first) is not None and getattr(self, second) is not None:
                raise KeyProblem(f"cannot be used with {first}", second)
        if self.numeric and self.success is not None:
            raise KeyProblem("cannot be used with success", "numeric")
        for key in ("treatment", "control"):
            if self.group is not None and getattr(self, key) is None:
                raise KeyProblem(f"is missing: name a value of the column {self.group!r}", key)
        return self

    @property
    def columns(self) -> dict[str, str]:
        """Each role that is in use, with its column's name."""
        roles = ("outcome", *_SHAPES, "pair", "strata", "weight")
        return {role: getattr(self, role) for role in roles if getattr(self, role) is not None}

    def require_suits(self, contract: Contract) -> None:
        if self.predictor is not None and contract.effect == "ratio":
            raise KeyProblem('gives a slope, which does not suit effect = "ratio"', "predictor")
