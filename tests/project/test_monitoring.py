"""Progress, the phase boundary and the genome, from files and journals."""

import json
from itertools import count

import pytest

from findout.memory.dead_ends import read_entries
from findout.project.files import done, reports
from findout.project.files.deferred import deferred_checks
from findout.project.files.layout import Layout
from findout.project.files.state import read_state
from findout.project.monitoring import details, genome
from findout.project.monitoring.boundary import close_phase
from findout.project.monitoring.progress import progress
from findout.project.monitoring.reflections import promote_from_phase
from findout.project.runs import history
from findout.server import app
from findout.store import journal
from findout.store.errors import FindoutError
from support.deciding import calling
from support.workflow import MENDED, PHASES, RUN_TESTS, edit, repository

FALSIFIED = reports.Reflection(
    "A regex counts faster", "Under 0.7 of the time", "1.4 times", "falsified", ("11 trials",)
)


@pytest.fixture
def repo(project, monkeypatch):
    ticks = count()
    monkeypatch.setattr(journal, "now", lambda: f"2026-01-01T00:00:00.{next(ticks):03}Z")
    return repository(project)


def checked(repo, kind, subject="", ok=True):
    """As a finished run would leave it. Gives its journal."""
    layout = Layout.of(repo.store)
    if kind == "plan":
        digest = done.plan_digests(layout.folders[str(int(subject[:2]))])[subject]
    elif kind == "deferred":
        known = deferred_checks(layout, done.Ledger.of(layout))
        digest = next(each.digest for each in known if each.id == subject)
    else:
        digest = (
            done.phase_digest(layout.folders[subject]) if subject else done.product_digest(layout)
        )
    with history.created(repo.store, "step", {}, history.Settings()) as run_id:
        run = history.read(repo.store, run_id)
    commit = repo.git("rev-parse", "HEAD")
    done.record(run.journal, done.Checked(kind, layout.milestone, subject, digest, commit, ok))
    run.journal.note("end", {"status": "done"})
    return run.journal.path


def next_step(repo):
    return (progress(repo.store).next or "").removeprefix("findout ").partition(" -C ")[0]


def states(repo):
    return [each.state for each in progress(repo.store).phases]


def one_verified_phase(repo, *names):
    repo.roadmap("Counting", *names)
    path = repo.phase_plan("01-01", RUN_TESTS)
    checked(repo, "plan", "01-01")
    return path, checked(repo, "phase", "1")


def reflect(repo, *reflections):
    path = repo.folder / PHASES / "01-phase/01-VERIFICATION.md"
    reports.write_report(path, {}, "V", {"Reflection": reports.reflection_text(reflections)})


def test_the_next_command_through_the_life_cycle(repo):
    later = {"run": "python soak.py", "tier": "deferred"}
    steps = (
        (lambda: None, "init"),
        (lambda: repo.write(".planning/PROJECT.md", "# Words"), "product-plan"),
        (lambda: repo.write(".planning/PRODUCT-QUALITY.md", "# Targets"), "roadmap"),
        (lambda: repo.roadmap("Counting", "Speed"), "plan-phase 1"),
        (lambda: repo.phase_plan("01-01", RUN_TESTS, later), "execute-phase 1"),
        (lambda: checked(repo, "plan", "01-01", ok=False), "iterate 1"),
        (lambda: checked(repo, "phase", "1", ok=False), "iterate 1"),
        (lambda: checked(repo, "plan", "01-01"), "review 1"),
        (lambda: checked(repo, "review", "1", ok=False), "iterate 1"),
        (lambda: checked(repo, "review", "1"), "eval 1"),
        (lambda: checked(repo, "eval", "1"), "verify-phase 1"),
        (lambda: checked(repo, "phase", "1"), "plan-phase 2"),
        (lambda: repo.phase_plan("02-01", RUN_TESTS), "execute-phase 2"),
        (lambda: repo.write(f"{PHASES}/02-phase/02-01-SUMMARY.md", "Done!"), "verify-phase 2"),
        (lambda: checked(repo, "phase", "2"), "integrate"),
        (lambda: [checked(repo, kind) for kind in ("integration", "product")], "integrate"),
        (lambda: checked(repo, "deferred", "DEFER-01-01-1", ok=False), "integrate"),
        (lambda: checked(repo, "deferred", "DEFER-01-01-1"), ""),
        (repo.commit, ""),
        (lambda: (repo.write("words.py", ""), repo.commit()), "verify-product"),
    )
    for do, expected in steps:
        do()
        found = progress(repo.store)
        assert (next_step(repo), found.problems) == (expected, [])
        assert (
            found.done == (found.percent == 100) == (found.claimed_percent == 100) == (not expected)
        )


