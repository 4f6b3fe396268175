"""The product's targets: those in PRODUCT-QUALITY.md's front matter, else PROJECT.md's prose."""

from typing import Any

from pydantic import ValidationError

from findout.project.checks.entries import command_check, predicted, why_it_is_no_check
from findout.project.checks.model import Check, Checks, Prediction
from findout.project.files.charter import read_project, stored_targets, targets_path
from findout.project.files.layout import Layout
from findout.store.errors import FindoutError
from findout.store.records import describe
from findout.store.verification_config import CommandCheck


def read_targets(layout: Layout) -> Checks:
    if not (given := stored_targets(layout.store)):
        prose = read_project(layout).targets if layout.project.exists() else ()
        given = [{"person": text} for text in prose if not text.lower().startswith("none")]
    return Checks(subject="targets", all=tuple(_checks(layout, given)))


def measured_targets(layout: Layout) -> list[Check]:
    return [check for check in _checks(layout, stored_targets(layout.store)) if check.contract]


def _checks(layout: Layout, given: list[Any]) -> list[Check]:
    found, path = [], targets_path(layout.store)
    for number, entry in enumerate(given, 1):
        try:
            found.append(_target(entry))
        except ValueError as error:
            raise FindoutError(
                "bad_target",
                f"{path}: target {number}: {error}.",
                "A target is {name, run}, with metric, comparator and target if it is measured, "
                "or {person: TEXT}.",
            ) from None
    return found


def _target(entry: object) -> Check:
    is_measured = isinstance(entry, dict) and {"metric", "comparator", "target"} & entry.keys()
    try:
        if is_measured:
            prediction = Prediction.model_validate(entry)
            if prediction.design == "compare":
                raise ValueError("it has an effect, but a product has no baseline")
            return predicted(prediction)
        command = CommandCheck.model_validate(entry)
    except ValidationError as error:
        raise ValueError(describe(error, Prediction if is_measured else CommandCheck)) from None
    if why := why_it_is_no_check(command):
        raise ValueError(why)
    return command_check(command.model_copy(update={"tier": None}), "proxy")
