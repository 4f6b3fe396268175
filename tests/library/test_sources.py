"""Versions, the web and its registries, and the index as a cache."""

import json
import re
import shutil

import pytest

from findout import FindoutError, Workspace
from support import needs
from support.documents import PROSE, page, pdf
from support.project import wait_until

DOI = "10.1371/journal.pone.0033693"


def ids(hits):
    return [hit.source for hit in hits]


def test_ingesting_again_changes_nothing_and_a_change_is_a_new_version(project):
    workspace = project.workspace
    first = workspace.ingest(project.write("a.md", "The wall is three metres high.")).sources[0]
    stored = {path: path.stat().st_mtime_ns for path in project.folder.glob(".research/sources/*")}
    project.write("a.md", b"\xef\xbb\xbfThe wall is three metres high.")
    again = workspace.ingest(["./a.md", project.folder]).sources
    assert [(each.id, each.status) for each in again] == [(first.id, "unchanged")]
    assert stored == {
        path: path.stat().st_mtime_ns for path in project.folder.glob(".research/sources/*")
    }

    second = workspace.ingest(project.write("a.md", "The wall is four metres high.")).sources[0]
    assert (second.status, second.version, second.previous) == ("updated", 2, first.id)
    assert ids(workspace.retrieve("wall")) == [second.id]
    assert workspace.check_quote(first.id, "three metres high").found
    assert not workspace.check_quote(second.id, "three metres high").found


def test_sources_are_listed_read_and_removed(project):
    for text in ("one", "two"):
        newest = project.workspace.ingest(project.write("a.md", f"# Wall\n{text}")).sources[0].id
    assert [
        len(project.cli("source", "list", *more, "--json").json["sources"])
        for more in ([], ["--all"])
    ] == [1, 2]
    assert (
        project.cli("source", newest, "--json").json.items()
        >= {"id": newest, "origin": "a.md", "title": "Wall", "text": "# Wall\ntwo"}.items()
    )
    assert len(project.cli("source", "remove", newest, "--json").json["removed"]) == 2
    assert project.workspace.retrieve("wall") == []
    assert project.cli("source", "../../a", "--json").json["error"]["code"] == "no_such_source"


def test_a_folder_gives_its_documents_and_names_what_it_skips(project, tmp_path):
    for name in (
        "docs/a.md",
        "docs/deep/b.txt",
        "docs/.env.txt",
        "docs/node_modules/c.md",
        "docs/logo.png",
    ):
        project.write(name, PROSE)
    (tmp_path / "private.txt").write_text("private")
    (project.folder / "docs/link.txt").symlink_to(tmp_path / "private.txt")
    result = project.workspace.ingest(["docs"])
    assert [each.origin for each in result.sources] == ["docs/a.md", "docs/deep/b.txt"]
    assert ([each.origin for each in result.skipped], result.failed) == (
        ["docs/link.txt", "docs/logo.png"],
        [],
    )


def test_a_supplied_copy_is_never_taken_for_a_fetched_one(project, site):
    url = site.add("/story", page())
    fetched = project.workspace.ingest([url]).sources[0]
    supplied = project.cli(
        "ingest",
        project.write("saved.html", page(f"<p>{PROSE * 2}</p>")),
        "--origin",
        url,
        "--json",
    ).json["sources"][0]
    assert (fetched.kind, fetched.state, supplied["state"], supplied["origin"]) == (
        "web",
        "verified",
        "supplied",
        url,
    )
    assert project.workspace.ingest([f"{url}?utm_source=mail#top"]).sources[0].id == fetched.id
    assert "(supplied: " in project.cli("retrieve", "tide").out
    assert project.cli("ingest", "saved.html", "saved.html", "--origin", url).status == 2


