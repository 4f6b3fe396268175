"""GRD's settings that have no effect in findout: why, and what does their job."""

from dataclasses import dataclass
from typing import Any

from findout.store.errors import FindoutError

OWN_BLOCK = ("git",)  # findout has no such block, and yet names the keys in it one by one


@dataclass(frozen=True)
class Unused:
    """`harmless` are the values that ask for what findout does anyway."""

    why: str
    instead: str
    harmless: tuple[Any, ...] = ()


_MODELS = Unused(
    "findout never picks a model for you",
    "Name models, as in `findout settings set scheduler.models.claude.default opus`.",
    ("balanced",),
)
_DEPTH = Unused(
    "findout has no presets for how much work is done",
    "Give a run --budget, or set execution_retries, max_phase_iterations or refinement_loop.",
    ("balanced",),
)
_BRANCHES = Unused(
    "work is done in worktrees, and merges into the checked-out branch once its checks pass",
    "To keep it off that branch, switch to another first, or set base_branch.",
    ("none",),
)
_PHASE_GATE = Unused(
    "a phase stops for its planner's questions and for the approval of its checks, and no more",
    "To look between steps, run plan-phase, execute-phase and verify-phase one at a time.",
    (False,),
)
_MERGING = Unused(
    "findout merges an agent's work itself, once its checks pass",
    "For a last look, give the plan `autonomous: false`.",
    ("auto",),
)

_UNUSED = {
    **dict.fromkeys(("model_profile", "profile"), _MODELS),
    **dict.fromkeys(("token_profile", "effort", "ceremony"), _DEPTH),
    **{
        f"{block}{key}": _BRANCHES
        for block in ("", "git.")
        for key in ("branching_strategy", "phase_branch_template", "milestone_branch_template")
    },
    "git.base_branch": Unused("findout reads it only at the top level", "Set base_branch."),
    "yolo": Unused(
        "no one switch both answers questions and turns the gates off",
        "Set autonomous_mode for the questions, and give --no-gates for the gates.",
        (False,),
    ),
    "workflow.plan_check": Unused(
        "code checks every plan, and that cannot be turned off",
        "To plan with no model, write the plans yourself and run plan-phase.",
        (True,),
    ),
    "workflow.verifier": Unused(
        "a phase is done only when its checks have run, and that cannot be turned off",
        "To close a phase that failed them, run `findout iterate N --accept`.",
        (True,),
    ),
    "code_review.timing": Unused(
        "a phase is reviewed once, after its last wave",
        "Run `findout review N` whenever you want another.",
        ("per_phase",),
    ),
    "research_gates.verification_design": _PHASE_GATE,
    "overstory.merge_strategy": _MERGING,
    "overstory.install_prompt": Unused(
        "findout never offers to install Overstory", "Install it yourself.", (False,)
    ),
    "overstory.overlay_template": Unused(
        "findout writes each task's instructions itself",
        "Put standing advice in the genome, with `findout genome add`.",
        (None,),
    ),
}

VARIABLES = {
    "GRD_EXPERIMENT_TIMEOUT_MS": Unused(
        "a trial's time limit is part of its contract, and 600 s by default",
        "Set timeout_seconds in the plan's contract, or give a change search --timeout.",
        ("600000",),
    )
}


def unused(key: str) -> Unused | None:
    return _UNUSED.get(key)


def refuse_if_unused(key: str) -> None:
    if found := unused(key):
        said = f"{key} is GRD's, and would have no effect: {found.why}."
        raise FindoutError("unknown_key", said, found.instead)
