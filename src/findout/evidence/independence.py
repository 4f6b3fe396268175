"""Whether two sources are two, or one source met twice."""

import re
from collections.abc import Iterator
from functools import lru_cache

from findout.library.quotes.check import check_quote
from findout.library.snapshots import Snapshot
from findout.web.identifiers import doi_of, key_of, references_in, unarchived
from findout.web.sites import host_of, site_of

HASH = re.compile(r"\(?content_hash: ?(?:sha256:)?[0-9a-fA-F]+\b\)?")

# Hosts of many authors' papers. On these the work counts, not the site.
_PAPER_HOSTS = """
    aclanthology.org academic.oup.com ajol.info ams.org annualreviews.org arxiv.org
    ascelibrary.org biomedcentral.com biorxiv.org bmj.com cell.com chemrxiv.org copernicus.org
    core.ac.uk dl.acm.org doi.org drops.dagstuhl.de elifesciences.org eprint.iacr.org
    europepmc.org figshare.com frontiersin.org hal.science ieeexplore.ieee.org iopscience.iop.org
    jamanetwork.com jmlr.org journals.aps.org journals.sagepub.com jstor.org link.springer.com
    mdpi.com medrxiv.org nature.com nber.org ncbi.nlm.nih.gov nejm.org neurips.cc nips.cc
    ojs.aaai.org onlinelibrary.wiley.com openaccess.thecvf.com openreview.net osf.io peerj.com
    plos.org pnas.org proceedings.mlr.press pubs.acs.org pubs.rsc.org researchgate.net
    scielo.br science.org sciencedirect.com semanticscholar.org ssrn.com tandfonline.com
    thelancet.com usenix.org vldb.org zenodo.org
"""
_PAPER_HOST = re.compile(rf"(?:.*\.)?(?:{'|'.join(map(re.escape, _PAPER_HOSTS.split()))})")
_HOST = r"(?:[a-z0-9-]+\.)+[a-z]{2,}"
_BARE_ADDRESS = re.compile(rf"\bwww\.[\w.-]+\S*|(?<![\w./@-]){_HOST}/\S*|\A{_HOST}(?=\s|\Z)")
_WORD = re.compile(r"[a-z0-9]+|[^\W_]")
# On ASCII, this and `split` find the same words several times sooner.
_SPACES = {code: " " for code in range(128) if not chr(code).isalnum()}
_WORDS_A_SHINGLE = 5
_SHARED_BY_COPIES = 0.9


def address_in(text: str) -> str | None:
    """The first URL, DOI or arXiv id in an asserted source's text."""
    text = HASH.sub(" ", re.sub(r"(?i)\bhttps?://", lambda scheme: scheme[0].lower(), text)).strip()
    if found := references_in(text):
        return found[0][1]
    bare = _BARE_ADDRESS.search(text)
    return f"https://{bare[0].rstrip('.,;)')}" if bare else None


def marks_of_text(text: str, address: str | None) -> frozenset[str]:
    """Sources that share a mark are not independent. Nor is one that has none."""
    if address and (marks := frozenset(_marks_of_address(address))):
        return marks
    words = " ".join(re.findall(r"[\w+#]+", HASH.sub("", text).casefold()))
    return frozenset() if words in ("", "unspecified") else frozenset({f"text:{words}"})


def marks_of_snapshot(snapshot: Snapshot) -> frozenset[str]:
    marks = {f"sha256:{snapshot.text_sha256}", f"origin:{snapshot.origin}"}
    for address in (snapshot.origin, snapshot.doi):
        marks.update(_marks_of_address(address or ""))
    if snapshot.read_from and (key_of(snapshot.origin) or "").startswith("url:"):
        marks.update(_marks_of_address(snapshot.read_from))  # a redirect leads to the real site
    return frozenset(marks)


def is_copy(one: Snapshot, one_quote: str, other: Snapshot, other_quote: str) -> bool:
    """A mirror or a reprint: each holds the other's quote, and nearly all of the shorter."""
    if _differ_in_words(one.text, other.text):
        return False
    ours, theirs = _shingles(one.text), _shingles(other.text)
    if len(ours & theirs) < _SHARED_BY_COPIES * max(1, min(len(ours), len(theirs))):
        return False  # first, since to look for a quote that is not there is slow
    return check_quote(other, one_quote).found and check_quote(one, other_quote).found


def _marks_of_address(address: str) -> Iterator[str]:
    address = unarchived(address)
    key, host = key_of(address), host_of(address)
    if key and not key.startswith("url:"):
        yield key
    elif key and host and _PAPER_HOST.fullmatch(host):
        path = key.partition("?")[0] if "10." in key else key
        work = re.sub(r"(?:v\d+)?(?:[./](?:full|abstract|e?pdf|html|fulltext))*/?$", "", path)
        doi = doi_of(work[work.find("/10.") + 1 :]) if "/10." in work else None
        yield f"doi:{doi}" if doi else re.sub(r"/(?:abs|pdf|forum|full)\b", "", work)
    elif key and host:
        yield f"site:{site_of(host)}"


def _differ_in_words(one: str, other: str) -> bool:
    """Whether each has too many words that the other lacks for their shingles to agree. Such a
    word starts a shingle that is not shared, and a text has fewer shingles than words."""
    vocabularies = _vocabulary(one), _vocabulary(other)
    shared = len(vocabularies[0][0] & vocabularies[1][0])
    return all(
        len(starts) - shared - _WORDS_A_SHINGLE > (1 - _SHARED_BY_COPIES) * length
        for starts, length in vocabularies
    )


def _words(text: str) -> list[str]:
    text = text.casefold()
    return text.translate(_SPACES).split() if text.isascii() else _WORD.findall(text)


@lru_cache(maxsize=256)
def _vocabulary(text: str) -> tuple[frozenset[str], int]:
    words = _words(text)
    return frozenset(words), len(words)


@lru_cache(maxsize=256)
def _shingles(text: str) -> frozenset[int]:
    words = _words(text)
    shingles = zip(*(words[at:] for at in range(_WORDS_A_SHINGLE)), strict=False)
    return frozenset(map(hash, shingles))
