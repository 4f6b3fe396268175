"""Whether a source that exists is the one that a claim or an entry means."""

import re
from functools import lru_cache

from findout.evidence.citations.names import names_in
from findout.library.snapshots import Snapshot
from findout.library.terms import content_terms, terms_of
from findout.survey.check.addresses import addresses_in
from findout.survey.check.entries import YEAR, Entry
from findout.survey.support.statements import is_english, is_unrelated, stems_of
from findout.web.identifiers import arxiv_id_of, doi_of

_ADDRESS = re.compile(r"\S*(?:[/:]\S|\d\.\d)\S*")
_FOREIGN = re.compile(
    r"[^\W\d_a-z\u00c0-\u024f\u0370-\u03ff]{2}|\b(?:der|das|und|ist|nicht|von|le|les|des|est|une"
    r"|el|los|las|que|del|por|il|che|het|een|och|não|uma)\b"
)
_OF_AN_ENTRY = "accessed retrieved available online official website homepage documentation"
_FEWEST_WORDS_OF_A_TITLE = 3


def is_on_another_matter(claim: str, snapshot: Snapshot) -> bool:
    return (
        len(stems_of(claim)) > 1
        and not _may_translate(claim, snapshot)
        and not stems_of(claim) & _stems(snapshot.text)
        and is_unrelated(claim, _described(snapshot))
    )


def names_another_work(entry: Entry, snapshot: Snapshot) -> bool:
    """An invented reference often carries a real address."""
    return _is_not_the_record(entry.words, snapshot) or _is_not_the_page(entry, snapshot)


def _is_not_the_record(entry: str, snapshot: Snapshot) -> bool:
    words = _ADDRESS.sub("", entry)
    written = set(content_terms(terms_of(words)))
    if not (doi_of(snapshot.origin) or arxiv_id_of(snapshot.origin)) or not snapshot.authors:
        return False
    title = set(content_terms(terms_of(snapshot.title)))
    family = {term for name in names_in(snapshot.authors[:3]) for term in terms_of(name.family)}
    is_bibliographic = len(written) >= 5 and bool(re.search(YEAR, words))
    return is_bibliographic and len(title & written) < len(title) / 2 and not family & written


def _is_not_the_page(entry: Entry, snapshot: Snapshot) -> bool:
    """An entry may describe a page instead of naming it, so the page's own words will do too."""
    text, found = entry.block.text, addresses_in(entry.block, is_entry=True)
    if len(found) != 1 or _may_translate(text, snapshot):
        return False
    linked, before = (_ADDRESS.sub("", text[a:b]) for a, b in (found[0][:2], (0, found[0].start)))
    marked = re.search(r'["\u201c]([^"\u201d]+)["\u201d]', before)
    title = linked if len(stems_of(linked)) > 1 else marked[1] if marked else None
    words = {each for each in stems_of(title or before) if len(each) > 1 and each.isalpha()}
    words -= stems_of(_OF_AN_ENTRY)
    if len(words) < _FEWEST_WORDS_OF_A_TITLE:
        return False
    named = words & stems_of(_described(snapshot))
    held = named | (words & _stems(snapshot.text))
    if title is None:  # its words are mixed with authors and publishers, which a page may not give
        return not named and len(held) < len(words) / 3
    return len(named) < len(words) / 2 and len(held) < 2 * len(words) / 3


def _may_translate(text: str, snapshot: Snapshot) -> bool:
    opening = snapshot.text[:3000]
    return not is_english(opening) or (not is_english(text) and bool(_FOREIGN.search(text.lower())))


def _described(snapshot: Snapshot) -> str:
    container = snapshot.publication.container if snapshot.publication else ""
    return " ".join((snapshot.title, snapshot.origin, container, *snapshot.authors))


_stems = lru_cache(maxsize=16)(stems_of)
