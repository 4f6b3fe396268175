"""What a workflow would start from, for an agent that follows prompts of its own."""

from findout.project.files.layout import Layout
from findout.project.planning.codebase import Codebase
from findout.project.planning.known import Subject
from findout.store import git
from findout.store.authored import one_of
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import slug
from findout.store.workspace import Store
from findout.survey.run import landscape

_OF_A_PHASE = (
    "plan-phase",
    "execute-phase",
    "code-review",
    "eval-report",
    "iterate",
    "verify-work",
)
WORKFLOWS = (
    *("new-project", "survey", "feasibility", "product-plan", "quick", "progress", "resume"),
    *_OF_A_PHASE,
)


def workflow_context(store: Store, workflow: str, argument: str = "") -> Data:
    """It writes nothing but a cache. `argument` is a phase's number, or a topic."""
    workflow = one_of(workflow, WORKFLOWS, "workflow")
    layout, config = Layout.of(store), store.config()
    names = ("project", "requirements", "roadmap", "state", "genome")
    paths = {name: getattr(layout, name) for name in names} | {
        "landscape": landscape.path_in(store)
    }
    found: Data = {
        "workflow": workflow,
        "milestone_version": layout.milestone,
        "has_git": git.top_level(store.root) is not None,
        "planning_exists": store.planning.is_dir(),
        **{f"{name}_exists": path.exists() for name, path in paths.items()},
        **{f"{name}_path": store.portable(path) for name, path in paths.items()},
        "research_dir": store.portable(layout.research),
        "research_enabled": config.workflow.research,
        "commit_docs": config.commit_docs,
        "parallelization": config.parallelization,
        "autonomous_mode": config.autonomous_mode,
    }
    if workflow == "new-project":
        codebase = Codebase(store.root)
        has_code, tests = bool(codebase.languages), codebase.test_commands
        return found | {"has_existing_code": has_code, "test_commands": tests}
    if workflow in _OF_A_PHASE:
        return found | _of_phase(store, workflow, argument)
    return found | ({"description": argument, "slug": slug(argument)[:40]} if argument else {})


def _of_phase(store: Store, workflow: str, number: str) -> Data:
    if not number:
        raise FindoutError("usage", f"{workflow} is about one phase.", "Give its number too.")
    subject = Subject.of(store, number)
    folder = subject.folder
    kinds = ("RESEARCH", "CONTEXT", "EVAL", "VERIFICATION")
    return {
        "phase_found": True,
        "phase_number": subject.phase.number,
        "phase_name": subject.phase.name,
        "phase_goal": subject.phase.goal,
        "phase_dir": store.portable(folder.path),
        **{f"has_{kind.lower()}": folder.has(kind) for kind in kinds},
        "has_plans": bool(folder.plans),
        "plan_count": len(folder.plans),
        "plans": [path.name for path in folder.plans.values()],
        "incomplete_plans": [folder.plans[name].name for name in subject.unfinished()],
    }
