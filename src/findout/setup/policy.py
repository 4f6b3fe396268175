"""`evidence_policy`, the one setting that is kept with the decision project."""

from typing import Any, get_args

from findout.evidence.policy import Policy, policy_of, read_settings
from findout.setup.keys import POLICY
from findout.setup.results import Setting
from findout.setup.values import accepted
from findout.store.errors import FindoutError
from findout.store.workspace import Store


def read(store: Store) -> Setting:
    stored: dict[str, Any] = {}
    try:
        stored = read_settings(store.root) or {}
        return Setting.of(POLICY, policy_of(store.root), POLICY.name in stored)
    except FindoutError as error:
        problem = error.message.removesuffix(".")
        return Setting.of(POLICY, stored.get(POLICY.name), POLICY.name in stored, problem)


def change(store: Store, value: Any, *, dry_run: bool) -> Setting:
    from findout.decision.project import set_policy

    if value not in get_args(Policy):
        raise FindoutError(
            "bad_value",
            f"{POLICY.name} should be {accepted(POLICY)}. Nothing was changed.",
            "Give one of the two.",
        )
    if read_settings(store.root) is None:
        if value == policy_of(store.root):
            return read(store)
        raise FindoutError(
            "no_project",
            f"{POLICY.name} is kept with a decision project, and {store.root} has none.",
            "Start one with `findout decision init`.",
        )
    if not dry_run:
        set_policy(store.root, value)
    return Setting.of(POLICY, value, is_set=True)
