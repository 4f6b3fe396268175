"""A session's report. What was checked is kept apart from what was only said."""

import re
from collections.abc import Iterator, Sequence

from findout.evidence.finding import Finding
from findout.evidence.findings import Findings
from findout.evidence.grades import GRADES, WITHDRAWN, is_strong
from findout.library.operations import Library
from findout.store.markdown import inline
from findout.survey.markup import block, cited, quoted, remark, section
from findout.survey.sessions.progress import findings_of, progress_of
from findout.survey.sessions.sources import Numbered, lines_by_tier, numbered
from findout.survey.sessions.stored import Session
from findout.web.identifiers import key_or_self


def report_text(
    library: Library,
    session: Session,
    title: str | None,
    *,
    with_sources: bool,
    with_gaps: bool,
    known: Findings | None = None,
) -> str:
    known = known or Findings(library.store)
    sources, progress = numbered(library, session.sources), progress_of(library, session, known)
    findings, lost = findings_of(known, session)
    findings.sort(key=lambda each: -GRADES.index(each.grade))
    checked = [each for each in findings if _is_checked(each)]
    rest = [each for each in findings if not _is_checked(each)]
    caution = "No located quote bears these out, so they may be wrong."
    method = (
        f"Searches: {progress.searches}. Sources read: {progress.sources}. "
        f"Asserted, not read: {progress.asserted}. "
        + f"Retracted, or only a record: {progress.not_counted}. " * bool(progress.not_counted)
        + f"Failed searches: {progress.failed_searches}. " * bool(progress.failed_searches)
        + f"A {session.effort} question calls for {progress.targets}"
        + (f", and this has {' and '.join(progress.unmet)}." if progress.unmet else ".")
    )
    parts = [
        f"# {inline(title or session.query)}",
        *([f"Question: {inline(session.query)}"] if title else []),
        *(
            []
            if progress.sources or checked
            else ["**No source was read, so nothing here is checked.**"]
        ),
        *section("Findings", _finding_lines(checked, sources)),
        *section("Not verified", [caution, "", *_finding_lines(rest, sources)] if rest else []),
        *section("Gaps", (f"- {block(gap)}" for gap in session.gaps if with_gaps)),
        *section("Sources", lines_by_tier(sources if with_sources else [])),
        *section("Method", [method, *(f"Left out: {remark(why)}" for why in lost)]),
    ]
    return "\n\n".join(parts) + "\n"


def _is_checked(finding: Finding) -> bool:
    return is_strong(finding.grade) and not finding.asserted and finding.status not in WITHDRAWN


def _finding_lines(findings: Sequence[Finding], sources: Sequence[Numbered]) -> Iterator[str]:
    numbers = {key_or_self(each.url): each.number for each in sources}

    def unmarked(marker: re.Match[str]) -> str:
        """A marker that the caller typed is no citation, and must not look like one."""
        named = re.findall(r"\d+", marker[1])
        unknown = set(map(int, named)) - set(numbers.values())
        never = ", which was never added" * bool(unknown)
        return f"(said to be from source {', '.join(named)}{never})"

    for finding in findings:
        claim = re.sub(r"(?<![\w\]])\[(\d{1,4}(?:(?:, ?|\]\[)\d{1,4})*)\]", unmarked, finding.claim)
        support = [(numbers.get(key_or_self(each.origin or "")), each) for each in finding.sources]
        remarks = [finding.grade, f"finding {finding.id}"]
        remarks += [finding.status] if finding.status in WITHDRAWN else []
        text = cited(block(claim), (n for n, _ in support if n))
        yield f"- {text} ({', '.join(remarks)})"
        for number, each in support:
            where = f"[{number}]" if number else inline(each.text)
            said = f"{quoted(each.quote)} {where}" if each.quote else where
            standing = "" if each.standing == "verified" else f" ({inline(each.standing)})"
            yield f"  - {said}{f', page {each.page}' if each.page else ''}{standing}"
