"""A candidate's file in research.md's format: its description, claims and scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Literal, Self

from findout.decision.tables import number, plain, table, tables_in
from findout.evidence.finding import padded
from findout.store import digests
from findout.store.authored import file_slug
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.front_matter import Page
from findout.store.records import Record
from findout.store.sections import section, span_of, with_section

VERDICTS = ("provisional", "recommended", "eliminated")

FIRST_CLAIM = "Claim 1"  # research.md starts every candidate with it
_CHECKLIST = "Validation Checklist"
_UNSCORED = "_Not yet scored._"
_CLAIM = re.compile(
    r"(?m)^(?P<indent>[ \t]*+)(?:(?:[-*+]|\d+\.) \[(?P<box>[ xX]?)\] *|(?=.*_TBD_))(?P<rest>.*)"
    r"(?:\n[ \t]+- Evidence: (?P<kind>finding|thread) (?P<reference>\S+)(?: in (?P<home>.+))?)?"
)
_RESULT = re.compile(r"(.*):\s*+[*_]*+(Y|N|YES|NO|TBD)[*_]*\s*", re.IGNORECASE)


class Claim(Record):
    """`result` is None while it is open. `workspace` is the thread's, if that is another."""

    text: str
    result: Literal["Y", "N"] | None
    finding: str | None = None
    thread: str | None = None
    workspace: str | None = None

    @property
    def as_source(self) -> dict[str, str | None]:
        verdict = "supported" if self.result == "Y" else "refuted"
        return {"thread": self.thread, "workspace": self.workspace, "verdict": verdict}


class Score(Record):
    criterion: str
    value: float
    findings: list[str] = []


