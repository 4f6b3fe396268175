"""A plan's checks, and the person's standing ones."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from findout.lab.contract import BUILT_IN_METRICS, Contract
from findout.lab.judge import require_decidable
from findout.memory.repeats import require_no_dead_end
from findout.project.checks import must_haves, shell
from findout.project.checks.entries import command_check, predicted, quoted, why_it_is_no_check
from findout.project.checks.model import Check, Checks, Prediction
from findout.project.checks.targets import measured_targets
from findout.project.files.done import Ledger
from findout.project.files.layout import Layout
from findout.project.files.plan import Plan, parse_plan, plan_text, read_plan, require_executable
from findout.project.files.tasks import Task
from findout.store.errors import FindoutError
from findout.store.records import KeyProblem, Record, describe
from findout.store.verification_config import (
    CommandCheck,
    CommandChecks,
    Guard,
    Guards,
    Names,
    Tier,
)
from findout.store.workspace import Store


class _Declared(Record):
    verification_commands: CommandChecks = ()
    measures: Guards = ()
    contract: Prediction | None = None
    may_change: Names = ()


def checks_from(
    store: Store, subject: str, fields: Mapping[str, Any], verifies: Iterable[str] = ()
) -> Checks:
    """For work with no plan's file. `fields` would be its front matter."""
    tasks = [Task(name="Task", verify=verify) for verify in verifies]
    return gather(store, parse_plan(plan_text(fields, "", tasks), Path(subject), subject))


def gather(store: Store, plan: Plan) -> Checks:
    subject, verifies = plan.id, [task.verify for task in plan.tasks]
    tier: Tier = "proxy" if plan.verification_level in ("proxy", "full", "2") else "sanity"
    try:
        declared = _Declared.model_validate(plan.fields)
        guards = list(_guards(declared.measures))
        files = list(must_haves.declared(plan))
    except (ValidationError, KeyProblem) as error:
        raise FindoutError(
            "bad_plan",
            f"The checks of plan {subject} cannot be read: {_in_words(error)}.",
            "Correct that in its front matter.",
        ) from None
    entries, ignored = list(declared.verification_commands), []
    for verify in filter(str.strip, verifies):
        found = shell.commands_in(verify)
        entries += [CommandCheck.model_construct(run=line) for line in found]
        ignored += [] if found else [f"{quoted(verify)} is prose"]
    commands = []
    for entry in entries:
        if why := why_it_is_no_check(entry):
            ignored.append(why)
        else:
            commands.append(command_check(entry, tier))
    contracts = [predicted(declared.contract)] if declared.contract else []
    own = Checks(
        subject=subject,
        all=tuple(dict.fromkeys([*files, *commands, *contracts, *guards])),
        files_modified=plan.files_modified,
        may_change=declared.may_change,
        ignored=tuple(ignored),
    )
    return own.keeping(standing(store))


def require_sound(store: Store, plan: Plan) -> Checks:
    require_executable(plan)
    require_runnable(checks := gather(store, plan))
    require_no_dead_end(store, plan.id, plan.text)
    return checks


def standing(store: Store) -> Checks:
    settings = store.config().verification
    try:
        for entry in settings.commands:
            if why := why_it_is_no_check(entry):
                raise KeyProblem(why, "commands")
        commands = [command_check(entry, "sanity") for entry in settings.commands]
        found = [*commands, *_guards(settings.measures)]
    except KeyProblem as problem:
        raise FindoutError(
            "bad_config",
            f"{store.planning / 'config.json'}: verification.{_in_words(problem)}.",
            "Correct or remove that entry.",
        ) from None
    found += [each.as_guard() for each in measured_targets(Layout.of(store))]
    marked = (check.model_copy(update={"standing": True}) for check in found)
    return Checks(subject="standing", all=tuple(dict.fromkeys(marked))).keeping()


def gains(store: Store) -> Checks:
    """What the contracts of all done plans measure, as guards on later work."""
    layout = Layout.of(store)
    ledger = Ledger.of(layout)
    guards = (
        check.as_guard().model_copy(update={"standing": True, "origin": name})
        for folder in layout.folders.values()
        for name, path in folder.plans.items()
        if ledger.plan_state(folder, name) == "done"
        and (plan := read_plan(path, name)).fields.get("contract")
        for check in gather(store, plan).now
        if check.kind == "contract" and not check.standing
    )
    return Checks(subject="gains", all=tuple(guards))


def why_not_runnable(checks: Checks) -> str | None:
    """That files exist says too little: something must run."""
    if any(each.kind in ("command", "contract") and not each.standing for each in checks.now):
        return None
    deferred = ["its other checks are deferred"] if checks.deferred else []
    reasons = "; ".join([*checks.ignored[:5], *deferred])
    return "it has no check that can be run now" + (f" ({reasons})" if reasons else "")


def require_runnable(checks: Checks) -> None:
    if why := why_not_runnable(checks):
        raise FindoutError(
            "no_checks",
            f"Plan {checks.subject} is refused: {why}.",
            "Give a command that fails until the work is done: in a plan under "
            "verification_commands, and to `quick` as its check.",
        )


def guard_on(check: Check) -> Check:
    """That what a contract measures gets no worse, at the usual tolerance."""
    if check.kind == "guard" or check.contract is None:
        return check
    terms = check.contract.model_dump(include=set(Guard.model_fields) - {"effect", "max_trials"})
    better = "higher" if check.contract.wants_high else "lower"
    return next(_guards([Guard.model_validate(terms | {"run": check.run, "better": better})]))


def _guards(guards: Iterable[Guard]) -> Iterator[Check]:
    for guard in guards:
        if guard.better is None and guard.metric not in BUILT_IN_METRICS:
            raise KeyProblem(f'{guard.metric} needs better: "lower" or "higher"', "measures")
        higher = guard.better == "higher"
        margin = -guard.tolerance if higher else guard.tolerance
        terms = guard.model_dump(exclude={"run", "better", "tolerance", "name"}) | {
            "comparator": ">=" if higher else "<=",
            "target": (guard.effect == "ratio") + margin,
        }
        try:
            contract = Contract.model_validate(terms)
            require_decidable(contract, "compare", 1)
        except (ValidationError, KeyProblem) as error:
            raise KeyProblem(_in_words(error), "measures") from None
        name = guard.name or f"{guard.metric} of {guard.run}"
        yield Check(
            kind="guard", name=name, tier="proxy", run=guard.run, contract=contract, compares=True
        )


def _in_words(error: ValidationError | KeyProblem) -> str:
    if isinstance(error, ValidationError):
        return describe(error, _Declared)
    return f"{'.'.join(map(str, error.location))}: {error}"