def test_following_the_advice_finishes_a_real_project(project):
    repo = repository(project)
    repo.roadmap("Counting")
    later = {"run": "python -m unittest test_words", "tier": "deferred"}
    repo.phase_plan("01-01", RUN_TESTS, later, {"person": "It reads well"})
    repo.configure(code_review={"enabled": False})
    repo.commit()
    agent, taken = repo.agent({"execute": [edit({"words.py": MENDED})]}), []
    while (words := next_step(repo).split()) and len(taken) < 8:
        step, *phase = words
        taken.append(step)
        if step == "verify-work":
            ran = repo.cli(step, "--pass", progress(repo.store).deferred[0].id, "--by", "me")
            assert ran.status == 0, ran.err
        else:
            arguments = {"phase": phase[0]} if phase else {}
            run = repo.run(step, agent if step == "execute-phase" else None, **arguments)
            assert run.status == "done", (run.error, run.lines)
    assert " ".join(taken) == "execute-phase eval verify-phase integrate verify-work verify-product"
    assert progress(repo.store).percent == 100
    (warning,) = details.health(repo.store).warnings
    assert warning.startswith("Not committed: .planning/runs.")
    assert "- [x] **Phase 1" in repo.on_main(".planning/ROADMAP.md")


def test_done_holds_only_for_the_plan_as_it_was_checked(repo):
    path, _ = one_verified_phase(repo)
    text = path.read_text()
    path.write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert states(repo) == ["done"]
    path.write_text(text.replace(RUN_TESTS, "python -V"))
    assert progress(repo.store).phases[0].plans == {"01-01": "changed"}
    assert next_step(repo) == "execute-phase 1"


def test_an_edited_journal_counts_for_nothing_though_it_was_cached(repo):
    repo.roadmap("Counting")
    repo.phase_plan("01-01", RUN_TESTS)
    path = checked(repo, "plan", "01-01", ok=False)
    assert states(repo) == ["gaps"]
    path.write_text(path.read_text().replace('"ok":false', '"ok":true'))
    assert states(repo) == ["planned"]
    assert "was changed after it was written" in progress(repo.store).warnings[0]


def test_a_broken_cache_loses_nothing(repo):
    one_verified_phase(repo)
    assert states(repo) == ["done"]
    repo.write(".planning/.cache/runs.json", "[")
    assert states(repo) == ["done"]


def test_an_accepted_miss_is_passed_over_and_is_not_done(repo):
    repo.roadmap("Counting", "Speed")
    repo.phase_plan("01-01", RUN_TESTS)
    checked(repo, "plan", "01-01", ok=False)
    checked(repo, "accepted", "1")
    assert (states(repo), next_step(repo)) == (["accepted", "unplanned"], "plan-phase 2")


def test_a_run_that_waits_comes_first(repo):
    repo.roadmap("Counting")
    with history.created(repo.store, "step", {}, history.Settings()) as run_id:
        run = history.read(repo.store, run_id)
    assert [each.status for each in progress(repo.store).runs] == ["stopped"]
    assert next_step(repo) == "plan-phase 1"
    with history.held(repo.store, run.id):
        assert next_step(repo) == f"run status {run.id}"


def test_deferred_checks_are_gathered_once_from_everywhere(repo):
    repo.roadmap("Counting")
    repo.phase_plan("01-01", RUN_TESTS, {"person": "It reads well"})
    level = "## Level 3: Deferred\n- D1: It reads well\n- D2: A year of text\n"
    repo.write(f"{PHASES}/01-phase/01-EVAL.md", level)
    listed = "- DEFER-01-02: A year of text\n- Try it on a Mac in phase 1\n"
    repo.write(".planning/STATE.md", f"## Deferred Validations\n\n{listed}")
    assert [(each.phase, each.description) for each in progress(repo.store).deferred] == [
        ("1", "It reads well"),
        ("1", "A year of text"),
        ("1", "Try it on a Mac in phase 1"),
    ]


def test_health_lists_every_problem(repo):
    one_verified_phase(repo, "Speed", "Docs")
    repo.phase_plan("02-01", RUN_TESTS, depends_on=["02-01"])
    repo.phase_plan("03-01", RUN_TESTS, hypothesis="")
    repo.write(f"{PHASES}/01-phase/01-01-SUMMARY.md", "---\na: [\n---\n")
    assert next_step(repo) == "progress health"
    ran = repo.cli("progress", "health")
    assert ran.status == 1
    for said in ("01-01-SUMMARY.md", "in a circle", "has no hypothesis", "3 problems"):
        assert said in ran.out


def test_health_notices_work_that_has_left_the_branch(repo):
    (repo.folder / ".git/info/exclude").write_text(".planning/\n")
    repo.git("commit", "--quiet", "--allow-empty", "-m", "Work")
    one_verified_phase(repo)
    assert details.health(repo.store).warnings == []
    repo.git("reset", "--quiet", "--hard", "HEAD^")
    assert "not in this branch's history" in details.health(repo.store).warnings[0]


