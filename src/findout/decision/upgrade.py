"""Taking a store of research.md's to the strict policy: its asserted sources are fetched."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from findout.decision.project import describe, set_policy
from findout.evidence.calls import Spell
from findout.evidence.citing import pointing
from findout.evidence.finding import FindingFile, with_sources
from findout.evidence.findings import Findings
from findout.evidence.grades import Grade, grade_named
from findout.evidence.selection import file_problems
from findout.evidence.sources import Entry, Scales, Weighed, weigh_snapshot
from findout.library.batch import NotRead, not_read
from findout.library.drafts import Draft
from findout.library.operations import Library
from findout.library.preview import preview
from findout.library.quotes.check import LONGEST_QUOTE, check_quote
from findout.library.sentences import excerpt
from findout.library.snapshots import Snapshot
from findout.store.authored import write_all
from findout.store.errors import FindoutError
from findout.store.front_matter import as_text
from findout.store.locks import folder_locked
from findout.store.records import Record
from findout.store.text import has_word
from findout.store.workspace import Store

_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]+)["\u201d]')
# A shorter match is a phrase, and no statement.
_SHORTEST_QUOTE = 20


class Fallen(Record):
    """`nearest` is the passage of `source` that is most like the claim: a place to start."""

    project: str
    id: str
    title: str
    evidence: str
    grade: Grade
    why: str
    source: str | None
    nearest: str | None
    next: str


class Upgrade(Record):
    dry_run: bool
    made_strict: bool
    projects: list[str] = []
    fetched: list[str] = []
    not_read: list[NotRead] = []
    no_longer_hold: list[Fallen] = []
    problems: list[str] = []


def upgrade(root: Path, spell: Spell, *, dry_run: bool = False, by_person: bool) -> Upgrade:
    """Recorded grades are left as they are, and flagged. Running it again tries what failed.
    Only a person changes the policy."""
    known = describe(root, spell)
    done = Upgrade(
        dry_run=dry_run, made_strict=by_person and not dry_run, problems=list(known.notes)
    )
    for each in known.subprojects if known.kind == "root" else [known]:
        _upgrade(Findings(Store.open(each.path), spell=spell), each.name, done)
    if done.made_strict:
        set_policy(root, "strict")
    return done


def _upgrade(findings: Findings, name: str, done: Upgrade) -> None:
    store, rows = findings.store, findings.rows()
    scales, readable = Scales(store), [row for row in rows if not row.damage]
    weighed = (each for row in readable for each in findings.file_of(row).weighed(scales))
    read = preview([address for each in weighed if (address := _address(each))])
    drafts = {url: each for url, each in read.items() if isinstance(each, Draft)}
    done.projects.append(name)
    done.problems.extend(file_problems(rows))
    done.fetched.extend(draft.origin for draft in drafts.values())
    done.not_read.extend(not_read(u, e) for u, e in read.items() if isinstance(e, FindoutError))
    library = Library(store)
    snapshots = {
        url: draft.snapshot(1, None) if done.dry_run else library.source(library.keep(draft).id)
        for url, draft in drafts.items()
    }
    with folder_locked(store.root):
        for row in readable:
            before = findings.file_of(row)
            file, sources = _with_snapshots(before, snapshots, scales, store)
            if not done.dry_run and file != before:
                write_all(store.root, {file.path: file.page.text})
            done.no_longer_hold.extend(_fallen(name, file, sources, findings.spell))
    if done.made_strict:
        set_policy(store.root, "strict")


def _address(source: Weighed) -> str | None:
    return source.cited.origin if source.cited.state == "asserted" else None


def _with_snapshots(
    file: FindingFile, snapshots: dict[str, Snapshot], scales: Scales, store: Store
) -> tuple[FindingFile, list[Weighed]]:
    entries, sources = list(file.entries), file.weighed(scales)
    for at, source in enumerate(sources):
        if snapshot := snapshots.get(_address(source) or ""):
            entries[at] = _pointed(entries[at], file.claim, snapshot)
            sources[at] = weigh_snapshot(store, entries[at], snapshot)
    if entries == file.entries:
        return file, sources
    entries = [
        {"text": s.cited.text, "tier": s.cited.tier} | e
        for s, e in zip(sources, entries, strict=True)
    ]
    return replace(file, page=with_sources(file.page, entries, [s.cited for s in sources])), sources


def _pointed(entry: Entry, claim: str, snapshot: Snapshot) -> Entry:
    """A quote is attached only if the finding already had those words, and the page has them."""
    text, given = as_text(entry.get("text")), as_text(entry.get("quote"))
    words = (given, *_QUOTED.findall(text), *_QUOTED.findall(claim), claim)
    usable = (w for w in words if _SHORTEST_QUOTE <= len(w) <= LONGEST_QUOTE and has_word(w))
    quote = next((each for each in usable if check_quote(snapshot, each).found), None)
    kept = {"was": text, "quote": quote, "quote_not_found": given if given != quote else None}
    merged = pointing({"text": text, "tier": "SECONDARY"} | entry, snapshot) | kept
    return {key: value for key, value in merged.items() if value or key not in kept}


def _fallen(
    project: str, file: FindingFile, sources: list[Weighed], spell: Spell
) -> Iterator[Fallen]:
    found = file.view(sources, "strict")
    if found.grade == grade_named(found.evidence):
        return
    unquoted = next((s.snapshot for s in sources if s.snapshot and not s.cited.quote), None)
    cited = {"source": unquoted.id} if unquoted else {"url": "URL"}
    yield Fallen(
        project=project,
        id=found.id,
        title=found.title,
        evidence=found.evidence,
        grade=found.grade,
        why=found.problem or "",
        source=unquoted.id if unquoted else None,
        nearest=excerpt(unquoted.text, found.claim, 300) if unquoted else None,
        next=spell(
            "finding_update", id=found.id, sources=[cited | {"quote": "EXACT WORDS"}], add=True
        ),
    )
