"""Input just past a row of docs/limits.md is refused, by a message with the same figure.

The limits of requests, agents and clusters are tested with their servers and processes.
"""

import gzip
import io
import json
import re
import zipfile

import openpyxl
import pytest

from findout import Contract, FindoutError
from findout.decision.criteria import given_criteria
from findout.decision.desk import Desk
from findout.library.operations import Library
from findout.library.readers.formats import read
from findout.library.readers.reading import Raw
from findout.library.scan.files import scan
from findout.memory import operations as memory
from findout.setup.config_file import _bytes_of
from findout.store.workspace import Store
from findout.survey.check.operations import check_report
from findout.web import guard
from findout.web.quality.operations import rate
from findout.web.search import operations as searching
from support import searches
from support.parsers import PARSERS
from support.tutorials import DOCS

ROWS = dict(re.findall(r"(?m)^\|[^|]*\| (.+) \| (.+) \|$", (DOCS / "limits.md").read_text("utf-8")))
MB = 10**6


def parsing(name, text):
    return lambda project: PARSERS[name].read(text(), project.folder)


def sparse(project, name, size):
    with (path := project.write(name, b"")).open("wb") as file:
        file.truncate(size)
    return path


def zipped(member, megabytes):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as file,
    ):
        for _ in range(megabytes):
            file.write(b" " * MB)
    return content.getvalue()


def workbook(rows=0, merged=None):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in range(1, rows + 1):
        book.active[f"XFD{row}"] = 1
    if merged:
        book.active.merged_cells.add(merged)
    book.save(content)
    return content.getvalue()


def ingesting(name, content):
    def ingest(project):
        (failed,) = project.workspace.ingest(project.write(name, content())).failed
        raise FindoutError(failed.code, failed.reason, "")

    return ingest


def scanning(project):
    (failed,) = scan(project.folder, paths=[sparse(project, "a.md", 20 * MB + 1)]).failed
    raise FindoutError("too_large", failed.reason, "")


def quoting(project):
    (source,) = project.workspace.ingest(project.write("a.txt", "Some words.")).sources
    project.workspace.check_quote(source.id, "a" * 5001)


def finding(title="A", claim="B", **more):
    return lambda project: Desk(Store.open(project.folder)).findings.create(title, claim, **more)


def checking(text):
    return lambda p: check_report(Library(Store.open(p.folder)), p.write("report.md", text()))


def long_pdf(_):
    """By hand, since a library takes seconds to write so many pages."""
    body = (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        f"2 0 obj<</Type/Pages/Count 5001/Kids[{'3 0 R ' * 5001}]>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
    )
    read(Raw(body.encode(), "a.pdf"))


def guided(project):
    searches.commit_program(project)
    guide = project.write("guide.md", "a" * 20_001)
    keys = {"edit": "src", "eval": "true", "metric": "cost", "minimize": True, "backend": "host"}
    project.workspace.research("Cheaper?", guide=guide, **keys)


def nested(levels):
    return "[" * levels + "]" * levels


