"""Running again, reading again and asking why, at the CLI and over MCP."""

import json
import os

import pexpect
import pytest
from mcp import StdioServerParameters
from mcp.types import ElicitResult

from findout import FindoutError, Workspace
from findout.audit.why import why
from findout.evidence.findings import Findings
from findout.server import app
from findout.store.workspace import Store
from support import searches
from support.deciding import calling, files_in
from support.documents import page
from support.project import FINDOUT, Project
from support.tampering import source_file, swap
from support.workspaces import QUOTES, web_page

pytestmark = pytest.mark.slow


def outcomes(found):
    return [each.outcome for each in found.reruns]


def test_the_command_says_what_is_wrong_and_exits_1(rich):
    project = Project(rich.folder)
    ran = project.cli("audit", "-C", rich.folder, "--json")
    assert (ran.status, ran.json["ok"], ran.json["problems"]) == (0, True, [])
    swap(source_file(rich, "page"), "3.5%", "0.5%")
    ran = project.cli("audit", "-C", rich.folder)
    assert ran.status == 1
    assert f"  .research/sources/{rich.sources['page']}.txt\n" in ran.out
    assert f"Affects: finding {rich.findings['web']}," in ran.out


def test_a_rerun_replicates_and_leaves_the_record_alone(rich):
    before = files_in(rich.folder)
    found = Workspace(rich.folder).audit(rerun=True, gates=False)
    assert (found.ok, outcomes(found)) == (True, ["not run", *["replicated"] * 6])
    assert files_in(rich.folder) == before


@pytest.fixture
def logging(project):
    """A finished thread whose script logs its seeds, and reads its score from a file."""
    log = project.write("log/seeds.txt", "")
    project.write("score.txt", "score: 1")
    project.write("run.sh", f"echo $FINDOUT_SEED >> '{log}'; cat score.txt")
    project.configure(research_gates={"before_running": False})
    project.run_plan("sh run.sh", sandbox={"write": ["log"]})
    return lambda: log.read_text().split()


def test_at_a_terminal_an_early_yes_is_ignored_aloud_and_nothing_is_abandoned(project, logging):
    first = logging()
    with pexpect.spawn(FINDOUT, ["audit", "--rerun"], encoding="utf-8", timeout=120) as terminal:
        terminal.sendline("y")
        terminal.expect_exact("is ignored. Answer now.")
        terminal.expect_exact("Approve? [y]es, [N]o: ")
        terminal.sendline("n")
        terminal.expect(pexpect.EOF)
    assert (terminal.exitstatus, logging()) == (3, first)


def test_a_report_is_printed_without_its_imprint(project, logging):
    text = project.cli("research", "report", project.thread_folder.name).out
    assert "<!-- findout" in (project.thread_folder / "FINDING.md").read_text("utf-8")
    assert ("**journal:**" in text, "<!--" in text) == (True, False)


def test_no_report_has_its_imprint_over_mcp(rich):
    thread, topic = {"id": rich.threads["compare"]}, {"topic": "ring queue"}
    with calling(app.build(rich.folder, "all")) as call:
        replies = [call(tool, thread) for tool in ("thread_report", "research_paper")]
        replies.append(call("synthesize", topic))
    for text in (reply.content[0].text for reply in replies):
        assert "ring queue" in text
        assert "<!--" not in text


def test_a_rerun_waits_for_a_person_whatever_the_workspace_says(project, logging):
    first = logging()
    ran = project.cli("audit", "--rerun", "--json", stdin="y\n")
    assert (ran.status, ran.json["ok"], logging()) == (3, False, first)
    assert "cat score.txt" in ran.json["pending"]["shown"]
    assert project.cli("audit", "--rerun", "--no-gates").status == 0
    assert len(set(logging())) == 2 * len(first)


@pytest.mark.parametrize(
    ("file", "text", "outcome"),
    [("score.txt", "score: 0", "contradicted"), ("run.sh", "exit 1", "undecided")],
)
def test_a_verdict_that_does_not_replicate_fails(project, logging, file, text, outcome):
    project.write(file, text)
    found = project.workspace.audit(rerun=True, gates=False)
    assert (found.ok, outcomes(found)) == (False, [outcome])
    assert found.reruns[0].same_code == (file != "run.sh")


def test_a_screened_and_held_out_search_is_audited_and_run_again(project):
    searches.commit_program(project)
    wins = {name: searches.setting(name, 5) for name in ("first", "second")}
    patches = [searches.patch(project, *each) for each in wins.items()]
    plan = searches.plan(project, *patches)
    project.workspace.research(plan=plan, gates=False, screen=True, holdout="sh held.sh held.txt")
    found = project.workspace.audit(rerun=True, gates=False)
    assert (found.problems, outcomes(found)) == ([], ["replicated"] * 2)


@pytest.mark.parametrize("approve", [True, False, None])
def test_over_mcp_only_the_person_approves_a_rerun(project, logging, approve):
    async def person(_, question):
        assert "cat score.txt" in question.message
        return ElicitResult(action="accept", content={"approve": approve})

    first = logging()
    options = {} if approve is None else {"elicitation_callback": person}
    with calling(app.build(project.folder, "threads"), **options) as call:
        found = call("audit", {"rerun": True, "gates": False}).structured_content
    assert (found["ok"], logging() != first) == (bool(approve), bool(approve))


