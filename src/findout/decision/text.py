"""Decisions in words. research.md's clients read the labels, so new text goes after them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from findout.decision.project import Initialised, Known
from findout.decision.results import CandidateList, Done
from findout.decision.status import Status, at_most
from findout.evidence.text import advisories
from findout.store.text import count, one_line, shorten

if TYPE_CHECKING:
    from findout.decision.upgrade import Upgrade

_MOST_LINES = 40


def done_lines(done: Done) -> list[str]:
    return [done.message, *advisories(done.advisories)]


def initialised_lines(made: Initialised) -> Iterator[str]:
    what = "Multi-project root" if made.kind == "root" else "Research project"
    state = "initialized" if made.is_new else "already there, and left as it is,"
    yield from (f"{what} {state} at {made.path}", f"ID: {made.id}")
    yield from (f"WARNING: {each}" for each in made.notes)


def registered_lines(known: Known) -> Iterator[str]:
    yield from (f"Registered: {known.path}", f"ID: {known.id}", f"Name: {known.name}")
    yield from _about(known.question, known.context)
    if known.kind == "root":
        yield f"This is a root of {count(len(known.subprojects), 'subproject')}, also registered:"
        yield from (f"  {each.name}: research_id {each.id}" for each in known.subprojects)
    yield from (f"WARNING: {each}" for each in known.notes)


def status_lines(status: Status) -> Iterator[str]:
    yield from (f"## {one_line(status.name)} \u2014 Research Status", "")
    yield f"**Phase:** {status.phase}"
    yield f"**Criteria locked:** {'Yes' if status.criteria_locked else 'No'}"
    reviewers = shorten("; ".join(status.reviewers), 300)
    yield f"**Peer review logged:** {f'Yes ({reviewers})' if reviewers else 'No'}"
    yield from (f"**TBD items remaining:** {status.open_claims}", "")
    grades = ", ".join(f"{many:,} {grade}" for grade, many in status.grades.items())
    yield f"**Findings ({status.findings}):** {grades}".rstrip()
    if status.findings > len(status.latest):
        yield f"  The latest {len(status.latest)}:"
    yield from (f"  {line}" for line in status.latest)
    yield from ("", f"**Candidates ({len(status.candidates)}):**")
    yield from at_most([f"  {line}" for line in _candidates(status)], _MOST_LINES)
    yield from ("", "**Phase history:**")
    for each in status.timeline[-_MOST_LINES:]:
        note = f" ({shorten(one_line(each.note), 200)})" if each.note else ""
        yield f"  {each.date} \u2192 {each.phase}{note}"
    yield ""
    yield from _about(status.question, status.context)
    yield f"**Evidence policy:** {status.evidence_policy}"
    if status.disputes:
        disputes = [f"{each.finding} by {each.reviewer}" for each in status.disputes]
        yield f"**Disputed:** {'; '.join(at_most(disputes, 10))}"
    yield "**Integrity issues:**" if status.problems else "**Integrity:** All checks passed."
    yield from (f"  - {shorten(each, 400)}" for each in status.problems)
    yield from ("", f"**Next:** {status.next}")


def candidate_lines(listed: CandidateList) -> Iterator[str]:
    if not listed.candidates:
        yield "No candidates yet."
    else:
        yield from ("Verdict | Title", "------- | -----")
        yield from (f"{one_line(c.verdict)} | {one_line(c.title)}" for c in listed.candidates)
        yield from ("", f"Slugs, in that order: {', '.join(c.slug for c in listed.candidates)}")
    yield from listed.problems


def upgrade_lines(done: "Upgrade") -> Iterator[str]:
    yield f"Fetched {count(len(done.fetched), 'source')}."
    yield from (f"Not read: {each.origin}: {each.reason}" for each in done.not_read)
    yield from done.problems
    fallen = done.no_longer_hold
    yield f"Grades that no longer hold under the strict policy: {len(fallen) or 'none'}."
    for each in fallen:
        where = f"{each.project}: " * (len(done.projects) > 1)
        yield ""
        yield f"{where}{each.id} | {each.evidence} counts as {each.grade} | {one_line(each.title)}"
        yield f"  Why: {each.why}."
        yield from [f"  Nearest in {each.source}: {each.nearest}"] if each.nearest else []
        yield f"  Next: {each.next}"
    yield ""
    if done.made_strict:
        yield "The evidence policy is strict."
    else:
        yield "Nothing was changed." if done.dry_run else "The policy is a person's to change."


def _about(question: str | None, context: str | None) -> Iterator[str]:
    for label, text in (("Question", question), ("Context", context)):
        if text:
            yield f"**{label}:** {shorten(text, 2000)}"


def _candidates(status: Status) -> Iterator[str]:
    for each in status.candidates:
        state = [each.slug, "scored" * each.is_scored]
        state += [count(len(each.open_claims), "open claim")] if each.open_claims else []
        title = shorten(one_line(each.title), 100)
        yield f"{title} \u2014 {each.verdict} ({', '.join(filter(None, state))})"
