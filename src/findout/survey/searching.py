"""Search with the library as one more provider, and its results as text."""

from collections.abc import Iterator, Sequence
from functools import partial

from findout.library.operations import Library
from findout.library.scan import patterns
from findout.library.sentences import excerpt
from findout.library.snapshots import warning
from findout.library.terms import content_terms, terms_of
from findout.store import markdown
from findout.store.text import count, one_line
from findout.web.search.operations import Searcher
from findout.web.search.results import Listing, Page, Searched

# The library always has a nearest passage. It is a result only with this much of the query in it.
_LEAST_SHARE = 0.5
_SNIPPET = 400


def searcher_for(library: Library, providers: Sequence[str] | None = None) -> Searcher:
    return Searcher(library.store, providers, partial(_in_library, library))


def _in_library(library: Library, query: str, most: int) -> Page:
    wanted, found = set(content_terms(terms_of(query))), library.retrieve(query, 3 * most)
    listings: dict[str, Listing] = {}
    for hit in found.hits:
        present = wanted.intersection(terms_of(f"{hit.title} {hit.text}"))
        if hit.kind != "own" and len(present) >= _LEAST_SHARE * len(wanted):
            listing = Listing(
                url=hit.origin,
                title=hit.title or one_line(hit.origin),
                snippet=one_line(excerpt(hit.text, query, _SNIPPET)),
                retracted=hit.retracted,
                source=hit.source,
            )
            listings.setdefault(hit.source, listing)
    notes = [f"{each.id} was not searched. {each.reason}" for each in found.damaged[:3]]
    return Page(listings=list(listings.values())[:most], notes=notes)


def scanned(searched: Searched) -> Searched:
    results = []
    for each in searched.results:
        flags = patterns.categories_in(f"{each.title}\n{each.snippet}")
        results.append(each.model_copy(update={"flags": flags}))
    return searched.model_copy(update={"results": results})


def result_lines(searched: Searched) -> Iterator[str]:
    """In Markdown, which a chat client will render."""
    for failure in searched.failed:
        yield from (f"Failed: {markdown.inline(failure.message)} {failure.next}", "")
    for place, result in enumerate(searched.results, 1):
        found = f"from {', '.join(result.providers)}" + f" ({result.source})" * bool(result.source)
        rating = f"{result.score}/10 {result.tier}: {markdown.inline(result.reason)}"
        yield f"{place}. {warning(result.flags)}{markdown.inline(result.title)}"
        yield f"   {_address(result.url)}"
        yield f"   {'; '.join(filter(None, (rating, result.date, found)))}"
        yield from [f"   Excerpt: {markdown.inline(result.snippet)}"] if result.snippet else []
    asked = ", ".join(name + " (cached)" * (name in searched.cached) for name in searched.asked)
    others = "; the others failed" if searched.failed else ""
    yield f"{count(len(searched.results), 'result')}. Searched: {asked}{others}."
    yield from (f"Note: {markdown.inline(note)}" for note in searched.notes)


def _address(url: str) -> str:
    """As it can be copied: with no escapes, and nothing that Markdown would act on."""
    return one_line(url).translate({ord(c): f"%{ord(c):02X}" for c in "<>[]`"})
