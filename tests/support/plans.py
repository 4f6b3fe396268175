"""What a scripted planner answers, for the repository of `support.workflow`."""

from support.workflow import RUN_TESTS


def draft(**changes):
    return {
        "title": "Split on any white space",
        "objective": "Count words whatever stands between them.",
        "hypothesis": "A bare split counts words between any spaces",
        "predicted_outcome": "The test of many spaces passes",
        "files_modified": ["words.py"],
        "tasks": [{"name": "Split", "action": "Call split with no argument."}],
        "verification_commands": [RUN_TESTS],
    } | changes


def only_the_planner(repo, **keys):
    """No research and no questions, so that `plan_phase` is the one role asked."""
    repo.configure(
        workflow={"research": False}, research_gates={"plan_clarification": False}, **keys
    )
