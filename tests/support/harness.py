"""A repository with a past to learn from, and patches for it."""

from findout.project.harness.lessons import mine
from findout.store.journal import Journal
from support.workflow import MENDED, RUN_TESTS, repository

ADVICE = ".planning/overrides/prompts/design.md"
SETTINGS = ".planning/overrides/settings.json"
PROBLEM = "the script prints no metric"


def past_run(project, name, *problems, role="design"):
    """A run in which `role` was asked, and had an answer rejected for each of `problems`."""
    journal = Journal.create(project.folder / f".planning/runs/{name}/journal.jsonl", {})
    for problem in problems:
        journal.note("rejected_answer", {"role": role, "problem": problem})
    journal.note("answer", {"role": role})
    return journal


def with_a_gotcha(project, **harness):
    repo = repository(project, **{"words.py": MENDED})
    configure(repo, **harness)
    for name in ("first", "second"):
        past_run(repo, name, PROBLEM)
    return repo


def configure(repo, commands=(RUN_TESTS,), **harness):
    harness = {"min_evidence": 1, "min_interval_hours": 0, **harness}
    repo.configure(harness=harness, verification={"commands": commands})


def patch(repo, content="Print the metric last.", path=ADVICE, confidence=0.9, **more):
    cited = [each.id for each in mine(repo.store).lessons]
    entry = {"path": path, "kind": "markdown", "op": "modify", "content": content}
    entry |= {"evidence_refs": cited, **more}
    return {"summary": "Ask for the metric", "confidence": confidence, "entries": [entry]}


def round_of(repo, proposed, *, auto=False, full_eval=False):
    """The record of a round in which a scripted model proposes that."""
    run = repo.run(
        "harness-round", repo.agent({"harness": [proposed]}), auto=auto, full_eval=full_eval
    )
    assert run.error is None
    return run.outcome["round"]
