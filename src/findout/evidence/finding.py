"""One finding: its file in research.md's format, and what it earns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from findout.evidence.grades import (
    STATUSES,
    Assessment,
    Grade,
    assess,
    grade_named,
    is_strong,
    lower,
)
from findout.evidence.independence import HASH
from findout.evidence.policy import Policy
from findout.evidence.sources import Cited, Entry, Scales, Weighed, entries_in
from findout.library.snapshots import warning
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.front_matter import Page
from findout.store.markdown import inline
from findout.store.records import Record
from findout.store.sections import section, with_section
from findout.store.workspace import Store

NO_CAVEATS = "None identified yet."
_GENERATED_QUOTES = re.compile(r"(?m)^> \*\*(?:Source\b|Evidence:).*\n?(?:>.*\n?)*")


class Finding(Record):
    """`evidence` is the grade in the file, and `grade` what it counts as. Where those differ,
    `problem` says why. It is `asserted` if its grade rests on what findout did not check."""

    id: str
    title: str
    status: str
    evidence: str
    grade: Grade
    asserted: bool
    problem: str | None
    claim: str
    sources: list[Cited]
    disconfirmation: str | None
    caveats: str
    created: str
    path: str

    @property
    def label(self) -> str:
        return grade_label(self.evidence, self.grade, self.asserted)

    @property
    def has_caveats(self) -> bool:
        return self.caveats not in ("", NO_CAVEATS)


@dataclass(frozen=True)
class FindingFile:
    path: Path
    page: Page

    @classmethod
    def parse(cls, text: str, path: Path) -> "FindingFile":
        found = cls(path, Page.parse(text, path))
        if not found.id:
            raise FindoutError(
                "damaged_file",
                f"{path} has no front matter with an id.",
                "Mend it by hand, or move it out of the folder if it is not a finding.",
            )
        return found

    @property
    def id(self) -> str:
        return padded(self.page.get("id"))

    @property
    def status(self) -> str:
        typed = self.page.get("status").strip() or "open"
        return typed.lower() if typed.lower() in STATUSES else typed

    @property
    def evidence(self) -> str:
        return self.page.get("evidence") or "UNVERIFIED"

    @cached_property
    def claim(self) -> str:
        return section(self.page.body, "Claim")

    @cached_property
    def entries(self) -> list[Entry]:
        return entries_in(self.page.fields.get("sources"))

    @property
    def disconfirmation(self) -> str:
        return self.page.get("disconfirmation")

    @property
    def digest(self) -> str:
        """Of what bears on its grade, so that layout and notes added by hand do not count."""
        parts = self.id, self.status, self.evidence, self.claim, self.entries, self.disconfirmation
        return digests.of_value(parts)[:16]

    def weighed(self, scales: Scales) -> list[Weighed]:
        return [scales.weigh(entry, self.status) for entry in self.entries]

    def assessed(self, sources: Sequence[Weighed], policy: Policy) -> Assessment:
        return assess(self.claim, sources, self.disconfirmation, policy)

    def view(self, sources: Sequence[Weighed], policy: Policy) -> Finding:
        asked, assessment = grade_named(self.evidence), self.assessed(sources, policy)
        grade, problem = lower(asked, assessment.earned), None
        if grade != asked and assessment.shortfall:
            problem = f"gate {assessment.shortfall.gate}: {assessment.shortfall.why}"
        elif grade == "UNVERIFIED" != self.evidence.upper():
            problem = f"{self.evidence!r} is not a grade"
        return Finding(
            id=self.id,
            title=self.page.get("title"),
            status=self.status,
            evidence=self.evidence,
            grade=grade,
            asserted=is_strong(grade) and lower(grade, assessment.checked) != grade,
            problem=problem,
            claim=self.claim,
            sources=[each.cited for each in sources],
            disconfirmation=self.disconfirmation or None,
            caveats=section(self.page.body, "Caveats"),
            created=self.page.get("created"),
            path=f"findings/{self.path.name}",
        )


def folder_of(store: Store) -> Path:
    return store.root / ".research" / "findings"


def padded(given: str) -> str:
    """`1` means `0001`."""
    given = given.strip()
    return given.lstrip("0").zfill(4) if given.isascii() and given.isdigit() else given


def grade_label(evidence: str, grade: Grade, asserted: bool) -> str:
    """The grade as recorded, and then all that qualifies it."""
    remarks = [f"flagged: counts as {grade}"] if grade_named(evidence) != grade else []
    remarks = remarks or ([f"counts as {grade}"] if evidence != grade else [])
    remarks += ["asserted"] if asserted else []
    return f"{evidence} ({', '.join(remarks)})" if remarks else evidence


def shown_sources(page: Page) -> list[str]:
    """The block quotes that findout wrote under Supporting Evidence, one for each source."""
    written = "".join(_GENERATED_QUOTES.findall(section(page.body, "Supporting Evidence")))
    return re.split(r"(?m)^(?=> \*\*Source\b)", written)[1:]


def with_sources(page: Page, entries: Sequence[Entry], cited: Sequence[Cited]) -> Page:
    """Prose that someone added to the section stays."""
    by_hand = _GENERATED_QUOTES.sub("", section(page.body, "Supporting Evidence")).strip()
    text = "\n\n".join(filter(None, (block_quotes(cited) or "> **Evidence:** no source", by_hand)))
    body = with_section(page.body, "Supporting Evidence", text, before="Caveats")
    return page.with_fields(sources=list(entries) or 0).with_body(body)


def with_disconfirmation(page: Page, text: str) -> Page:
    body = with_section(page.body, "Disconfirmation Search", text or None, before="Caveats")
    return page.with_fields(disconfirmation=text or None).with_body(body)


def block_quotes(sources: Sequence[Cited]) -> str:
    lines = "\n\n".join("\n\n".join(_paragraphs(each)) for each in sources).splitlines()
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _paragraphs(cited: Cited) -> Iterator[str]:
    """The caller's own text is verbatim. What came from a page cannot act as Markdown."""
    text = HASH.sub("", cited.text).strip() if cited.source else cited.text
    origin = cited.origin if cited.source and cited.origin != text else None
    page = f"page {cited.page}" if cited.page else None
    details = ", ".join(filter(None, (cited.standing, origin, cited.source, page)))
    yield f"**Source [{cited.tier}]:** {text} \u2014 {inline(details)}"
    if cited.quote:
        yield f"{inline(warning(cited.flags))}\u201c{inline(cited.quote)}\u201d"
    if cited.result:
        yield inline(" ".join((f"Result: {cited.result}", *cited.caveats)))