CASES = [
    ("a finding, candidate", "2 MB", parsing("candidate", lambda: "a" * (2 * MB + 1))),
    ("a finding, candidate", "2 MB", parsing("config", lambda: " " * (2 * MB + 1))),
    ("TOML: a plan", "1 MB", parsing("plan", lambda: "#" * (MB + 1))),
    ("`DEAD-ENDS.md`", "20 MB", parsing("dead ends", lambda: "a" * (20 * MB + 1))),
    ("`DEAD-ENDS.md`", "20 MB", scanning),
    ("an agent's config", "50 MB", lambda p: _bytes_of(sparse(p, "a.json", 50 * MB + 1))),
    ("an agent's config", "1 MB", lambda p: _bytes_of(sparse(p, "a.toml", MB + 1))),
    ("JSON", "100 levels", parsing("config", lambda: nested(101))),
    ("JSON", "100 levels", parsing("config", lambda: nested(500_000))),
    ("TOML", "100 parts", parsing("plan", lambda: "a." * 400_000 + "a = 1")),
    ("YAML", "20 levels", parsing("finding", lambda: f"---\nid: {nested(20)}\n---\n")),
    ("a file, unpacked", "200 MB", ingesting("a.xlsx", lambda: zipped("xl/workbook.xml", 201))),
    ("a file, unpacked", "200 MB", ingesting("a.txt.gz", lambda: gzip.compress(b"a" * MB) * 201)),
    ("a Word file's", "50 MB", ingesting("a.docx", lambda: zipped("word/document.xml", 51))),
    ("a workbook's", "20,000,000", ingesting("a.xlsx", lambda: workbook(rows=1221))),
    ("a workbook's", "2,000,000", ingesting("a.xlsx", lambda: workbook(merged="A1:XFD1048576"))),
    ("a source's text", "20,000,000", lambda _: read(Raw(b"a" * (20 * MB + 1), "a.csv"))),
    ("a PDF", "5,000 pages", long_pdf),
    ("a quote", "5,000", quoting),
    ("passages from", "1,000", lambda p: p.workspace.retrieve("a", 1001)),
    ("a question", "4,000", lambda p: p.workspace.research("a" * 4001, backend="host")),
    ("iterations", "200", lambda p: p.workspace.research("A?", backend="host", max_iterations=201)),
    ("iterations", "200", lambda p: p.run_plan(*["true"] * 201)),
    ("trials", "2,000", lambda _: Contract(metric="a", comparator=">", target=0, max_trials=2001)),
    ("a `--guide`", "20,000", guided),
    ("a dead end's", "4,000", lambda p: memory.check(Store.open(p.folder), "a" * 4001)),
    ("a title", "2,000", finding(title="a" * 2001)),
    ("a claim", "200,000", finding(claim="a" * 200_001)),
    ("a finding's sources", "100", finding(sources=[f"Source {n}" for n in range(101)])),
    ("criteria", "200", lambda _: given_criteria([{"name": n, "weight": 1} for n in range(201)])),
    ("sources", "500", checking(lambda: "".join(f"So [a]({n}.md).\n\n" for n in range(501)))),
    ("citations", "5,000", checking(lambda: "It is so [a](a.md).\n\n" * 5001)),
    ("a paragraph", "50,000", parsing("report", lambda: "a" * 50_001)),
    ("an address", "8,000", lambda _: guard._parse("http://localhost/" + "a" * 8000)),
    ("addresses in", "200", lambda p: rate(Store.open(p.folder), ["a.test"] * 201, offline=True)),
    ("a search's query", "4,000", lambda _: searching._checked("a" * 4001, 1)),
    ("a search's results", "50", lambda _: searching._checked("a", 51)),
]


@pytest.mark.parametrize(("row", "figure", "exceed"), CASES, ids=[case[0] for case in CASES])
def test_input_past_a_limit_is_refused_with_the_documented_figure(project, row, figure, exceed):
    assert figure in (ROWS.get(row) or next(ROWS[key] for key in ROWS if key.startswith(row)))
    with pytest.raises(FindoutError) as refusal:
        exceed(project)
    assert figure.replace(",", "") in str(refusal.value).replace(",", "")


def test_an_answer_on_standard_input_is_refused_and_not_cut_short(project):
    ran = project.cli("answer", "a", "--file", "-", "--json", stdin=json.dumps("a" * 2 * MB))
    assert ran.json["error"]["code"] == "too_large"


def test_json_at_the_limit_is_read(project):
    assert PARSERS["config"].read(f'{{"mine": {nested(99)}}}', project.folder)


def test_deep_toml_is_refused(project):
    with pytest.raises(FindoutError, match="nested too deeply"):
        PARSERS["plan"].read(f"a = {nested(400_000)}", project.folder)


LAUGHS = "l0: &l0 ha\n" + "".join(
    f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize("yaml", [LAUGHS, f"a: {nested(9000)}\n"], ids=["aliases", "nesting"])
def test_yaml_past_its_limits_is_never_built(tmp_path, yaml):
    (entry,) = PARSERS["dead ends"].read(f"## a\n```yaml\n{yaml}status: retired\n```\n", tmp_path)
    assert entry.status == "active"
    source = PARSERS["markdown"].read(f"---\ntitle: Front\n{yaml}---\n# Heading\n", tmp_path)
    assert source.title == "Heading"
    with pytest.raises(FindoutError, match=r"alias|nest"):
        PARSERS["finding"].read(f"---\nid: 1\n{yaml}---\n", tmp_path)