def test_a_rerun_outlasts_a_call_and_is_approved_and_run_once(project, logging):
    asked = []

    async def person(_, question):
        asked.append(question)
        return ElicitResult(action="accept", content={"approve": True})

    first = logging()
    project.write(
        "run.sh",
        f"until [ -e '{project.folder}/log/go' ]; do sleep 0.1; done\n{(project.read('run.sh'))}",
    )
    with calling(app.build(project.folder, "threads"), elicitation_callback=person) as call:
        for _ in range(2):
            early = call("audit", {"rerun": True, "wait_seconds": 0}).structured_content
            assert (early["status"], early.get("ok")) == ("running", None)
        project.write("log/go", "")
        found = call("audit", {"rerun": True}).structured_content
        later_page = call("audit", {"rerun": True, "offset": 1}).structured_content
    assert (found["ok"], found["reruns"][0]["outcome"]) == (True, "replicated")
    assert (later_page, len(asked), len(logging())) == (found, 1, 2 * len(first))


def test_a_real_server_audits_and_says_why(original):
    arguments = ["mcp", "--toolsets", "threads,more", "-C", str(original.folder)]
    with calling(
        StdioServerParameters(command=FINDOUT, args=arguments, env=dict(os.environ))
    ) as call:
        assert call("audit", {}).structured_content["ok"] is True
        assert "<== WEAKEST" in call("why", {"id": "decision"}).content[0].text


def cite(project, given, quote):
    source = project.workspace.ingest([given]).sources[0].id
    cited = [{"source": source, "quote": quote}]
    return Findings(Store.open(project.folder)).create(
        "A", "So.", evidence="REASONED", sources=cited
    )


def test_refetch_says_which_quotes_are_gone(project, site):
    quote = QUOTES["page"]
    now = {
        "/same": web_page(),
        "/moved": web_page(f"News. {quote}"),
        "/gone": web_page("Nothing was lost."),
    }
    findings = {path: cite(project, site.add(path, web_page()), quote) for path in (*now, "/down")}
    cite(project, project.write("notes.md", quote), quote)
    project.write("notes.md", quote.replace("3.5", "1.5"))
    site.pages.clear()
    for path, text in now.items():
        site.add(path, text)
    before = files_in(project.folder)
    found = project.workspace.audit(refetch=True)
    assert {
        each.origin.rpartition("/")[2]: (each.outcome, each.gone) for each in found.refetched
    } == {
        "same": ("unchanged", []),
        "moved": ("changed", []),
        "gone": ("changed", [quote]),
        "down": ("not checked", []),
        "notes.md": ("changed", [quote]),
    }
    assert [f"finding:{findings['/gone'].id}"] in [each.affects for each in found.problems]
    assert (len(found.problems), len(found.unchecked)) == (2, 1)
    assert files_in(project.folder) == before


@pytest.mark.parametrize(
    ("notice", "retracted"), [("retraction", True), ("correction", False), (None, None)]
)
def test_refetch_says_which_papers_are_retracted(project, site, notice, retracted):
    doi = "10.1234/tides.1"
    paper = page(head=f'<meta name="citation_doi" content="{doi}">')
    cite(project, project.write("paper.html", paper), "The record shows a rise of 3.2 mm a year")
    if notice:
        work = {"DOI": doi, "title": ["Tide gauges"], "updated-by": [{"type": notice}]}
        record = json.dumps({"message": work})
        site.add(f"/crossref/works/{doi}", record, "application/json")
    found = project.workspace.audit(refetch=True)
    assert (found.refetched[0].retracted, found.ok) == (retracted, not retracted)
    assert bool(found.unchecked) == (retracted is None)


def test_why_goes_down_to_quotes_and_trials(original):
    ran = Project(original.folder).cli("why", "Ring queue", "-C", original.folder)
    for part in (f'quote: "{QUOTES["paper"]}" [located, page 2]', "7 trials: 0.4", "60 rows of"):
        assert part in ran.out
    assert ran.out.count("<== WEAKEST") == 1


def test_why_marks_the_weakest_link(original):
    def weakest(name):
        found = why(original.store, name).to_json()["weakest"]
        return found["id"].partition(":")[0], found["strength"], found["why"]

    findings, threads = original.findings, original.threads
    for name, (kind, strength, part) in {
        "decision": ("source", "unchecked", "only named"),
        findings["supplied"]: ("source", "unchecked", "nobody has attested"),
        findings["bare"].lstrip("0"): ("finding", "unchecked", "no source"),
        findings["web"]: ("finding", "fair", "not CONFIRMED"),
        findings["confirmed"]: ("quote", "sound", "says those words"),
        f"{threads['table'][:12]}#1": ("verdict", "fair", "test is approximate"),
        threads["paused"]: ("thread", "weak", "not finished"),
        original.survey: ("finding", "fair", "not CONFIRMED"),
    }.items():
        found = weakest(name)
        assert (found[:2], part in found[2]) == ((kind, strength), True), (name, found)


def test_why_puts_damage_first(rich):
    swap(source_file(rich, "paper"), "4,200", "5,200")
    chain = why(rich.store, "decision")
    assert (chain.weakest.id, chain.to_json()["ok"]) == (f"source:{rich.sources['paper']}", False)
    assert why(rich.store, rich.findings["web"]).problems == []


@pytest.mark.parametrize(
    ("name", "code"), [("does-the", "ambiguous_id"), ("", "no_such_id"), ("99", "no_such_id")]
)
def test_why_refuses_what_names_no_one_thing(original, name, code):
    with pytest.raises(FindoutError) as refusal:
        why(original.store, name)
    assert refusal.value.code == code
