import re
import shutil

import yaml

from support import needs
from support.answers import script

DEAD_ENDS = ".planning/DEAD-ENDS.md"


def dead_ends(project):
    blocks = re.findall(
        r"^## (.+)\n\n(`{3,})yaml\n((?s:.*?))^\2$", project.read(DEAD_ENDS), re.MULTILINE
    )
    return {name: yaml.safe_load(block) for name, _, block in blocks}


def test_only_conclusive_results_are_promoted(project):
    thread = project.run_plan("echo score: 0.1", "false", "echo score: 0.9")
    (entry,) = dead_ends(project).values()
    assert (entry["slug"], entry["verdict"], entry["status"]) == (
        "idea-1-works",
        "falsified",
        "active",
    )
    assert entry["tried_in_phases"] == [f"research:{thread.id}#iter1"]
    assert entry["evidence"][0] == "predicted: score > 0.5"
    assert re.findall("^### (.*)", project.read("KNOWHOW.md"), re.MULTILINE) == ["Idea 3 works"]


def test_any_statement_stays_text(project):
    statements = ['It: "works" ```\n## evil\nstatus: retired', "缓存更快", "A < B", "A > B"]
    project.run_plan(*({"statement": text, "run": "echo score: 0"} for text in statements))
    entries = dead_ends(project)
    assert [entry["approach"] for entry in entries.values()] == [
        " ".join(text.split()) for text in statements
    ]
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", name) for name in entries)


def test_what_people_wrote_is_kept_byte_for_byte(project):
    mine = "# My notes\r\n\r\nCafé, no final line end".encode("utf-8-sig")
    path = project.write("KNOWHOW.md", mine)
    project.run_plan("echo score: 1")
    assert path.read_bytes().startswith(mine + b"\r\n\r\n### Idea 1 works\r\n")


def test_persisting_can_be_turned_off(project):
    project.configure(research_persist_knowledge=False)
    assert project.run_plan("echo score: 0").status == "refuted"
    assert not (project.folder / DEAD_ENDS).exists()


def test_a_dead_end_is_shown_before_it_is_tried_again(project):
    project.run_plan("echo score: 0.125")
    shown = project.workspace.research(plan="plan.toml").pending.shown
    assert re.search(r"Already a dead end: Idea 1 works.*0\.125", shown)


@needs.public_data
def test_grds_memory_grounds_a_thread(project):
    sample = needs.PUBLIC_DATA / "grd-planning"
    for path in (sample / "planning").rglob("*.*"):
        if path.is_file():
            project.write(f".planning/{path.relative_to(sample / 'planning')}", path.read_bytes())
    shutil.copyfile(sample / "KNOWHOW.md", "KNOWHOW.md")
    project.workspace.research(
        "Can heights be packed?", backend=project.scripted_model(**script()), gates=False
    )
    prompt = project.asked("hypothesize")[0]["prompt"]
    for known in (
        "Store differences between readings",
        "Varints of raw heights",
        "Odd values above 2048",
    ):
        assert known in prompt
    assert "One file per day" not in prompt
