"""What the pages say, read from their HTML."""

import json
import shutil
from collections import Counter

import lxml.html
import pytest

from findout import Contract, FindoutError, judge
from findout.audit.graph import Graph, Node
from findout.decision.project import initialise
from findout.evidence.findings import Findings
from findout.lab.experiment import recorded_trials
from findout.lab.trials import Trial
from findout.lab.verdict import figure
from findout.report.charts import Axis
from findout.report.diagram import MOST_IN_A_COLUMN, diagram
from findout.report.operations import write_page
from findout.report.trials import replayed
from findout.research.threads import read_thread
from findout.server import app
from findout.store.workspace import Store
from support import needs
from support.answers import script
from support.awkward import FILE_NAME
from support.deciding import calling, files_in
from support.project import Project
from support.workspaces import QUOTES


@pytest.fixture
def read(tmp_path):
    def read(folder, subject=None):
        read.done = write_page(Store.open(folder), tmp_path / "page.html", subject)
        return lxml.html.fromstring((tmp_path / "page.html").read_text("utf-8"))

    return read


@pytest.fixture
def copy(rich, tmp_path):
    return Project(shutil.copytree(rich.folder, tmp_path / "copy"))


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def texts(element, name):
    return [words(each) for each in element.find_class(name)]


def rows(table):
    return [[words(cell) for cell in row] for row in table.find("tbody")]


@pytest.mark.parametrize("name", ["rich", "awkward"])
def test_every_link_leads_somewhere_and_nothing_is_written_or_leaked(read, request, name):
    folder = request.getfixturevalue(name).folder
    before = files_in(folder)
    page = read(folder)
    assert read.done.audit_ok, texts(page, "remarks")
    ids = Counter(page.xpath("//@id"))
    assert max(ids.values()) == 1
    assert {link[1:] for link in page.xpath("//@href") if link[0] == "#"} <= ids.keys()
    assert all(
        each.get("aria-label") or each.get("aria-hidden") or each.xpath("../@aria-hidden")
        for each in page.iter("svg")
    )
    assert str(folder) not in lxml.html.tostring(page, encoding="unicode")
    assert files_in(folder) == before


def test_a_thread_shows_the_labs_own_interval_after_each_trial(read, rich):
    page = read(rich.folder, rich.threads["compare"][:12])
    (answer,), (refuted, supported) = texts(page, "answer"), page.find_class("experiment")
    history = read_thread(rich.store, rich.threads["compare"])
    assert answer.startswith("supported The ring queue is faster")
    assert history.iterations[1].verdict.measured in answer
    assert "at most 5% of threads" in answer
    assert words(refuted).startswith("refuted h1 The heap queue is faster")
    trials = recorded_trials(history.journal, 2)
    for at, (row, trial) in enumerate(
        zip(rows(supported.find_class("trials")[0]), trials, strict=True), 1
    ):
        so_far = judge([each.value for each in trials[:at]], history.frame.contract, 2)
        interval = " to ".join(map(figure, so_far.interval or ())) or "none yet"
        assert row[1] == str(trial.seed)
        assert row[4:] == [figure(trial.value), figure(so_far.estimate), interval]
    (chart,) = supported.iter("svg")
    heights = [float(each.get("cy")[:-1]) for each in chart.find_class("trial")]
    by_value = [
        height for _, height in sorted(zip((t.value for t in trials), heights, strict=True))
    ]
    assert by_value == sorted(heights, reverse=True)
    assert min(heights) > float(chart.find_class("target")[0].get("y1")[:-1])
    assert (rich.folder / "lab/compare/ring.sh").read_text() in supported.xpath(".//pre/text()")


def test_controls_failures_and_what_was_never_tried_are_shown(read, awkward):
    page = read(awkward.folder, awkward.threads["controls"])
    _, cheat, crash, good = page.find_class("experiment")
    assert "failed Input. The script does not read its data." in words(cheat)
    assert "passed Input." in words(good)
    assert "3 of 3 trials failed, and none was dropped" in words(crash)
    assert [len(each.find_class("chart")) for each in (cheat, crash, good)] == [0, 0, 1]
    assert "Not tried: Idea 5 works" in words(page)