def test_promotion_is_a_dry_run_until_a_person_turns_it_on(repo):
    one_verified_phase(repo)
    with pytest.raises(FindoutError, match="no VERIFICATION"):
        promote_from_phase(repo.store, "1")
    bare = reports.Reflection("A guess", "", "", "falsified", ())
    reflect(repo, FALSIFIED, bare, reports.Reflection("It crashed", "p", "a", "unknown", ()))
    dry = repo.cli("dead-end", "promote-from-phase", "--phase", "01", "--json").json
    assert dry["dry_run"]
    assert [each["action"] for each in dry["entries"]] == ["would_create", "skipped"]
    repo.configure(research_gates={"auto_promote_falsified": True})
    assert promote_from_phase(repo.store, "1", dry_run=True).dry_run
    assert read_entries(repo.store) == []
    actions = [promote_from_phase(repo.store, "1").entries[0].action for _ in range(2)]
    (entry,) = read_entries(repo.store)
    assert (actions, entry.status) == (["created", "known"], "active")
    assert entry.evidence == ("predicted: Under 0.7 of the time", "actual: 1.4 times", "11 trials")
    assert dry["preview"] in repo.read(".planning/DEAD-ENDS.md")


def test_closing_a_phase_brings_the_files_up_to_date_once(repo):
    def files():
        return {path.name: path.read_text() for path in repo.store.planning.glob("*.md")}

    one_verified_phase(repo, "Speed")
    reflect(repo, FALSIFIED)
    matrix = "| REQ | Phase | Status |\n|-|-|-|\n| R-1 | 1 | Pending |\n| R-2 | 2 | Pending |\n"
    repo.write(".planning/REQUIREMENTS.md", matrix)
    closed, after = close_phase(repo.store, "1"), files()
    assert closed.done
    assert 'approach: "A regex counts faster"' in "\n".join(closed.lines)
    assert "DEAD-ENDS.md" not in after
    assert "- [x] **Phase 1" in after["ROADMAP.md"]
    assert after["REQUIREMENTS.md"] == matrix.replace("Pending", "Done", 1)
    assert "| verdicts.falsified | 1 |" in after["GENOME.md"]
    state = read_state(Layout.of(repo.store))
    assert (state.phase, state.status, state.progress) == ("2", "Ready to plan", 50)
    close_phase(repo.store, "1")
    assert files() == after
    checked(repo, "phase", "1", ok=False)
    assert not close_phase(repo.store, "1").done
    assert "- [ ] **Phase 1" in files()["ROADMAP.md"]


def test_the_genome_only_grows(repo):
    with pytest.raises(FindoutError, match="holds no project"):
        genome.init(repo.store)
    repo.roadmap("Counting")
    assert genome.init(repo.store).changed
    assert genome.for_planner(repo.store) == ""
    repo.write(".planning/GENOME.md", repo.read(".planning/GENOME.md") + "\n## Mine\n\nKeep me.")
    changes = (
        (lambda: genome.init(repo.store), False),
        (lambda: genome.snapshot(repo.store), True),
        (lambda: genome.snapshot(repo.store), False),
        (lambda: genome.add_heuristic(repo.store, "Profile\n## first"), True),
        (lambda: genome.add_heuristic(repo.store, "profile ## first"), False),
        (lambda: (one_verified_phase(repo), genome.snapshot(repo.store))[1], True),
    )
    for change, expected in changes:
        before = repo.read(".planning/GENOME.md").splitlines()
        assert change().changed == expected
        after = iter(repo.read(".planning/GENOME.md").splitlines())
        assert all(line in after for line in before)
    found, text = genome.show(repo.store), genome.for_planner(repo.store)
    assert [each.values["completed_phases"] for each in found.snapshots] == ["0", "1"]
    assert found.heuristics == ("Profile ## first",)
    assert "Keep me." in text
    assert text.count("completed_phases") == 1


def test_the_tools_give_what_the_commands_do(repo):
    one_verified_phase(repo, "Speed")
    reflect(repo, FALSIFIED)
    with calling(app.build(repo.folder, "project")) as send:

        def call(tool, **arguments):
            return send(tool, arguments).structured_content

        assert call("state", action="add_blocker", text="No data")["blockers"] == ["No data"]
        assert call("state", text="No data")["error"]["code"] == "usage"
        printed = repo.cli("-C", repo.folder, "progress", "--json").json
        then = {"next": 'Call plan_phase with phase="2".', "next_offset": None}
        assert call("progress") == printed | then
        assert printed["blockers"] == ["No data"]
        assert call("progress", view="dashboard")["verdicts"]["falsified"] == 1
        assert call("progress", view="health")["ok"]
        assert call("progress", phase=1)["reflections"][0]["evidence"] == ["11 trials"]
        assert call("progress", phase=7)["error"]["code"] == "no_such_phase"
        assert call("drift")["no_data"] == ["goal", "constraint", "ontology"]
        assert call("genome", action="add", heuristic="Profile")["heuristics"] == ["Profile"]
        assert "a-regex-counts-faster" in json.dumps(call("dead_end_promote", phase="1"))
