"""Work on its goal stays under the threshold, and work off it does not."""

import pytest

from findout.project.monitoring.drift import drift
from findout.store.workspace import Store

PROJECT = """
    # notes

    ## What This Is
    A tool that keeps notes.

    ## Constraints
    - Standard library only
    - No telemetry or advertising

    ## Out of Scope
    - Cloud sync: too costly
    """
GOAL = "Search finds a note by its words"
PLAN = "Search through an inverted index with stemmed postings."
ON_GOAL = ["Postings are kept in an inverted index", "Searches ignore case", "All tests pass"]
OFF_GOAL = ["Notes have colour themes", "Added a calendar", "Wrote an emoji picker"]


@pytest.fixture
def scored(project):
    def scored(*phases, plan=PLAN):
        """Each phase is its accomplishments, or those and its summary's front matter."""
        project.write(".planning/PROJECT.md", PROJECT)
        roadmap = ""
        for n, phase in enumerate(phases, 1):
            done, front = phase if isinstance(phase, tuple) else (phase, "plan: 01")
            roadmap += f"## Phase {n}: Search {n}\n**Goal**: {GOAL}\n\n"
            folder = f".planning/milestones/v1/phases/0{n}-x"
            project.write(f"{folder}/PLAN.md", f"<objective>{plan}</objective>")
            items = "".join(f"- {each}\n" for each in done)
            project.write(f"{folder}/SUMMARY.md", f"---\n{front}\n---\n## Accomplishments\n{items}")
        project.write(".planning/ROADMAP.md", roadmap)
        return drift(Store.open(project.folder))

    return scored


def causes(found, part):
    return [(each.phase, each.text) for each in found.causes if each.part == part]


def test_detail_that_a_plan_links_to_the_goal_is_not_drift(scored):
    found = scored(ON_GOAL)
    assert (found.weighted, found.causes, found.grd.exceeded) == (0, [], True)


def test_one_phase_off_goal_shows_until_it_is_no_longer_recent(scored, project):
    found = scored(ON_GOAL, OFF_GOAL, ON_GOAL)
    assert found.exceeded
    assert causes(found, "goal") == [("2", each) for each in OFF_GOAL]
    ran = project.cli("drift", "--check")
    assert (ran.status, OFF_GOAL[1] in ran.out) == (1, True)
    assert not scored(ON_GOAL, OFF_GOAL, ON_GOAL, ON_GOAL, ON_GOAL).exceeded
    project.configure(drift={"recent_phases": 4})
    assert drift(Store.open(project.folder)).exceeded


def test_a_plan_that_is_off_goal_excuses_nothing(scored):
    assert scored(OFF_GOAL, plan="Give notes colour themes, a calendar, an emoji picker.").exceeded


def test_what_the_project_rules_out(scored):
    done = [*ON_GOAL, "Searches sync to the cloud", "Each search sends telemetry"]
    denied = ["Search needs no cloud sync", "Removed telemetry from search"]
    found = scored((done + denied, "tech-stack: {added: [sqlite3, whoosh 2.7]}"))
    assert {text for _, text in causes(found, "constraint")} == {*done[-2:], "whoosh 2.7"}
    assert (found.constraint, found.exceeded) == (1, True)
    assert scored(ON_GOAL + denied).constraint == 0


def test_hedges_add_up_and_are_located(scored):
    found = scored([*ON_GOAL, "Search should work", "Search looks good"])
    assert found.constraint == found.grd.constraint == 0.333
    assert [each.why for each in found.causes] == [f"a hedge at SUMMARY.md:{n}" for n in (8, 9)]


def test_only_concepts_that_nothing_called_for_are_foreign(scored):
    first = "patterns-established: [plain files]\nkey-files: {created: [a.py]}"
    later = "tech_stack: {patterns: [inverted-index, event sourcing]}\nkey-files: [b.py, c.ts]"
    found = scored((ON_GOAL, first), (ON_GOAL, later))
    assert causes(found, "ontology") == [("2", "event sourcing"), ("2", "typescript")]
    assert found.ontology == 2 / 5