def test_each_design_shows_what_it_judged(read, awkward, rich):
    items = read(awkward.folder, awkward.threads["items"])
    assert [row[1:] for row in rows(items.find_class("cases")[0])].count(["0", "1"]) == 10
    strata = texts(read(awkward.folder, awkward.threads["strata"]), "strip")
    assert any(each.startswith("east 4 (") and each.endswith("n = 12 and 12") for each in strata)
    change = read(rich.folder, rich.threads["change"])
    assert "+first=5" in texts(change, "added")
    assert "No held-out evaluation" in texts(change, "sure")[0]
    screened = read(awkward.folder, awkward.threads["screened"])
    assert texts(screened, "said")[0].startswith(
        "exhausted The held-out evaluation did not confirm"
    )
    assert "Screening pairs, which count toward no verdict 4" in words(screened)
    assert texts(screened, "experiment")[-1].startswith("refuted (failed holdout) Held out")


def test_a_paused_or_one_run_thread_claims_no_certainty(read, awkward, rich):
    paused = read(rich.folder, rich.threads["paused"])
    assert "No answer yet. Paused at the execute gate." in texts(paused, "said")[0]
    assert "What would run Command sh restart.sh" in words(paused)
    one_run = read(awkward.folder, FILE_NAME)
    (answer,) = texts(one_run, "answer")
    assert answer.startswith("supported (one run)")
    assert not one_run.find_class("good")
    assert "rests on one run" in answer
    assert "cannot be checked" in answer
    assert "at most" not in answer


def test_a_hypothesis_opens_the_passage_that_suggested_it(read, project):
    project.workspace.ingest([project.write("notes.txt", f"First. {QUOTES['notes']}")])
    (hit,) = project.workspace.retrieve("ring queue")
    proposed = {"statement": "The ring queue holds", "rationale": "So.", "cites": [hit.passage]}
    model = project.scripted_model(**script(hypothesize=[proposed]))
    thread = project.workspace.research("Is the ring queue good?", backend=model, gates=False)
    page = read(project.folder, thread.id)
    (link,) = page.xpath("//h3/a/@href")
    assert QUOTES["notes"] in page.get_element_by_id(link[1:]).findtext(".//mark")


def test_a_survey_shows_what_was_dropped_and_its_gaps(read, awkward, rich):
    page = read(awkward.folder, awkward.survey)
    assert texts(page, "gist")[0].startswith("Yes, the tide is rising. 1")
    assert "The answer cites 2 findings: 2 reasoned." in texts(page, "sure")[0]
    assert texts(page, "report")[0] == "Sources The quay floods. 1a 1b"
    assert "Given as its quote: \u201cInvented" in texts(page, "dropped")[0]
    assert texts(page, "gaps") == ["Gaps Is <b>it</b> speeding up?"]
    assert read(rich.folder, rich.session).xpath("//mark/text()") == [QUOTES["page"]]


def test_a_note_added_to_a_report_is_not_shown_as_its_answer(read, rich, copy):
    name = f".research/surveys/{rich.survey}/REPORT.md"
    copy.write(name, copy.read(name).replace("\n## ", "\nI hear that it is slow.\n\n## ", 1))
    assert texts(read(copy.folder, rich.survey), "gist") == ["It held 4,200 messages a second. 1"]


def test_a_source_is_never_shown_as_better_than_it_is(read, rich, awkward):
    page = read(rich.folder, "decision")
    for name, badge in {
        "web": ("good", "verified"),
        "supplied": ("warn", "supplied"),
        "asserted": ("warn", "asserted"),
    }.items():
        (shown,) = page.get_element_by_id(f"finding-{rich.findings[name]}--1").find_class("badge")
        assert (shown.get("class").split()[1], shown.text) == badge
    tied = read(awkward.folder, "decision")
    assert any("RETRACTED" in each for each in texts(tied, "bad"))
    assert "tie at 1.2375, so the scores do not settle it" in texts(tied, "sure")[0]