def test_a_batch_of_pages_is_read_in_workers_in_order(project, site):
    paths = [
        project.write(f"{n:02}.html", page(f"<p>{PROSE} Page {n}.</p>", f"T{n}")) for n in range(14)
    ]
    url = site.add(
        "/paper", pdf(PROSE.split(". "), title="A served paper"), "application/octet-stream"
    )
    result = project.workspace.ingest([*paths, url, site.url("/gone")])
    assert [each.title for each in result.sources] == [
        *(f"T{n}" for n in range(14)),
        "A served paper",
    ]
    assert "404" in result.failed[0].reason


def recorded(name):
    return json.loads((needs.PUBLIC_DATA / f"web-services/{name}.json").read_text())


@needs.public_data
def test_an_arxiv_paper_is_read_as_far_as_it_can_be(project, site, monkeypatch):
    monkeypatch.delenv("FINDOUT_ALLOW_HOSTS")
    site.add("/arxiv/api/query", recorded("arxiv-id")["text"])
    abstract = project.workspace.ingest(["arXiv:1605.08386"]).sources[0]
    assert (abstract.title, abstract.date, len(abstract.authors)) == (
        "Heat-bath random walks with Markov bases",
        "2016-05-26",
        2,
    )
    assert (abstract.extent, "Only the abstract" in abstract.notes[0]) == ("abstract", True)
    site.add("/arxiv/pdf/1605.08386v1", pdf(PROSE.split(". ")))
    site.add("/arxiv/pdf/1605.08386v1", "", status=404)
    full = project.workspace.ingest(["https://arxiv.org/pdf/1605.08386.pdf"]).sources[0]
    assert (full.extent, full.title, full.previous) == ("full", abstract.title, abstract.id)
    assert project.workspace.ingest(["1605.08386"]).sources[0].id == full.id


@needs.public_data
@pytest.mark.parametrize(
    ("reply", "cause"),
    [("arxiv-empty", "no paper"), ("arxiv-400", "400"), ("crossref-404", "documented form")],
)
def test_an_unknown_arxiv_id_fails(project, site, reply, cause):
    site.add("/arxiv/api/query", recorded(reply)["text"], status=400 if "400" in reply else 200)
    assert cause in project.workspace.ingest(["2401.99999"]).failed[0].reason


@needs.public_data
def test_a_doi_is_read_as_far_as_it_can_be(project, site):
    work = recorded("crossref-work")["json"]
    site.add(f"/crossref/works/{DOI}", json.dumps(work))
    site.add(f"/doi/{DOI}", "", status=403)
    record = project.workspace.ingest([f"doi:{DOI}"]).sources[0]
    assert (record.extent, record.doi, record.date, record.retracted) == (
        "record",
        DOI,
        "2012-03-21",
        False,
    )
    assert re.search("Only the bibliographic record.*403", record.notes[0])

    # Made up in the documented form: no recording has a retraction.
    work["message"]["updated-by"][0]["type"] = "retraction"
    site.pages.clear()
    site.add(f"/crossref/works/{DOI}", json.dumps(work))
    site.add(f"/doi/{DOI}", page(head='<meta name="citation_pdf_url" content="/file.pdf">'))
    site.add("/file.pdf", pdf(PROSE.split(". ")))
    full = project.workspace.ingest([f"https://doi.org/{DOI}"]).sources[0]
    assert (full.extent, full.read_as, full.title, full.retracted) == (
        "full",
        "pdf",
        record.title,
        True,
    )
    assert "RETRACTED" in project.cli("retrieve", "tide").out
    assert "RETRACTED" in project.workspace.check_quote(full.id, "Tide gauges").standing
    assert project.cli("synthesize", "tide gauges").status == 1


def test_a_token_in_a_url_is_not_stored(project, site):
    source = project.workspace.ingest(
        [site.add("/a", page()) + "?id=7&access_token=abcd1234efgh"]
    ).sources[0]
    assert source.origin == source.read_from == site.url("/a?id=7&access_token=redacted")


def test_a_doi_that_nobody_knows_fails_and_an_open_copy_is_found(project, site):
    assert "404" in project.workspace.ingest(["10.1000/none"]).failed[0].reason
    record = {
        "title": "Tides",
        "open_access": {"oa_url": site.add("/open.pdf", pdf(PROSE.split(". ")))},
    }
    site.add("/openalex/works/doi:10.1000/none", json.dumps(record))
    assert project.workspace.ingest(["10.1000/none"]).sources[0].read_from == site.url("/open.pdf")


