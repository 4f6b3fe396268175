import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from findout.evidence.findings import Findings
from findout.library.operations import Library
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from findout.survey import scaling
from findout.survey.check.operations import check_report
from findout.survey.searching import result_lines
from findout.survey.sessions.operations import Sessions
from support.services import tavily_results

RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year since 1990."
TEXT = RISE + " The station is kept by the port, which publishes its readings every month." * 3


@pytest.fixture
def sessions(project, services):
    return Sessions(Store.open(project.folder))


@pytest.fixture
def session(sessions):
    return sessions.create("What is the tide doing?").sessionId


def refusal(call, *arguments):
    with pytest.raises(FindoutError) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize(
    ("question", "targets"),
    [
        ("What is WebAssembly?", "3-10 searches and 3-5 sources"),
        ("Compare React vs Vue", "10-15 searches and 4-6 sources for each of 2 aspects"),
        (
            "Which is better: Go, Rust or Zig?",
            "10-15 searches and 4-6 sources for each of 3 aspects",
        ),
        ("State of AI in healthcare 2025", "25+ searches and 10-15 sources"),
        ("What are the impacts of remote work?", "25+ searches and 10-15 sources"),
        ("什么是潮汐", "3-10 searches and 3-5 sources"),
    ],
)
def test_the_targets_follow_the_question(question, targets):
    effort = scaling.effort_of(question)
    assert str(scaling.targets_for(effort, scaling.options_in(question))) == targets


def test_status_goes_through_the_phases_and_counts_only_what_worked(sessions, session, services):
    services.reply("tavily", "", 432)
    services.reply("tavily", tavily_results("https://example.com/a"))
    refusal(sessions.search, "tides", 10, session)
    phases = [sessions.status(session).phase]
    for query in ("tides", "Tides", "gauges", "harbours"):
        sessions.search(query, 10, session)
    phases.append(sessions.status(session).phase)
    for path in ("/a", "/b", "/c"):
        sessions.add_source(session, services.page(path, path, TEXT))
    sessions.add_source(session, services.url("/gone"))
    phases.append(sessions.update(session, gaps=["Why so fast?", "Why here?"]).phase)
    assert refusal(sessions.update, session, ["Lost"], [], ["why"]).code == "no_such_gap"
    progress = sessions.update(session, resolved=["FAST", "Why here?"])
    assert [*phases, progress.phase] == ["broad", "aspects", "gaps", "verification"]
    counts = progress.searches, progress.failed_searches, progress.sources, progress.asserted
    assert (counts, progress.findings, progress.unmet) == ((3, 1, 3, 1), {}, [])


def test_a_page_is_snapshotted_and_its_number_is_stable(sessions, session, services):
    head = '<meta name="author" content="Ada Moon"><meta name="date" content="2024-03-21">'
    late = services.reply("/late", "", 403)
    services.page("/late", "Late", TEXT)
    asserted = sessions.add_source(session, late, "Said title", "Bo Sun")
    url = services.page("/gauge", "Gauge", TEXT, head)
    read = sessions.add_source(session, url, "Other title", "Nobody")
    assert (asserted.number, asserted.state, "403" in asserted.problem) == (1, "asserted", True)
    assert (read.number, read.state, read.reference.title) == (2, "verified", "Gauge")
    apa = sessions.citations(session, "apa").text
    assert re.search(r"\[1\] Sun, B.*asserted, not read.*\[2\] Moon, A. \(2024", apa, re.S)
    again = sessions.add_source(session, f"{url}/?utm_source=x#top")
    assert (again.number, again.is_new, len(services.asked("/gauge"))) == (2, False, 1)
    assert sessions.add_source(session, late).model_dump(include={"number", "state"}) == {
        "number": 1,
        "state": "verified",
    }


def test_sources_added_at_once_get_a_number_each(project, session, services):
    urls = [services.page(f"/{n}", f"Page {n}", TEXT) for n in range(6)]
    with ThreadPoolExecutor(6) as threads:
        added = threads.map(
            lambda url: Sessions(Store.open(project.folder)).add_source(session, url), urls
        )
    assert sorted(each.number for each in added) == [1, 2, 3, 4, 5, 6]


