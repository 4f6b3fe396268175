"""Tiers, a project's own rules, and retractions."""

import pytest

from findout import FindoutError
from findout.store.workspace import Store
from findout.web.quality.operations import rate
from findout.web.quality.rating import RULES_FILE, Rater
from support import crossref
from support.crossref import DOI
from support.documents import PROSE, page, pdf

NAMES_DOI = f'<meta name="citation_doi" content="{DOI}">'


@pytest.mark.parametrize(
    ("score", "evidence", "addresses"),
    [
        (10, "PRIMARY", "docs.python.org/3 arxiv.org/pdf/1706.03762 doi.org/10.1371/x W3.ORG./TR"),
        (10, "PRIMARY", "pubmed.ncbi.nlm.nih.gov/1 www.nature.com/articles/s41586-020-2649-2"),
        (10, "VENDOR", "www.anthropic.com/engineering docs.github.com/en aws.amazon.com/blogs"),
        (9, "PRIMARY", "www.nih.gov:443 gov.uk www.ons.gov.uk www.mhlw.go.jp who.int"),
        (9, "PRIMARY", "web.archive.org/web/2020/https://www.nih.gov/a"),
        (9, "EXPERT", "mit.edu www.u-tokyo.ac.jp www.ox.ac.uk/research unimelb.edu.au"),
        (7, "SECONDARY", "www.reuters.com/world www.nature.com/articles/d41586-020-1"),
        (7, "VENDOR", "docs.example.com example.readthedocs.io"),
        (5, "SECONDARY", "nih.gov.example.com gov.example.com example.com/nih.gov notreuters.com"),
        (5, "SECONDARY", r"nih.gov@example.com example.com\@nih.gov example.com?u=mit.edu edu.ch"),
        (5, "SECONDARY", "mit.edu/~doe mit.edu/%7Edoe mit.edu/a/../~doe people.csail.mit.edu/doe"),
        (5, "SECONDARY", "github.com/doe/x doe.github.io docs.google.com/d www.academia.edu/1"),
        (5, "SECONDARY", "discuss.python.org community.openai.com/t/1 doi.org/10.5281/zenodo.1"),
        (
            5,
            "SECONDARY",
            "web.archive.org/web/2020/http://example.com docs.github.io www.amazon.com",
        ),
        (
            5,
            "SECONDARY",
            "cs.stanford.edu/people/doe cs.ox.ac.uk/people/doe/blog web.mit.edu/doe/www",
        ),
        (9, "PRIMARY", "www.gov.uk/government/people/doe"),
        (5, "VENDOR", "www.reuters.com/sponsored/a"),
        (3, "SECONDARY", "old.reddit.com/r/x doe.medium.com forums.facebook.com www.wikihow.com"),
    ],
)
def test_tiers(score, evidence, addresses):
    ratings = {each: Rater().rate(f"https://{each}") for each in addresses.split()}
    assert {each: (it.score, it.evidence) for each, it in ratings.items()} == dict.fromkeys(
        ratings, (score, evidence)
    )


def test_a_redirect_is_rated_by_where_it_ends_but_a_doi_is_not():
    elsewhere = {"read_from": "https://example.com/a"}
    assert Rater().rate("https://www.nih.gov/out", **elsewhere).score == 5
    assert Rater().rate(f"https://doi.org/{DOI}", **elsewhere).score == 10


