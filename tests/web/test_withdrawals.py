"""Made up in the services' forms: no recording has a withdrawal or a reinstatement."""

import pytest

from findout.store.search_config import Search
from findout.web.arxiv import is_withdrawn
from findout.web.crossref import crossref_work
from findout.web.fetch import Fetcher
from findout.web.search.catalogues import Arxiv
from support import crossref

FEED = f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:x="http://arxiv.org/schemas/atom"><entry>
<id>http://arxiv.org/abs/2401.00001v2</id><title>Tide gauges</title><summary>Tides rise.</summary>
<x:doi>{crossref.DOI}</x:doi><x:comment>This paper has been
withdrawn by the author</x:comment></entry></feed>"""


def test_a_withdrawn_arxiv_paper_is_retracted_whatever_its_journal_says(project, site):
    site.add("/arxiv/api/query", FEED)
    crossref.serve(site, crossref.record())
    assert project.workspace.ingest(["arXiv:2401.00001"]).sources[0].retracted is True
    assert Arxiv(Search()).read(FEED.encode()).listings[0].retracted is True


@pytest.mark.parametrize(
    ("comment", "abstract", "withdrawn"),
    [
        ("Withdrawn: an error in Lemma 2", "", True),
        ("arXiv admin note: withdrawn by arXiv administrators", "", True),
        ("", "This article was withdrawn for an error.", True),
        ("12 pages. The paper was withdrawn from the workshop", "", False),
        ("Replaces a withdrawn version", "", False),
        ("", "Withdrawn papers are still cited. Each says: this paper has been withdrawn.", False),
    ],
)
def test_only_a_papers_own_withdrawal_counts(comment, abstract, withdrawn):
    assert is_withdrawn(comment, abstract) is withdrawn


@pytest.mark.parametrize(("year", "retracted"), [(2019, False), (2022, True), (None, True)])
def test_a_reinstatement_lifts_only_an_earlier_retraction(site, year, retracted):
    record = crossref.record("retraction", "reinstatement")
    for notice, of in zip(record["updated-by"], (year, 2021), strict=True):
        notice["updated"] = {"date-parts": [[of]]}
    crossref.serve(site, record)
    work = crossref_work(Fetcher(), crossref.DOI)
    assert (work.retracted, work.doubts) == (retracted, ("reinstatement",))
