"""What can be done with findings. Decisions, sessions and surveys all come through here."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from findout.evidence.calls import Spell, as_tool
from findout.evidence.citing import Citation, Citing, Given
from findout.evidence.finding import (
    NO_CAVEATS,
    Finding,
    FindingFile,
    folder_of,
    padded,
    with_disconfirmation,
    with_sources,
)
from findout.evidence.grades import (
    GRADES,
    OLD_NAMES,
    STATUSES,
    Assessment,
    Grade,
    Shortfall,
    grade_named,
    is_strong,
    lower,
    unquoted_numbers,
)
from findout.evidence.listing import Listing, Row
from findout.evidence.opposites import opposing_quotes, require_no_negation_cut_off
from findout.evidence.policy import policy_of
from findout.evidence.sources import Entry, Scales, Weighed
from findout.store.authored import LONGEST_LINE, file_slug, given_text, one_of, write_all
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.files import all_or_none, write_atomic
from findout.store.front_matter import Page, as_text
from findout.store.locks import folder_locked
from findout.store.sections import with_section
from findout.store.text import read_text
from findout.store.workspace import Store

_BLANK = f"\n## Claim\n\n## Supporting Evidence\n\n## Caveats\n\n{NO_CAVEATS}\n"
_EXAMPLES: dict[str, object] = {
    "sources": [{"url": "URL", "quote": "EXACT WORDS"}],
    "claim": "CLAIM",
    "disconfirmation": "WHAT YOU SEARCHED FOR AND FOUND",
}


class Recorded(Finding):
    advisories: list[str]


class Findings:
    """Keep one for many calls. A call that is refused writes nothing."""

    def __init__(
        self, store: Store, *, nearby: Sequence[Store] = (), spell: Spell = as_tool
    ) -> None:
        self.store, self.spell = store, spell
        self.citing = Citing(store, nearby)
        self.rows = Listing(store).rows
        self._folder = folder_of(store)
        self._last_id = self._folder.with_name("last-finding-id.txt")

    def create(
        self,
        title: str,
        claim: str,
        *,
        evidence: str = "UNVERIFIED",
        sources: Sequence[Given] = (),
        disconfirmation: str = "",
        at_most: bool = False,
    ) -> Recorded:
        """With `at_most`, it gets the highest grade that it earns, up to `evidence`."""
        evidence = one_of(evidence, (*GRADES, *OLD_NAMES), "grade")
        title = given_text(title, "title", limit=LONGEST_LINE, required=True)
        page = Page.new(
            with_section(_BLANK, "Claim", given_text(claim, "claim", required=True)),
            **{"id": "0000", "title": title, "status": "open", "evidence": evidence},
            **{"sources": 0, "created": today()},
        )
        page = with_disconfirmation(page, given_text(disconfirmation, "disconfirmation"))
        citations = self.citing.cite(sources, "open", ())
        draft = FindingFile(self._folder, page)
        draft, advice = self._graded(draft, [each.weighed for each in citations], None, at_most)
        self.store.root.mkdir(parents=True, exist_ok=True)
        with folder_locked(self.store.root), all_or_none():
            new_id = self._next_id()
            path = self._folder / f"{new_id}-{file_slug(title, 'finding')}.md"
            file = FindingFile(path, draft.page.with_fields(id=new_id))
            recorded = self._write(file, citations, advice)
            write_atomic(self._last_id, f"{new_id}\n")
            return recorded

    def update(
        self,
        finding_id: str,
        *,
        status: str | None = None,
        evidence: str | None = None,
        claim: str | None = None,
        sources: Sequence[Given] | None = None,
        disconfirmation: str | None = None,
        add: bool = False,
        at_most: bool = False,
    ) -> Recorded:
        """`sources` replaces the list, unless `add`. A status alone can always be changed."""
        status = status and one_of(status, STATUSES, "status")
        evidence = evidence and one_of(evidence, (*GRADES, *OLD_NAMES), "grade")
        changes = {"status": status, "evidence": evidence}
        claim = given_text(claim or "", "claim")
        before, citations = self.file(finding_id), None
        if sources is not None:  # outside the lock, since it may fetch
            sources = [_quoting(each, before.entries) for each in sources] if add else sources
            citations = self.citing.cite(sources, status or before.status, before.entries)
        with folder_locked(self.store.root):
            file = self.file(finding_id)
            if add and citations is not None:
                citations = [*self._kept(file, citations, status or file.status), *citations]
            page = file.page.with_fields(**{key: new for key, new in changes.items() if new})
            if claim:
                body = with_section(page.body, "Claim", claim, before="Supporting Evidence")
                page = page.with_body(body)
            if disconfirmation is not None:
                page = with_disconfirmation(page, given_text(disconfirmation, "disconfirmation"))
            file, advice = replace(file, page=page), None
            is_claimed = bool(evidence or claim or sources is not None)
            if is_claimed or disconfirmation is not None:
                weighed = (
                    file.weighed(Scales(self.store))
                    if citations is None
                    else [each.weighed for each in citations]
                )
                file, advice = self._graded(file, weighed, file.id, at_most, is_claimed=is_claimed)
            return self._write(file, citations, advice)

    def add_disconfirmation(self, finding_id: str, text: str) -> Recorded:
        """After what is there. It can only raise what a finding earns, so no gate applies."""
        with folder_locked(self.store.root):
            file = self.file(finding_id)
            page = with_disconfirmation(file.page, f"{file.disconfirmation}\n\n{text}".strip())
            return self._write(replace(file, page=page), None, None)

    def get(self, finding_id: str) -> Finding:
        return self.read([self.row(finding_id)])[0]

    def read(self, rows: Sequence[Row]) -> list[Finding]:
        scales, policy = Scales(self.store), policy_of(self.store.root)
        files = map(self.file_of, rows)
        return [file.view(file.weighed(scales), policy) for file in files]

    def file(self, finding_id: str) -> FindingFile:
        return self.file_of(self.row(finding_id))

    def row(self, finding_id: str) -> Row:
        wanted, rows = padded(finding_id), self.rows()
        found = [row for row in rows if row.id == wanted and not row.damage]
        if len(found) > 1:
            raise FindoutError(
                "repeated_id",
                f"The id {wanted} is in {' and '.join(row.name for row in found)}.",
                f"Give one of them a new id by hand, such as {self._next_id()}.",
            )
        if found:
            return found[0]
        for row in rows:
            if row.damage and row.name.startswith(f"{wanted}-"):
                raise FindoutError("damaged_file", row.damage, "Mend it by hand.")
        raise FindoutError(
            "no_such_finding",
            f"There is no finding {wanted!r}.",
            f"{self.spell('finding_list')} shows the ids.",
        )

    def file_of(self, row: Row) -> FindingFile:
        path = self._folder / row.name
        return FindingFile.parse(read_text(path), path)

    def _kept(self, file: FindingFile, new: Sequence[Citation], status: str) -> Iterator[Citation]:
        """Its sources, but for one that had no quote and is now given with one."""
        quoted, scales = {each.weighed.cited.source for each in new} - {None}, Scales(self.store)
        for entry in file.entries:
            if entry.get("quote") or as_text(entry.get("source")) not in quoted:
                weighed = scales.weigh(entry, status)
                shaped = {"text": weighed.cited.text, "tier": weighed.cited.tier} | entry
                yield Citation(weighed, shaped.copy)

    def _next_id(self) -> str:
        """Past every id that was ever given, since a review or a score may cite a deleted one."""
        rows = self.rows()
        last = next((row.id for row in reversed(rows) if row.id.isdecimal()), "0")
        noted = self._last_id.read_text("utf-8", "replace") if self._last_id.exists() else ""
        damaged = " ".join(row.name.partition("-")[0] for row in rows if row.damage)
        return padded(str(max(map(int, re.findall(r"\d{1,18}", f"{last} {noted} {damaged}"))) + 1))

    def _graded(
        self,
        file: FindingFile,
        sources: Sequence[Weighed],
        known_as: str | None,
        at_most: bool,
        *,
        is_claimed: bool = True,
    ) -> tuple[FindingFile, str | None]:
        """Refuses a grade that is not earned, unless it was asked for as a ceiling.
        `is_claimed` is false when the call leaves the claim, grade and sources as they are."""
        asked, assessment = grade_named(file.evidence), self._assessed(file, sources)
        grade, shortfall = lower(asked, assessment.earned), assessment.shortfall
        is_ceiling = at_most or file.evidence not in GRADES
        advice = f"{file.evidence} is recorded as {grade}." if file.evidence in OLD_NAMES else None
        if grade != asked and shortfall:
            if not is_ceiling:
                raise self._refusal(asked, grade, shortfall, known_as)
            advice = f"{file.evidence} is recorded as {grade}, since {shortfall.why}."
        if is_strong(grade) and is_claimed and not at_most:
            require_no_negation_cut_off(file.claim, sources)
        return replace(file, page=file.page.with_fields(evidence=grade)), advice

    def _assessed(self, file: FindingFile, sources: Sequence[Weighed]) -> Assessment:
        return file.assessed(sources, policy_of(self.store.root))

    def _refusal(
        self, asked: Grade, earned: Grade, shortfall: Shortfall, known_as: str | None
    ) -> FindoutError:
        tool = "finding_update" if known_as else "finding_create"
        target = {"id": known_as} if known_as else {"title": "TITLE", "claim": "CLAIM"}
        mended = {**target, "evidence": asked, shortfall.mend: _EXAMPLES[shortfall.mend]}
        if shortfall.gate == "independent_sources" and not known_as:
            mended["sources"] = [{"url": url, "quote": "EXACT WORDS"} for url in ("URL", "URL2")]
        elif shortfall.mend == "sources" and known_as:
            mended["add"] = True
        advice = f"{self.spell(tool, **mended)}, keeping the other arguments that you gave."
        if known_as and shortfall.mend == "disconfirmation":
            advice += f" {self.spell('finding_disconfirm', id=known_as)} runs that search for you."
        return FindoutError(
            f"gate_{shortfall.gate}",
            f"Gate {shortfall.gate}: {shortfall.why}.",
            f"{advice} Or ask for the grade that it earns, {earned}.",
        )

    def _write(
        self, file: FindingFile, citations: Sequence[Citation] | None, advice: str | None
    ) -> Recorded:
        entries = file.entries if citations is None else [each.keep() for each in citations]
        scales = Scales(self.store)
        sources = [scales.weigh(entry, file.status) for entry in entries]
        if citations is not None:
            file = replace(file, page=with_sources(file.page, entries, [s.cited for s in sources]))
        write_all(self.store.root, {file.path: file.page.text})
        found = file.view(sources, policy_of(self.store.root))
        advisories = [*filter(None, [advice]), *self._advisories(found, sources)]
        return Recorded(**dict(found), advisories=advisories)

    def _advisories(self, found: Finding, sources: Sequence[Weighed]) -> Iterator[str]:
        add = self.spell("finding_update", id=found.id, sources=_EXAMPLES["sources"], add=True)
        if not sources:
            yield f"This finding has no sources yet. Search the web for evidence, then call {add}."
        elif all(each.cited.tier == "VENDOR" for each in sources):
            yield "All its sources are VENDOR tier. Look for an independent PRIMARY or EXPERT one."
        if found.problem:
            yield f"It counts only as {found.grade}: {found.problem}."
        if found.asserted:
            yield f"Its grade rests on asserted sources, which findout did not check. See {add}."
        quoted = [each for each in sources if each.figures]
        is_told = found.problem or (is_strong(found.grade) and len(quoted) == len(sources))
        if quoted and not is_told and (missing := unquoted_numbers(found.claim, quoted)):
            yield f"The claim's {', '.join(missing[:8])} is in none of its located quotes."
        if quoted and (missing := unquoted_numbers(found.title, quoted, found.claim)):
            yield f"The title's {', '.join(missing[:8])} is in neither its claim nor a quote."
        yield from opposing_quotes(found.claim, sources)


def _quoting(given: Given, entries: Sequence[Entry]) -> Given:
    """A quote for a source that had none: its text and tier stay."""
    if isinstance(given, str) or not given.get("source"):
        return given
    bare = (each for each in entries if each.get("source") == given["source"])
    return next((each for each in bare if not each.get("quote")), {}) | dict(given)