@dataclass(frozen=True)
class CandidateFile:
    path: Path
    page: Page

    @classmethod
    def new(cls, path: Path, title: str, description: str) -> Self:
        body = f"\n## {_CHECKLIST}\n\n- [ ] {FIRST_CLAIM}: _TBD_\n\n## Scoring\n\n{_UNSCORED}\n"
        blank = cls(path, Page.new(body, title=title, verdict=VERDICTS[0]))
        return blank.described(description or "_No description provided._")

    @classmethod
    def read(cls, path: Path) -> Self:
        found = cls(path, Page.read(path))
        if not found.title:
            raise FindoutError(
                "damaged_file",
                f"{path} has no front matter with a title.",
                "Mend it by hand, or move it out of the folder if it is not a candidate.",
            )
        return found

    @property
    def slug(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        return self.page.get("title")

    @property
    def verdict(self) -> str:
        typed = self.page.get("verdict").strip() or VERDICTS[0]
        return typed.lower() if typed.lower() in VERDICTS else typed

    @property
    def description(self) -> str:
        return section(self.page.body, "What It Is")

    @property
    def claims(self) -> list[Claim]:
        return [_claim(match) for match in self._claim_lines()]

    @property
    def score_rows(self) -> list[list[str]]:
        """As they stand in the file: a name, a score, and perhaps findings."""
        first = next(
            iter(tables_in(section(self.page.body, "Scores").partition("\n**Notes:**")[0])), None
        )
        rows = [[*row, "", ""][:3] for row in first.rows] if first else []
        return [row for row in rows if plain(row[0]) != "Total" and plain(row[1]) != "Score"]

    @property
    def notes(self) -> str:
        return section(self.page.body, "Scores").partition("\n**Notes:**")[2].strip()

    @property
    def digest(self) -> str:
        claims = [claim.to_json() for claim in self.claims]
        return digests.of_value([self.title, claims, self.score_rows])[:16]

    @property
    def file(self) -> dict[Path, str]:
        return {self.path: self.page.text}

    def described(self, description: str) -> Self:
        return self._with("What It Is", description, before=_CHECKLIST)

    def judged(self, verdict: str) -> Self:
        return replace(self, page=self.page.with_fields(verdict=verdict))

    def with_claim(self, claim: Claim, at: int | None = None) -> Self:
        """In place of the claim `at`, or else last."""
        text = section(self.page.body, _CHECKLIST)
        line = f"- [{'x' if claim.result == 'Y' else ' '}] {claim.text}: {claim.result or '_TBD_'}"
        if claim.finding or claim.thread:
            cited = f"finding {claim.finding}" if claim.finding else f"thread {claim.thread}"
            line += f"\n  - Evidence: {cited}" + (
                f" in {claim.workspace}" if claim.workspace else ""
            )
        if at is None:
            return self._with(_CHECKLIST, f"{text}\n{line}", before="Scoring")
        old, body = self._claim_lines()[at], self.page.body
        body = body[: old.end("indent")] + line + body[old.end() :]
        return replace(self, page=self.page.with_body(body))

    def _claim_lines(self) -> list[re.Match[str]]:
        """The checklist's, and any other line that is still _TBD_, unless it is a caller's text."""
        body = self.page.body
        checklist = span_of(body, _CHECKLIST)
        verbatim = [span_of(body, each) for each in ("What It Is", "Scores", "Voided Scores")]
        return [
            match
            for match in _CLAIM.finditer(body)
            if match.start() in checklist
            or ("_TBD_" in match["rest"] and not any(match.start() in each for each in verbatim))
        ]

    def scored(self, scores: Sequence[Score], notes: str, seal: str) -> Self:
        width = 3 if any(each.findings for each in scores) else 2
        rows = [(s.criterion, f"{number(s.value)}/10", ", ".join(s.findings)) for s in scores]
        rows.append(("**Total**", f"**{number(plain_sum(scores))}**", ""))
        text = table(("Criterion", "Score", "Findings")[:width], (row[:width] for row in rows))
        by_hand = section(self.page.body, "Scoring").replace(_UNSCORED, "")
        changed = self._with("Scoring", by_hand, before="Scores")._with(
            "Scores", text + (f"\n\n**Notes:** {notes}" if notes else ""), before="Voided Scores"
        )
        return replace(changed, page=changed.page.with_fields(scored_under=seal))

    def voided(self, reason: str) -> Self:
        """They are kept, in a form that neither findout nor research.md reads as scores."""
        were = "; ".join(f"{name} {score}" for name, score, _ in self.score_rows)
        entry = f"- {today()}, as the criteria were unlocked ({reason}): {were}. {self.notes}"
        earlier = section(self.page.body, "Voided Scores")
        changed = (
            self._with("Scoring", section(self.page.body, "Scoring") or _UNSCORED, before="Scores")
            ._with("Scores", None)
            ._with("Voided Scores", f"{earlier}\n{' '.join(entry.split()).replace('|', '/')}")
        )
        return replace(changed, page=changed.page.with_fields(scored_under=None))

    def _with(self, heading: str, text: str | None, *, before: str = "") -> Self:
        body = with_section(self.page.body, heading, text, before=before)
        return replace(self, page=self.page.with_body(body))


def plain_sum(scores: Sequence[Score]) -> Decimal:
    return sum((Decimal(str(each.value)) for each in scores), Decimal())


def score_in(row: Sequence[str]) -> Score | None:
    """None unless it is a number from 0 to 10."""
    match = re.fullmatch(r"([0-9]{1,2}(?:\.[0-9]+)?)(?: ?/ ?10)?", plain(row[1]))
    if not match or float(match[1]) > 10:
        return None
    findings = [padded(each) for each in re.findall(r"[^\s,;]+", row[2])]
    return Score(criterion=plain(row[0]), value=float(match[1]), findings=findings)


def free_slug(title: str, taken: Sequence[str]) -> str:
    base, used = file_slug(title, "candidate"), {"readme", *(name.casefold() for name in taken)}
    names = (base if n == 1 else f"{base}-{n}" for n in count(1))
    return next(name for name in names if name not in used)


def _claim(match: re.Match[str]) -> Claim:
    """One that shows no result is open, unless it is ticked."""
    typed = _RESULT.fullmatch(match["rest"])
    is_open = "_TBD_" in match["rest"] or not (match["box"] or "").strip()
    result = typed[2][0].upper() if typed else "T" if is_open else "Y"
    return Claim(
        text=(typed[1] if typed else match["rest"]).strip(),
        result="Y" if result == "Y" else "N" if result == "N" else None,
        finding=padded(match["reference"]) if match["kind"] == "finding" else None,
        thread=match["reference"] if match["kind"] == "thread" else None,
        workspace=match["home"],
    )
