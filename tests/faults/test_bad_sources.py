"""Sources, and drafts about them, that would mislead. The model is the test itself, as the host."""

import re
from pathlib import Path

import pytest

from findout import FindoutError
from findout.agents.watcher import Watcher
from findout.evidence.findings import Findings
from findout.research.attendant import Attendant
from findout.research.synthesis.run import synthesize
from findout.store.workspace import Store
from findout.survey.run import operations
from support import crossref
from support.documents import PROSE, SCAN, page, pdf
from support.workflow import Repo

RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year since 1990."
SINKS = "A levelling of the harbour tide gauge found that the quay is sinking instead."
CHINESE = "港口的潮位自1990年以来每年上升3毫米"


def surveyed(project, question, claims, **draft):
    store, drive = Store.open(project.folder), operations.watched_by(Watcher())
    aspects = [{"question": question, "broad_query": question}]
    claims = [{"passage": "p1", "quote": quote, "statement": said} for quote, said in claims]
    answers = {"plan": {"effort": "simple", "aspects": aspects}, "research": {"claims": claims}}
    survey = operations.start(store, operations.Request(question, ["docs"], backend="host"), drive)
    while survey.pending:
        given = answers.get(survey.pending.role, {"claims": [], **draft})
        survey = operations.answer(store, survey.id, given, drive)
    return survey, Path(survey.report).read_text("utf-8")


def test_code_numbers_the_markers_and_writes_the_only_list_of_sources(project):
    project.write("docs/gauge.md", RISE)
    project.write("docs/quay.md", SINKS)
    own_list = [{"text": "[1] Smith, The tide, https://smith.example/tide", "claims": ["c1"]}]
    _, report = surveyed(
        project,
        "Is the tide rising?",
        [(RISE, "The tide shows a rise."), (SINKS, "The quay is sinking.")],
        answer=[
            {"text": "The quay is sinking [c1].", "claims": ["c2"]},
            {"text": "The tide shows a rise.", "claims": ["c1", "c1"]},
            {"text": "So the quay is sinking.", "claims": ["c2"]},
        ],
        sections=[{"heading": "Sources", "sentences": own_list}],
    )
    body, listed = re.split(r"(?m)^#+ Sources$", report)
    numbers = {name: number for number, name in re.findall(r"\[(\d)\].*docs/(\w+)\.md", listed)}
    quay, gauge = numbers["quay"], numbers["gauge"]
    assert {quay, gauge} == {"1", "2"}
    assert (
        f"sinking [{quay}]. The tide shows a rise [{gauge}]. So the quay is sinking [{quay}]."
        in body
    )
    assert "Smith" not in report


def test_a_script_without_spaces_is_checked_as_strictly_and_names_its_files_apart(project):
    project.write("docs/潮.md", f"# 潮位\n\n{CHINESE}。港口的天气十分晴朗。")
    survey, report = surveyed(
        project,
        "港口的潮位上升了吗",
        [
            (CHINESE, "港口的潮位每年上升3毫米。"),
            (CHINESE, "港口的潮位每年上升8毫米。"),
            (CHINESE.replace("上升", "下降"), "港口的潮位在下降。"),
        ],
        answer=[{"text": "港口的潮位每年上升3毫米。", "claims": ["c1"]}],
    )
    assert ("上升3毫米" in survey.answer, len(survey.dropped)) == (True, 2)
    assert not any(wrong in report for wrong in ("8毫米", "下降"))
    judged = [Repo(project.folder).run("feasibility", method=f"3{way}") for way in ("毫米", "厘米")]
    assert judged[0].outcome["path"] != judged[1].outcome["path"]
    store = Store.open(project.folder)
    written = {synthesize(store, topic, Attendant()).document for topic in ("潮位上升", "港口潮位")}
    assert len(written) == len(list(project.folder.glob(".planning/research/synthesis/*.md"))) == 2


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (page("<p>This may take a few seconds.</p>", "Just a moment..."), "bot_check"),
        ('<html><body><div id="root"></div><script src="a.js"></script></body></html>', "empty"),
        (pdf(SCAN, SCAN), "no_text"),
        (pdf(["!#$%&()*+ ,-/:;<=> ?@[]^_{|}~"] * 9), "no_text"),
    ],
    ids=["challenge", "shell", "scan", "gibberish"],
)
def test_a_reply_of_200_with_nothing_to_read_is_no_source_and_no_evidence(
    project, site, body, code
):
    url = site.add("/article", body)
    read = project.workspace.ingest([url])
    assert (read.sources, [each.code for each in read.failed]) == ([], [code])
    assert re.search("OCR|--origin", read.failed[0].next)
    with pytest.raises(FindoutError, match=re.escape(read.failed[0].reason[:15])):
        Findings(Store.open(project.folder)).create(
            "Slow", "It takes seconds.", sources=[{"url": url, "quote": "may take a few seconds"}]
        )
    assert not list(project.folder.glob(".research/*/*"))


@pytest.mark.parametrize(("notices", "grade"), [((), "REASONED"), (("retraction",), "LOW")])
def test_a_retracted_paper_counts_toward_no_grade(project, site, notices, grade):
    crossref.serve(site, crossref.record(*notices))
    head = f'<meta name="citation_doi" content="{crossref.DOI}">'
    url = site.add("/paper", page(f"<p>{PROSE} {RISE}</p>", head=head))
    findings = Findings(Store.open(project.folder))
    sources = [{"url": url, "quote": RISE}]
    made = findings.create("Rise", RISE, evidence="REASONED", sources=sources, at_most=True)
    assert findings.get(made.id).grade == grade
    written = project.read(".research/findings/0001-rise.md")
    assert ("RETRACTED" in written, "not checked" in written) == (bool(notices), False)


def test_a_paper_whose_record_cannot_be_read_is_cited_as_not_checked(project, site):
    crossref.serve(site, crossref.record(), 404)
    head = f'<meta name="citation_doi" content="{crossref.DOI}">'
    url = site.add("/paper", page(f"<p>{PROSE} {RISE}</p>", head=head))
    cited = ("--source", url, "--quote", RISE, "--evidence", "REASONED")
    ran = project.cli("finding", "create", "Rise", RISE, *cited)
    assert ran.status == 0
    assert "retraction not checked" in ran.out