EDITS = {
    "trial": ("compare", ".planning/research/threads/{compare}/journal.jsonl", ":0.4", ":0.3"),
    "report": (
        "compare",
        ".planning/research/threads/{compare}/FINDING.md",
        "refuted",
        "supported",
    ),
    "script": ("compare", ".planning/research/threads/{compare}/experiments/2/ring.sh", "4.", "1."),
    "snapshot": ("survey", ".research/sources/{notes}.txt", "4,200", "9,200"),
    "answer": ("survey", ".research/surveys/{survey}/REPORT.md", "It held 4,200", "It held 9,200"),
    "weight": ("decision", ".research/evaluations/decision-criteria.md", "| 5 |", "| 1 |"),
    "cited trial": (
        "decision",
        ".planning/research/threads/{compare}/journal.jsonl",
        ":0.4",
        ":0.3",
    ),
    "settings": ("decision", ".research/research.json", '"id"', '"di'),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_damaged_record_is_never_shown_as_sound(read, rich, copy, edit):
    names = {**rich.threads, **rich.sources, "survey": rich.survey, "decision": "decision"}
    subject, name, old, new = EDITS[edit]
    text = copy.read(name := name.format(**names))
    assert old in text
    copy.write(name, text.replace(old, new).encode())
    for asked in (names[subject], None):
        page = read(copy.folder, asked)
        opening = page.find_class("opening")[0]
        assert not read.done.audit_ok
        assert texts(opening, "alarm")[0].startswith("Do not rely on this")
        assert not opening.find_class("good")
        assert str(copy.folder) not in words(page)


def test_damage_elsewhere_is_named_and_fails_no_sound_thread(read, rich, copy):
    (copy.folder / f".research/sources/{rich.sources['page']}.txt").unlink()
    page = read(copy.folder, rich.threads["table"])
    assert read.done.audit_ok
    assert "elsewhere" in texts(page, "audited")[0]
    card = read(copy.folder).get_element_by_id(f"finding-{rich.findings['web']}")
    assert "broken: There is no source" in words(card)
    assert not card.xpath(".//mark")


def test_a_file_from_outside_the_workspace_is_shown_by_its_name_alone(read, project, tmp_path):
    (path := tmp_path / "notes.txt").write_text(QUOTES["notes"])
    (source,) = project.workspace.ingest([path]).sources
    cited = [{"source": source.id, "quote": QUOTES["notes"]}]
    Findings(Store.open(project.folder)).create("It holds", "It holds.", sources=cited)
    html = lxml.html.tostring(read(project.folder), encoding="unicode")
    assert "\u2026/notes.txt" in html
    assert str(tmp_path) not in html


def test_a_link_in_a_threads_folder_is_not_followed(read, rich, copy, tmp_path):
    (tmp_path / "private.txt").write_text("Not for the page")
    folder = copy.folder / f".planning/research/threads/{rich.threads['measure']}/experiments/1"
    (folder / "linked.txt").symlink_to(tmp_path / "private.txt")
    assert "Not for the page" not in words(read(copy.folder, rich.threads["measure"]))


def test_the_workspace_shows_dead_ends_and_progress(read, awkward):
    page = read(awkward.folder)
    (link,) = page.find_class("dead-ends")[0].xpath(".//@href")
    assert words(page.get_element_by_id(link[1:])).startswith("refuted h1")
    (progress,) = texts(page, "progress")
    assert "0% of" in progress
    assert "unplanned 2. Go on" in progress


def test_a_thread_that_settled_nothing_is_not_drawn_as_sound():
    verdict = Node("verdict:a#1", "verdict", "", "", "inconclusive", strength="weak")
    thread = Node("thread:a", "thread", "", "", "exhausted", rests_on=[verdict.id])
    columns = diagram(Graph({each.id: each for each in (thread, verdict)})).columns.values()
    assert {box.nodes[0].id: box.strength for (box,) in columns}[thread.id] == "weak"


def test_a_large_graph_is_bounded_and_keeps_what_is_broken_or_decisive():
    nodes = [Node(f"source:{n}", "source", "", "", f"state {n % 9}") for n in range(200)]
    nodes += [
        Node(f"finding:{n}", "finding", "", "", "LOW", rests_on=[f"source:{n % 200}"])
        for n in range(1000)
    ]
    nodes.append(Node("candidate:a", "candidate", "", "", rests_on=["finding:900"]))
    nodes.append(Node("decision:decision", "decision", "", "", rests_on=["candidate:a"]))
    nodes[177].weaken("broken", "It is gone.")
    columns = diagram(Graph({each.id: each for each in nodes})).columns.values()
    assert max(map(len, columns)) <= MOST_IN_A_COLUMN
    boxes = [box for column in columns for box in column]
    assert sum(len(box.nodes) for box in boxes) == len(nodes)
    alone = {box.nodes[0].id: box.strength for box in boxes if not box.is_group}
    assert alone["finding:977"] == alone["source:177"] == "broken"
    assert alone["finding:900"] == alone["source:100"] == "sound"


@pytest.mark.parametrize(
    "values", [[0, 0], [5e-324, 0], [1e149, -1e149], [1e9, 1e9 + 1e-6], [0.1, 7]]
)
def test_an_axis_fits_any_values(values):
    axis = Axis.around(values, Contract(metric="x", comparator="<", target=values[0]))
    assert all(0 < axis.x(each) < 100 for each in values)
    assert 2 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 7


def test_a_long_run_keeps_every_trial_and_ends_on_its_verdict():
    contract = Contract(metric="x", comparator=">", target=0, max_trials=601)
    values = [(-1) ** n * n for n in range(601)]
    shown = replayed([Trial(seed=0, runs={}, value=v) for v in values], contract, "measure", 1)
    assert (len(shown.steps), shown.steps[-1].so_far.trials) == (601, 601)
    assert len(shown.readings) <= 201


def test_a_decision_is_found_by_its_id_in_a_root_too(read, rich, project):
    read(rich.folder, json.loads((rich.folder / ".research/research.json").read_text())["id"])
    assert read.done.kind == "decision"
    initialise(project.folder, "strict", root=True)
    inner = initialise(project.folder, "strict", subproject="inner", question="Which one?")
    assert f"findout report {inner.id}" in words(read(project.folder))
    assert texts(read(project.folder, inner.id), "gist")[0].startswith("Not decided yet")


@needs.public_data
def test_grds_and_research_mds_own_stores_have_pages(read, tmp_path):
    grd = shutil.copytree(needs.PUBLIC_DATA / "grd-planning/planning", tmp_path / "grd/.planning")
    page = read(grd.parent)
    assert len(page.find_class("questions")[0]) == 2
    assert not page.find_class("diagram")[0].find_class("sound")
    assert "Its summaries claim" in texts(page, "progress")[0]
    stores = list((needs.PUBLIC_DATA / "research-md/stores").rglob("findings"))
    assert stores
    for at, findings in enumerate(stores):
        folder = shutil.copytree(findings.parent, tmp_path / f"{at}/.research").parent
        assert len(read(folder).find_class("finding")) == len(list(findings.glob("*.md")))


def test_bad_requests_are_refused_and_write_nothing(rich, copy, tmp_path):
    (copy.folder / "link.html").symlink_to(".research/DECISION.md")
    before = files_in(copy.folder)
    for name, subject, code in (
        ("page.html", "nothing-of-the-kind", "no_such_id"),
        ("page.html", "", "no_such_id"),
        ("page.html", "../..", "no_such_id"),
        ("page.html", "does-the", "ambiguous_id"),
        (".planning/page.html", None, "usage"),
        ("link.html", None, "usage"),
        ("KNOWHOW.md", None, "usage"),
        ("plan.toml", None, "usage"),
    ):
        with pytest.raises(FindoutError) as refused:
            write_page(Store.open(copy.folder), copy.folder / name, subject)
        assert refused.value.code == code
    assert files_in(copy.folder) == before
    with pytest.raises(FindoutError, match="holds no research"):
        write_page(Store.open(tmp_path), tmp_path / "page.html")


def test_the_command_and_the_tool_write_the_same_page(rich, copy):
    ran = copy.cli(
        "report", "decision", "--html", copy.folder / "a.html", "-C", copy.folder, "--json"
    )
    assert (ran.status, ran.json["kind"], ran.json["audit_ok"]) == (0, "decision", True)
    with calling(app.build(copy.folder, None)) as call:
        reply = call("report", {"id": "decision", "html": "b.html"})
        assert "passed" in reply.content[0].text
        for name in ("a.html", "../outside.html", ".research/c.html"):
            assert call("report", {"html": name}).is_error
    assert copy.read("a.html") == copy.read("b.html")


def test_compiled_templates_are_kept_and_a_damaged_one_is_compiled_again(rich, read, tmp_path):
    first = words(read(rich.folder, "decision"))
    kept = {path: path.stat().st_ino for path in tmp_path.glob("per-user/cache/templates/*")}
    damaged, *whole = kept
    damaged.write_bytes(damaged.read_bytes()[:-40] + bytes(40))
    assert words(read(rich.folder, "decision")) == first
    assert [path for path, inode in kept.items() if path.stat().st_ino == inode] == whole
