"""A search against a finding, run and recorded by findout. Judging what turns up is not code's."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from findout.evidence.finding import Finding
from findout.evidence.findings import Findings, Recorded
from findout.library.hits import Hit
from findout.library.operations import Library
from findout.library.quotes.locate import locate
from findout.library.scan.patterns import categories_in
from findout.library.sentences import excerpt
from findout.library.snapshots import warning
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.markdown import inline
from findout.store.records import Record
from findout.store.text import count, one_line, shorten
from findout.store.workspace import Store

_MOST_QUERIES, _HITS_A_QUERY, _MOST_SHOWN = 5, 5, 10
_AGAINST = "contradicts failed limitation exception incorrect disputed"


class TurnedUp(Record):
    """From the web it is only a search engine's excerpt, and has no `source`."""

    source: str | None
    origin: str
    title: str
    standing: str
    text: str


class Disconfirmation(Record):
    finding: Recorded
    queries: list[str]
    searched: list[str]
    not_searched: list[str]
    turned_up: list[TurnedUp]


def disconfirm(
    findings: Findings, finding_id: str, queries: Sequence[str] = (), *, web: bool = False
) -> Disconfirmation:
    finding = findings.get(finding_id)
    if len(queries) > _MOST_QUERIES:
        raise FindoutError("too_large", f"There are over {_MOST_QUERIES} queries.", "Use fewer.")
    asked = [one_line(given_text(q, "query", limit=LONGEST_LINE, required=True)) for q in queries]
    # Always the claim itself too: what contradicts a claim is in the claim's own words.
    asked = [
        shorten(one_line(finding.claim), 300),
        *(asked or [f"{one_line(finding.title)} {_AGAINST}"]),
    ]
    searched: list[str] = []
    not_searched: list[str] = []
    lists: list[list[TurnedUp]] = []
    stores = {each.root: each for each in (findings.store, *findings.citing.nearby)}
    for library in map(Library, stores.values()):
        cited = {each.origin for each in finding.sources}
        others = [s for s in library.sources().sources if s.kind != "own" and s.origin not in cited]
        if others:
            searched.append(f"the library ({count(len(others), 'source')} that it does not cite)")
            lists += [list(_from_library(library, query, finding)) for query in asked]
    if web:
        lists += _from_web(findings.store, asked, searched, not_searched)
    if not searched:
        raise FindoutError(
            "nothing_to_search",
            "Gate disconfirmation: the library holds no source that this finding does not cite, so "
            "a search of it would show nothing.",
            "Ingest other sources, or call "
            f"{findings.spell('finding_disconfirm', id=finding.id, web=True)}.",
        )
    in_turn = (each for rank in zip_longest(*lists) for each in rank if each)
    turned_up = list({(each.origin, each.text): each for each in in_turn}.values())[:_MOST_SHOWN]
    lines = [
        f"On {today()} findout searched {' and '.join(searched)} for: "
        + "; ".join(f'"{inline(query)}"' for query in asked)
        + (". It did not judge what turned up:" if turned_up else ". Nothing turned up."),
        *(
            f"- {inline(t.origin)} ({t.standing}): {inline(shorten(t.text, 200))}"
            for t in turned_up
        ),
        *(f"Not searched: {inline(each)}" for each in not_searched),
    ]
    return Disconfirmation(
        finding=findings.add_disconfirmation(finding.id, "\n".join(lines)),
        queries=asked,
        searched=searched,
        not_searched=not_searched,
        turned_up=turned_up,
    )


def _from_library(library: Library, query: str, finding: Finding) -> Iterator[TurnedUp]:
    """A cited source may qualify its own words elsewhere, so only the quoted passages are out."""

    def is_quoted(hit: Hit) -> bool:
        quotes = (each.quote for each in finding.sources if each.source == hit.source)
        return any(quote and locate(quote, hit.text, (), is_markdown=True) for quote in quotes)

    hits = library.retrieve(query, _HITS_A_QUERY * 3).hits
    for hit in [h for h in hits if h.kind != "own" and not is_quoted(h)][:_HITS_A_QUERY]:
        yield TurnedUp(
            source=hit.source,
            origin=hit.origin,
            title=hit.title,
            standing=hit.standing,
            text=warning(hit.flags) + excerpt(hit.text, query, 600),
        )


def _from_web(
    store: Store, queries: Sequence[str], searched: list[str], not_searched: list[str]
) -> list[list[TurnedUp]]:
    from findout.web.search.operations import Searcher

    searcher = Searcher(store)
    replies = [searcher.search(query, _HITS_A_QUERY) for query in queries]
    providers = dict.fromkeys(name for reply in replies for name in reply.asked)
    searched.append(f"the web ({', '.join(providers)})")
    not_searched += dict.fromkeys(each.message for reply in replies for each in reply.failed)
    return [
        [
            TurnedUp(
                source=None,
                origin=each.url,
                title=each.title,
                standing="not read",
                text=warning(categories_in(f"{each.title}\n{each.snippet}"))
                + shorten(one_line(each.snippet), 600),
            )
            for each in reply.results
        ]
        for reply in replies
    ]