def test_add_source_opens_no_file_but_takes_one_from_the_library(project, sessions, session):
    path = project.write("notes.md", TEXT)
    for name in ("notes.md", str(path), path.as_uri(), "javascript:alert(1)", "", "http://"):
        assert refusal(sessions.add_source, session, name).code == "bad_url"
    assert not (project.folder / ".research/sources").exists()
    project.workspace.ingest(["notes.md"])
    (hit,) = sessions.search("harbour tide gauge", providers=["library"]).results
    assert (
        sessions.search("harbour of distant galaxy clusters", providers=["library"]).results == []
    )
    assert [sessions.add_source(session, name).number for name in (hit.url, hit.source)] == [1, 1]


def test_findings_are_those_of_decisions_and_are_graded_by_code(
    project, sessions, session, services
):
    url = services.page("/gauge", "Gauge", TEXT)
    sessions.add_source(session, services.url("/gone"))
    progress = sessions.update(
        session,
        [
            "The tide is rising [1] [9].",
            {"claim": "It rose 3.2 mm a year.", "sources": [{"url": url, "quote": RISE}]},
            {"claim": "It rose 32 mm a year.", "url": url, "quote": RISE},
            {"claim": "It will flood.", "sources": [{"source": 1, "quote": "It will flood soon."}]},
        ],
    )
    assert [each.grade for each in progress.added] == ["UNVERIFIED", "REASONED", "LOW", "LOW"]
    assert "32 is not in its quote" in progress.added[2].advice
    assert Findings(Store.open(project.folder)).get("2").sources[0].quote == RISE
    checked, _, unchecked = sessions.report(session).text.partition("## Not verified")
    assert "- It rose 3.2 mm a year [2]. (REASONED" in checked
    assert all(words not in checked for words in ("32 mm", "flood", "is rising"))
    assert "source 9, which was never added" in unchecked
    assert "flood soon" not in unchecked
    citations = check_report(
        Library(Store.open(project.folder)), Path(sessions.report(session).report)
    ).citations
    assert [each.problems for each in citations if "3.2 mm" in each.claim] == [[], [], []]
    backed = {"claim": "The tide is rising [1] [9].", "sources": [{"source": "[2]", "quote": RISE}]}
    again = sessions.update(session, [backed, "It will flood."])
    assert [each.id for each in again.added] == ["0001", "0004"]


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ({"claim": "Up.", "source": 1, "quote": RISE.replace("3.2", "32")}, "quote_not_found"),
        ({"claim": "Up.", "source": 5, "quote": RISE}, "no_such_source"),
        ({"claim": "Up.", "grade": "CONFIRMED"}, "bad_finding"),
        ({"claim": "Up.", "quote": RISE}, "bad_finding"),
        (" ", "bad_finding"),
        ("x" * 4001, "bad_finding"),
    ],
)
def test_an_update_is_recorded_whole_or_not_at_all(project, sessions, session, services, bad, code):
    sessions.add_source(session, services.page("/gauge", "Gauge", TEXT))
    before = sessions.status(session)
    error = refusal(sessions.update, session, ["Fine.", bad], ["A gap"])
    assert (error.code, error.message[:9]) == (code, "Finding 2")
    assert sessions.status(session) == before
    assert not (project.folder / ".research/findings").exists()


def test_titles_snippets_and_gaps_stay_text(sessions, session, services):
    nasty = "<img src=x> ![a](b) [c](d) *e* `f` }\\input{/x}%"
    listed = {"url": "https://example.com/<b>![a](b)", "title": nasty, "content": f"\n# {nasty}"}
    services.reply("tavily", {"results": [listed]})
    results = MarkdownIt().render("\n".join(result_lines(sessions.search("tides"))))
    assert set(re.findall(r"<(\w+)", results)) <= {"ol", "li", "p"}
    sessions.add_source(session, services.url("/gone"), nasty, nasty, nasty, nasty)
    sessions.update(session, [f"# {nasty}"], [f"1. {nasty}", "> so"])
    page = MarkdownIt().render(sessions.report(session, nasty).text)
    assert set(re.findall(r"<(\w+)", page)) == {"h1", "h2", "h3", "p", "ul", "li", "a", "strong"}
    assert (page.count("<a "), "No source was read" in page) == (1, True)
    assert "\\input{" not in sessions.citations(session, "bibtex").text


