"""A check's result as plain text, for a terminal or an agent."""

from collections import Counter
from collections.abc import Iterator

from findout.store.text import count, one_line, shorten
from findout.survey.check.results import Citation, ReportCheck


def check_lines(result: ReportCheck, *, only_problems: bool = False) -> Iterator[str]:
    for each in result.citations:
        if each.state != "ok" or not only_problems:
            yield from _citation_lines(each)
            yield ""
    if result.uncited:
        lines = list(dict.fromkeys(str(each.line) for each in result.uncited))
        yield (
            f"Not checked: {count(len(result.uncited), 'sentence')} with a quote or a number but "
            f"no citation (line {', '.join(lines[:15])}{', ...' * (len(lines) > 15)})."
        )
    yield from (f"{result.file}: {problem}" for problem in result.problems)
    if result.citations:
        states = Counter(each.state for each in result.citations)
        tally = ", ".join(f"{number:,} {state}" for state, number in states.most_common())
        yield f"{count(len(result.citations), 'citation')}: {tally}."
        yield "ok means that the source, its quotes and its numbers are there, not that it agrees."


def _citation_lines(citation: Citation) -> Iterator[str]:
    is_label = citation.marker.endswith(("]", ")"))
    marker = f" {citation.marker}" if is_label and citation.marker != citation.origin else ""
    yield f"{citation.state}: line {citation.line}{marker} {one_line(citation.origin)}"
    if citation.rating:
        about = f"{citation.source}, {citation.standing}; {citation.rating.summary}"
        yield f"  source:  {shorten(citation.title or '', 80)} [{about}]"
    yield f"  claim:   {shorten(citation.claim, 240) or '(none: the source is only listed)'}"
    yield from (f"  problem: {problem}" for problem in citation.problems)
    found = [
        (f'"{shorten(each.text, 60)}"' if each in citation.quotes else each.text)
        + ("" if each.source == citation.source else f" (in {each.source})")
        for each in (*citation.quotes, *citation.numbers)
        if each.found
    ]
    if found:
        yield f"  found:   {'; '.join(found)}"
    if nearest := citation.nearest:
        page = f" (page {nearest.page})" if nearest.page else ""
        yield f"  nearest: {shorten(nearest.text, 400)}{page}"
    yield from (f"  note:    {note}" for note in citation.notes)
