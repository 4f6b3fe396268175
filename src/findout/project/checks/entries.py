"""What a person or a plan declared, as checks."""

from findout.project.checks import shell
from findout.project.checks.model import Check, Prediction
from findout.store.text import one_line, shorten
from findout.store.verification_config import CommandCheck, Tier


def command_check(entry: CommandCheck, tier: Tier) -> Check:
    if entry.run is None:
        return Check(kind="person", name=entry.person or "", tier="deferred")
    return Check(
        kind="command",
        name=entry.name or entry.run,
        run=entry.run,
        tier=entry.tier or tier,
        timeout_seconds=entry.timeout_seconds,
    )


def predicted(prediction: Prediction) -> Check:
    return Check(
        kind="contract",
        name=prediction.name or prediction.in_words(prediction.design),
        tier="proxy",
        run=prediction.run,
        contract=prediction.contract,
        compares=prediction.design == "compare",
    )


def why_it_is_no_check(entry: CommandCheck) -> str | None:
    if entry.run and shell.is_prose(entry.run):
        return f"{quoted(entry.run)} is prose"
    if entry.run and shell.cannot_fail(entry.run):
        return f"{quoted(entry.run)} cannot fail, since its last command always exits 0"
    return None


def quoted(text: str) -> str:
    return f'"{shorten(one_line(text), 80)}"'
