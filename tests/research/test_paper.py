import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from findout import FindoutError
from findout.research import threads
from findout.research.paper.operations import report
from findout.store import imprint
from findout.store.workspace import Store
from support import searches
from support.answers import script
from support.deciding import FILLER


def paper_of(project, thread):
    return Path(report(Store.open(project.folder), thread.id)[0].paper).read_text("utf-8")


def test_it_has_every_iteration_its_figures_and_its_limits(project):
    thread = project.run_plan("echo score: 0.125", "false", "echo score: 0.875", "true")
    ran = project.cli("research", "report", thread.id)
    assert ran.out == imprint.parted(Path(thread.finding).read_text("utf-8"))[0]
    paper = (project.thread_folder / "PAPER.md").read_text("utf-8")
    rows = re.findall(r"^\| h\d \| (.*?) \| (\w+) \| ([\w.]+)", paper, re.MULTILINE)
    assert rows == [
        ("Idea 1 works", "refuted", "0.125"),
        ("Idea 2 works", "inconclusive", "no"),
        ("Idea 3 works", "supported", "0.875"),
    ]
    assert "rests on the script alone" in paper.partition("## Limitations")[2]
    assert "Try: Idea 4 works" in paper
    pictures = re.findall(r"!\[.*\]\((.*)\)", paper)
    assert len(pictures) == 2
    assert all((project.thread_folder / p).read_bytes().startswith(b"\x89PNG") for p in pictures)


@pytest.mark.slow
def test_figures_are_drawn_again_only_if_they_or_what_drew_them_changed(project, monkeypatch):
    thread = project.run_plan("echo score: 0.875")
    paper_of(project, thread)
    estimates, trials = sorted(project.thread_folder.glob("figures/*"))
    drawn, first = estimates.read_bytes(), estimates.stat().st_ino
    paper_of(project, thread)
    assert estimates.stat().st_ino == first
    for spoil in (lambda: estimates.write_bytes(trials.read_bytes()), estimates.unlink):
        spoil()
        paper_of(project, thread)
        assert estimates.read_bytes() == drawn
    monkeypatch.setattr("findout.research.paper.figures._png", lambda _: b"newer")
    monkeypatch.setattr("findout.research.paper.operations._drawer", lambda: "newer")
    paper_of(project, thread)
    assert estimates.read_bytes() == b"newer"
    assert len(list(project.thread_folder.glob("PAPER*"))) == 1


INVENTED = (
    "It reached 97.3 on every run.",
    "It is a forty percent gain.",
    "It is a threefold gain.",
    "Quux et al. saw the same.",
    "This is well known (Zorn and Quux, 2019).",
    "See https://invented.example/paper for more.",
    "Others agree [1].",
    "According to Quux it is sound.",
    "As in Quux Is All You Need, it scales.",
    'The note "quux for the masses" agrees.',
    "The quux paper agrees.",
    "Quux showed the same.",
    "It saves three passes.",
    "It leaves only one pass.",
    "It cuts the cost by a third.",
)


def test_what_the_model_invents_cannot_appear(project):
    project.write("notes.md", f"# Queue notes\n\n{FILLER}")
    (source,) = project.workspace.ingest(["notes.md"]).sources
    (hit,) = project.workspace.retrieve("queue")
    said = " ".join(("The score was 0.9, as hoped.", *INVENTED))
    idea = {"statement": "Batches of 64 work (Quux, 2020)", "rationale": said}
    replies = script(hypothesize=[idea | {"cites": [hit.passage]}], learn=[{"takeaway": said}])
    backend = project.scripted_model(**replies)
    thread = project.workspace.research("What helps the queue?", backend=backend, gates=False)
    paper = paper_of(project, thread)
    assert paper.count("The score was 0.9, as hoped.") == 2
    assert not re.search(r"97\.3|forty|three|[Qq]uux|invented|Others agree|one pass|third", paper)
    assert f"{2 * len(INVENTED)} sentences" in paper
    assert "Batches of 64 work (citation left out) [1]" in paper
    assert re.search(rf"^\[1\] Queue notes.*{source.id}", paper, re.MULTILINE)