def test_the_stored_session_keeps_unknown_keys_and_refuses_a_later_format(
    project, sessions, session
):
    name = f".research/sessions/{session}.json"
    project.write(name, json.dumps(json.loads(project.read(name)) | {"mine": 1}))
    assert sessions.complete(session).status == "complete"
    stored = json.loads(project.read(name))
    assert (stored["mine"], stored["format"]) == (1, 1)
    project.write(name, json.dumps(stored | {"format": 2}))
    assert refusal(sessions.status, session).code == "newer_format"
    assert [each.status for each in sessions.all().sessions] == ["unreadable"]
    assert refusal(sessions.search, "tides", 5, "../config").code == "no_such_session"


@pytest.mark.slow
def test_the_commands_do_the_same(project, services):
    url = services.page("/gauge", "Gauge", TEXT)
    services.reply("tavily", tavily_results(url))
    session = project.cli("session", "create", "What is a tide?", "--json").json["sessionId"]
    assert "from tavily" in project.cli("search", "tide", "gauge", "--session", session).out
    assert project.cli("session", "add-source", session, url).out.startswith("[1] [Gauge]")
    quoted = ("--finding", "It rose.", "--source", 1, "--quote", RISE, "--gap", "Why?")
    assert "Finding 0001 is REASONED" in project.cli("session", "update", session, *quoted).out
    assert project.cli("session", "citations", session, "--format", "bibtex").out.startswith("@")
    report = project.cli("session", "report", session, "--no-gaps").out
    assert ("It rose [1]." in report, "Why?" in report) == (True, False)


def test_findings_get_a_surveys_checks(sessions, session, services):
    water = "Scientists have not yet detected liquid water directly."
    sessions.add_source(session, services.page("/a", "Gauge", f"{TEXT} {water}"))
    given = {
        "Scientists detected liquid water directly": "detected liquid water directly",
        "The tide did not rise 3.2 mm a year": "a rise of 3.2 mm a year",
        "The tide rose 32 mm (derived: ten years of it) since 1990": "a rise of 3.2 mm a year",
    }
    findings = [{"claim": claim, "source": 1, "quote": quote} for claim, quote in given.items()]
    for again in (findings, [{"claim": c, "disconfirmation": "None found."} for c in given]):
        added = sessions.update(session, again).added
        assert [each.grade for each in added] == ["LOW", "LOW", "REASONED"]
        assert "negation" in added[0].advice
    assert water in sessions.report(session).text.partition("## Not verified")[2]


def test_a_record_is_not_a_source_read(project, sessions, session, services):
    for name, more in (("a", {"updated-by": [{"type": "retraction"}]}), ("b", {})):
        record = {"DOI": f"10.1234/{name}", "title": [f"Gauge {name}"], **more}
        services.reply(f"/crossref/works/10.1234/{name}", {"message": record})
        sessions.add_source(session, f"doi:10.1234/{name}")
    progress, report = sessions.status(session), sessions.report(session).text
    assert (progress.sources, progress.asserted, progress.not_counted) == (0, 0, 2)
    assert ("Only the bibliographic record" in report, "--origin" in report) == (True, False)
    sessions.add_source(session, services.page("/a", "Gauge", TEXT))
    assert (progress.phase, sessions.status(session).phase) == ("broad", "aspects")


def test_a_doi_that_a_report_warns_of_is_not_cited(project, sessions, session, services):
    record = {"DOI": "10.1234/other", "title": ["Frogs of the south"]}
    services.reply("/crossref/works/10.1234/other", {"message": record})
    url = services.page("/a", "Gauge", TEXT, '<meta name="citation_doi" content="10.1234/other">')
    sessions.update(session, [{"claim": "The tide rose.", "url": url, "quote": RISE}])
    text, library = sessions.report(session).text, Library(Store.open(project.folder))
    assert "the DOI `10.1234/other`" in text
    for report in (text, text.replace("`", "")):
        checked = check_report(library, project.write("report.md", report))
        assert {each.origin for each in checked.citations} == {url}
