"""A decision as its files stand now. One call reads each of them at most once."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from findout.decision import criteria, reviews
from findout.decision.candidates import CandidateFile
from findout.decision.criteria import Criterion
from findout.decision.project import Project
from findout.decision.reviews import Dispute, Review
from findout.evidence.calls import Spell
from findout.evidence.findings import Findings
from findout.evidence.grades import WITHDRAWN
from findout.evidence.listing import Row
from findout.store.authored import markdown_names
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.front_matter import Page
from findout.store.records import did_you_mean
from findout.store.text import read_text

Result = TypeVar("Result")


@dataclass
class State:
    project: Project
    findings: Findings
    _damaged: dict[str, FindoutError] = field(default_factory=dict)

    @property
    def spell(self) -> Spell:
        return self.findings.spell

    def path(self, name: str) -> Path:
        return self.project.folder / name

    @cached_property
    def rows(self) -> list[Row]:
        return self.findings.rows()

    @cached_property
    def rows_by_id(self) -> dict[str, Row]:
        return {row.id: row for row in self.rows if not row.damage}

    @cached_property
    def candidates(self) -> list[CandidateFile]:
        """In slug order, without those in `damaged_candidates`."""
        found = []
        for slug, (path, *twins) in self._candidate_paths.items():
            read = (
                _twins_error(path, twins[0])
                if twins
                else attempt(partial(CandidateFile.read, path))
            )
            if isinstance(read, FindoutError):
                self._damaged[slug] = read
            else:
                found.append(read)
        return found

    @cached_property
    def _candidate_paths(self) -> dict[str, list[Path]]:
        """By slug, in order. `a.md` and `a.MD` have the same one."""
        folder = self.path("candidates")
        paths = sorted((folder / name for name in markdown_names(folder)), key=attrgetter("stem"))
        return {slug: sorted(same) for slug, same in groupby(paths, attrgetter("stem"))}

    def candidate_path(self, slug: str) -> Path:
        """Where its file is, or would be."""
        return self._candidate_paths.get(slug, [self.path(f"candidates/{slug}.md")])[0]

    @property
    def damaged_candidates(self) -> dict[str, FindoutError]:
        _ = self.candidates
        return self._damaged

    def candidate(self, given: str) -> CandidateFile:
        """By its slug, or else its title."""
        require_plain_slug(given, unless=any(each.title == given for each in self.candidates))
        if given in self.damaged_candidates:
            raise self.damaged_candidates[given]
        by_title = {each.title: each for each in reversed(self.candidates)}
        if found := (by_title | {each.slug: each for each in self.candidates}).get(given):
            return found
        slugs = [each.slug for each in self.candidates]
        raise FindoutError(
            "no_such_candidate",
            f"There is no candidate {given!r}{did_you_mean(given, slugs)}.",
            f"Use one of: {', '.join(slugs[:30])}."
            if slugs
            else self.spell("candidate_create", title="TITLE"),
        )

    @cached_property
    def criteria_page(self) -> Page | None:
        path = self.path(criteria.FILE)
        return Page.read(path) if path.exists() else None

    @cached_property
    def criteria(self) -> list[Criterion]:
        if self.criteria_page is None:
            example = [{"name": "NAME", "weight": 3}]
            raise FindoutError(
                "gate_criteria",
                f"Gate criteria: there is no .research/{criteria.FILE}.",
                self.spell("criteria_set", criteria=example),
            )
        return criteria.criteria_in(self.criteria_page.body)

    @property
    def sealed(self) -> dict[str, Any]:
        found = self.project.settings.get("criteria_seal")
        return found if isinstance(found, dict) else {}

    @property
    def seal(self) -> str:
        """Kept in two files, so that no one edit removes it. Empty if research.md did the lock."""
        return str(self.sealed.get("digest") or (self.criteria_page or _NO_PAGE).get("seal"))

    @property
    def is_locked(self) -> bool:
        return bool(self.seal) or self.says_locked

    @property
    def says_locked(self) -> bool:
        return (self.criteria_page or _NO_PAGE).get("locked").lower() in ("true", "yes", "on")

    @cached_property
    def review_text(self) -> str:
        path = self.path(reviews.FILE)
        return read_text(path) if path.exists() else ""

    @cached_property
    def reviews(self) -> list[Review]:
        return reviews.reviews_in(self.review_text)

    @property
    def withdrawn(self) -> set[str]:
        standing = {row.id for row in self.rows if row.status not in WITHDRAWN}
        return {row.id for row in self.rows} - standing

    @property
    def disputes(self) -> list[Dispute]:
        has_any = any(review.disputed for review in self.reviews)
        return reviews.standing_disputes(self.reviews, self.withdrawn) if has_any else []


_NO_PAGE = Page("", {}, "")


def attempt(read: Callable[[], Result]) -> Result | FindoutError:
    """For a view, in which one bad file must not hide the rest."""
    try:
        with plain_os_errors():
            return read()
    except FindoutError as error:
        return error


def require_plain_slug(slug: str, *, unless: bool = False) -> None:
    if re.search(r"[/\\]|^\.\.", slug) and not unless:
        raise FindoutError(
            "outside_project",
            f"The slug {slug!r} is a path, and not a name in the candidates folder.",
            "Use a plain name, with no slash.",
        )


def _twins_error(path: Path, twin: Path) -> FindoutError:
    return FindoutError(
        "damaged_file", f"{path} and {twin.name} have the same slug.", "Rename one of them."
    )