def test_a_screened_search_lists_no_empty_turn_and_no_boast(project):
    searches.commit_program(project)
    boast = "echo Skip three passes, as in Quux Is All You Need"
    turns = (f"{searches.setting('first', 5)}; {boast}", "true")
    backend = searches.scripted_agent(project, *turns)
    asked = {"edit": "src", "eval": "sh score.sh", "metric": "cost", "minimize": True}
    thread = project.workspace.research("Cut", backend=backend, gates=False, screen=True, **asked)
    paper = paper_of(project, thread)
    assert set(re.findall(r"\bh\d\b", paper)) == {"h1", "h5"}
    assert "changed nothing in 3 turns" in paper
    assert "Skip (number left out) passes, as in (citation left out)" in paper


def test_text_stays_text_and_unknown_entries_are_no_matter(project):
    odd = "<b>x</b> | ![a](b) $\\frac$ 缓存"
    contract = {"metric": "$\\frac$ 分", "pattern": r"is (\d)"}
    thread = project.run_plan(
        {"statement": odd, "run": "echo is 1"}, contract=contract, question=odd
    )
    with threads.hold_thread(Store.open(project.folder), thread.id) as history:
        history.journal.note("from_a_later_release", {"iteration": 1, "value": 4321.5})
    page = MarkdownIt().enable("table").render(paper_of(project, thread))
    assert (page.count("<img"), page.count("<td>"), page.count("<b>")) == (2, 5, 0)
    assert "4321.5" not in page


def test_an_edited_paper_is_kept(project):
    thread = project.run_plan("false")
    first = paper_of(project, thread)
    assert (paper_of(project, thread), list(project.thread_folder.glob("PAPER.*.md"))) == (
        first,
        [],
    )
    (project.thread_folder / "PAPER.md").write_text(f"Mine.\n{first}", "utf-8")
    assert paper_of(project, thread) == first
    (kept,) = project.thread_folder.glob("PAPER.*.md")
    assert kept.read_text("utf-8").startswith("Mine.")


def test_a_table_has_a_paper_and_an_unfinished_thread_has_none(project):
    project.write("d.csv", "a,b\n" + "".join(f"{n + 5 + n % 3},{n}\n" for n in range(20)))
    thread = project.run_plan({"table": {"outcome": "a", "minus": "b"}}, data="d.csv")
    assert re.findall(r"!\[.*\]\((.*)\)", paper_of(project, thread)) == ["figures/estimates.png"]
    paused = project.workspace.research(plan=project.plan("true"))
    with pytest.raises(FindoutError, match="no finding yet"):
        paper_of(project, paused)


def test_a_change_search_shows_what_was_kept_and_what_was_refused(project):
    searches.commit_program(project)
    thread = searches.search(
        project, {"cheaper": searches.setting("first", 1), "cheat": "echo >> score.sh"}
    )
    paper = paper_of(project, thread)
    assert f"Kept on the branch {thread.branch}: h1." in paper
    assert "| h2 | cheat | inconclusive |" in paper
    assert "with a change design" in paper
    assert "No held-out evaluation" in paper.partition("## Limitations")[2]


def test_an_agents_boast_about_its_edit_cannot_appear(project):
    searches.commit_program(project)
    edit = f"{searches.setting('first', 3)}; echo 'Set first to 3, for a 88.8% gain'"
    agent = searches.scripted_agent(project, edit)
    flags = (*searches.FLAGS, "--backend", agent, "--max-iterations", 1, "--no-gates", "--json")
    thread = project.workspace.status(project.cli("research", "Cheaper?", *flags).json["id"])
    paper = paper_of(project, thread)
    assert "Set first to 3, for a (number left out) gain" in paper
    assert "88.8" not in paper