@pytest.fixture
def filled(project):
    for number in range(30):
        project.write(
            f"docs/{number}.md",
            f"# Note {number}\n" + "tide " * (number % 5 + 1) + f"gauge{number % 3} wall",
        )
    workspace = project.workspace
    sources = workspace.ingest(["docs"]).sources
    project.write("docs/3.md", "tide tide wall, rewritten")
    workspace.ingest(["docs"])
    project.cli("source", "remove", sources[7].id)
    return workspace


def largest(folder):
    return max(
        (path for path in folder.iterdir() if path.is_file()), key=lambda path: path.stat().st_size
    )


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        lambda cache: shutil.rmtree(cache / "text"),
        lambda cache: (cache / "text/meta.json").write_text("{"),
        lambda cache: largest(cache / "text").write_bytes(
            b"\0" * largest(cache / "text").stat().st_size
        ),
        lambda cache: [path.write_bytes(b"garbage" * 999) for path in cache.glob("catalog.db*")],
        lambda cache: [path.unlink() for path in cache.glob("catalog.db*")],
    ],
)
@pytest.mark.slow
def test_a_damaged_index_is_rebuilt_and_ranks_the_same(project, filled, damage, tmp_path):
    expected = project.cli("retrieve", "tide gauge1 wall", "--json").json
    damage(project.folder / ".planning/.cache/library")
    assert project.cli("retrieve", "tide gauge1 wall", "--json").json == expected
    assert [hit.to_json() for hit in filled.retrieve("tide gauge1 wall")] == expected["hits"]


def test_snapshots_that_come_and_go_by_git_are_noticed(project, filled, tmp_path):
    best = filled.retrieve("rewritten")[0].source
    path = project.folder / f".research/sources/{best}.txt"
    content = path.read_bytes()
    path.unlink()
    assert filled.retrieve("rewritten") == []
    path.write_bytes(content.replace(b"\n", b"\r\n"))
    assert ids(filled.retrieve("rewritten")) == [best]
    clone = shutil.copytree(project.folder / ".research", tmp_path / "clone/.research").parent
    assert Workspace(clone).retrieve("tide wall") == filled.retrieve("tide wall")


def test_an_edited_snapshot_is_named_and_proves_nothing_until_it_is_read_again(project, filled):
    best = filled.retrieve("rewritten")[0].source
    path = project.folder / f".research/sources/{best}.txt"
    path.write_text(path.read_text().replace("wall, rewritten", "wall, rewritten and forged"))
    with pytest.raises(FindoutError, match="changed after it was read"):
        filled.check_quote(best, "rewritten and forged")
    assert filled.retrieve("rewritten") == []
    assert [each["id"] for each in project.cli("source", "list", "--json").json["damaged"]] == [
        best
    ]
    assert filled.ingest(["docs/3.md"]).sources[0].id == best
    assert ids(filled.retrieve("rewritten")) == [best]


def test_a_killed_ingest_loses_nothing_and_two_at_once_do_not_clash(project):
    for number in range(300):
        project.write(f"docs/{number}.md", f"Note {number} on the tide")
    killed = project.start("ingest", "docs")
    wait_until(lambda: len(list(project.folder.glob(".research/sources/*.txt"))) > 20)
    killed.kill()
    killed.communicate()
    stored = len(list(project.folder.glob(".research/sources/*.txt")))
    assert len(project.workspace.retrieve("tide", k=1000)) == stored
    both = [project.start("ingest", "docs", "--json") for _ in range(2)]
    assert [len(json.loads(each.communicate()[0])["sources"]) for each in both] == [300, 300]
    assert len(project.workspace.retrieve("tide", k=1000)) == 300
    assert len(list(project.folder.glob(".research/sources/*.txt"))) == 300
