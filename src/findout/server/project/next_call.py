"""The next command, as the tool that a client would call for it."""

import shlex

_OF_A_PHASE = {
    "research-phase": "research_phase",
    "plan-phase": "plan_phase",
    "execute-phase": "execute_phase",
    "review": "review_phase",
    "eval": "eval_phase",
    "verify-phase": "verify_phase",
    "iterate": "iterate",
}
_ALONE = ("init", "product-plan", "roadmap", "integrate", "verify-product", "progress")


def as_call(command: str | None) -> str | None:
    """What has no tool, such as a step that only a person may take, stays a command."""
    if not command or not command.startswith("findout "):
        return command
    words = shlex.split(command)[1:]
    match words[:-2] if words[-2:-1] == ["-C"] else words:
        case [step] if step in _ALONE:
            return f"Call {step.replace('-', '_')}."
        case [step, phase] if step in _OF_A_PHASE:
            return f'Call {_OF_A_PHASE[step]} with phase="{phase}".'
        case ["progress", "health"]:
            return 'Call progress with view="health".'
        case ["run", "status", run]:
            return f'Call run_status with id="{run}".'
    return command