def test_the_command_shows_reasons_and_a_project_extends_the_rules(project):
    rules = """
        [[rule]]
        match = ["https://www.Example.org/handbook/", "mit.edu/~doe", "bücher.example"]
        score = 10
        reason = "ours"

        [[rule]]
        match = "reuters.com"
        score = 3
        evidence = "vendor"
        reason = "a rival"
    """
    project.write(RULES_FILE, rules)
    given = ["example.org/handbook/a", "<https://mit.edu/~doe>", "bücher.example", "reuters.com."]
    ratings = project.cli("rate", *given, "example.org/handbooks", "--json").json["ratings"]
    assert [(each["score"], each["evidence"]) for each in ratings] == [
        *[(10, "PRIMARY")] * 3,
        (3, "VENDOR"),
        (5, "SECONDARY"),
    ]
    assert "Authoritative (9): a government site (gov.uk)" in project.cli("rate", "gov.uk").out


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('[[rule]]\nmatch = "a.example"\nscore = 8\nreason = "x"', "line 3.*10, 9, 7, 5 or 3"),
        ('[[rule]]\nmatch = "a.example, b.example"\nscore = 9\nreason = "x"', "line 2.*not a host"),
        ('[[rule]]\nmatch = "a.example"\nscor = 9\nreason = "x"', "did you mean 'score'"),
        ("format = 2\nnew = 1", "format 2"),
    ],
)
def test_bad_rules_are_refused(project, rules, cause):
    project.write(RULES_FILE, rules)
    with pytest.raises(FindoutError, match=cause):
        Rater.of(Store(project.folder))


@pytest.mark.parametrize(
    "given", [[], ["two words"], ["ftp://a.example"], ["http://["], ["a.org"] * 201]
)
def test_what_is_not_an_address_is_refused(project, given):
    with pytest.raises(FindoutError) as refusal:
        rate(Store(project.folder), given)
    assert refusal.value.code == "usage"


@pytest.mark.parametrize(
    ("record", "status", "retracted", "note"),
    [
        (crossref.record("correction"), 200, False, ""),
        (crossref.record("expression_of_concern"), 200, False, "expression of concern"),
        (crossref.record("correction", "retraction", "retraction"), 200, True, "RETRACTED"),
        (crossref.record(title="RETRACTED: Tide gauges"), 200, True, "RETRACTED"),
        (crossref.record(), 404, None, "not checked"),
        (crossref.record(), 429, None, "not checked"),
        (crossref.record(**{"updated-by": 7}), 200, None, "not checked"),
    ],
)
def test_a_retraction_is_read_from_the_record(project, site, record, status, retracted, note):
    crossref.serve(site, record, status)
    (rating,) = rate(Store(project.folder), [f"https://a.example/doi/{DOI}/full"]).ratings
    (source,) = project.workspace.ingest([site.add("/a", page(head=NAMES_DOI))]).sources
    for each in (rating, source):
        assert each.retracted is retracted
        assert note in " ".join(each.notes)
    assert rating.score == (3 if retracted else 5)


def test_offline_asks_nobody(project, site):
    (rating,) = rate(Store(project.folder), [DOI], offline=True).ratings
    assert (rating.score, rating.retracted, site.requests) == (10, None, [])


def test_a_pdf_by_url_takes_its_record(project, site):
    crossref.serve(site, crossref.record("retraction"))
    content = pdf(["# Tide gauges of the north", f"doi:{DOI}", *PROSE.split(". ")])
    (source,) = project.workspace.ingest([site.add("/a.pdf", content, "application/pdf")]).sources
    assert (source.retracted, source.publication.names[0].family) == (True, "Doe Roe")


def test_a_page_cannot_borrow_the_record_of_another_work(project, site):
    crossref.serve(site, crossref.record(title="On a quite different matter"))
    (source,) = project.workspace.ingest([site.add("/a", page(head=NAMES_DOI))]).sources
    assert (source.title, source.doi, source.retracted) == ("Tide gauges", None, None)


def test_a_failed_look_up_is_never_clean_and_undoes_no_retraction(project, site):
    url, seen = site.add("/a", page(head=NAMES_DOI)), []
    for notices, status in (((), 503), ((), 200), ((), 503), (("retraction",), 200), ((), 503)):
        crossref.serve(site, crossref.record(*notices), status)
        seen.append(project.workspace.ingest([url]).sources[0].retracted)
    assert seen == [None, False, None, True, True]
