"""A synthesis as Markdown, in GRD's layout. Code writes every reference."""

import json
from collections.abc import Iterable, Iterator

from findout.research.synthesis.content import Claim, Content, Statement
from findout.store.markdown import inline


def document_text(content: Content, front_matter: dict[str, object], *, by_model: bool) -> str:
    fields = "".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front_matter.items()
    )
    return (
        f"---\n{fields}---\n\n"
        + "\n\n".join(_blocks(content, str(front_matter["input_query"]), by_model))
        + "\n"
    )


def _list(lines: Iterable[str], otherwise: str) -> str:
    return "\n".join(f"- {line}" for line in lines) or otherwise


def _cited(statements: Iterable[Statement]) -> Iterator[str]:
    return (f"{inline(each.text)} \\[{', '.join(each.claims)}\\]" for each in statements)


def _blocks(content: Content, topic: str, by_model: bool) -> Iterator[str]:
    yield f"# Synthesis: {inline(topic)}"
    yield (
        "A model wrote the statements. Code located each quote and checked each number against it: "
        "that shows that the source says those words, not that they support the statement."
        if by_model
        else "No model was used: these are the sources' own sentences, chosen and grouped by code."
    )
    needs_a_model = "Not looked for: that takes a model."
    yield "## Compendium"
    yield "### Overall"
    yield _list(_cited(content.overall), "Nothing that was proposed was borne out.")
    for theme in content.themes:
        yield f"### Theme: {inline(theme.title)}"
        yield _list(_cited(theme.statements), "")
    yield "### Conflicts"
    yield _list(_cited(content.conflicts), "None was found." if by_model else needs_a_model)
    yield "## Open Questions"
    yield "### Gaps"
    yield _list(map(inline, content.gaps), "None was named.")
    yield "### Candidate hypotheses"
    yield "\n".join(
        f"{each.rank}. **{inline(each.statement)}** {inline(each.rationale)} "
        f"\\[{', '.join(each.claims)}\\]"
        for each in content.candidates
    ) or ("None." if by_model else needs_a_model)
    yield "## Sources"
    for source in dict.fromkeys(claim.source for claim in content.claims):
        claims = [claim for claim in content.claims if claim.source == source]
        yield f"### {inline(claims[0].title)}"
        yield f"`{source}`, {claims[0].standing}: {inline(claims[0].origin)}"
        yield _list(map(_claim, claims), "")
    if content.dropped:
        yield "## Dropped"
        # Their words are left out: an invention should not reach a reader, even struck through.
        yield (
            f"{len(content.dropped)} proposed statements failed a check. The run's journal "
            f"lists them."
        )


def _claim(claim: Claim) -> str:
    quoted = f"\u201c{inline(claim.quote)}\u201d" + (f" (page {claim.page})" if claim.page else "")
    is_restated = claim.statement.split() != claim.quote.split()
    return f"**{claim.id}** " + (
        f"{inline(claim.statement)}\n  > {quoted}" if is_restated else quoted
    )
