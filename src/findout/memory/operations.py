"""What can be done with dead ends. `retire` and `reopen` are a person's, so no tool offers them."""

from collections.abc import Sequence
from typing import Literal

from findout.memory import dead_ends
from findout.memory.dead_ends import DeadEnd, Entry, bulleted, listed, quoted, read_entries
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.records import Record, did_you_mean
from findout.store.text import one_line
from findout.store.workspace import Store

_LONGEST_TEXT = 4000


class DeadEnds(Record):
    dead_ends: list[Entry]


class Checked(DeadEnds):
    """`dead_ends` are those that the statement repeats."""

    ok: bool


class Changed(Entry):
    action: Literal["created", "updated", "retired", "reopened"]
    path: str

    @property
    def in_words(self) -> str:
        effect = "It may be tried again" if self.status == "retired" else "Repeats are turned back"
        return f"{self.action.capitalize()} {one_line(self.slug)}. {effect}."


def list_dead_ends(store: Store) -> DeadEnds:
    return DeadEnds(dead_ends=read_entries(store))


def check(store: Store, statement: str) -> Checked:
    _require_texts(statement=statement)
    found = [each for each in dead_ends.read_dead_ends(store) if each.is_about(statement)]
    return Checked(ok=not found, dead_ends=found)


def add(
    store: Store,
    approach: str,
    phase: str,
    evidence: Sequence[str] = (),
    verdict: str = "falsified",
    notes: str | None = None,
) -> Changed:
    """A known approach gains the phase and the evidence, and stays retired if it was."""
    _require_texts(approach=approach, phase=phase, notes=notes)
    for item in evidence:
        _require_texts(evidence=item)
    if verdict.strip().lower() not in ("falsified", "refuted"):
        raise FindoutError(
            "not_refuted",
            f"Only a refuted approach is a dead end, and this one is {one_line(verdict)!r}.",
            "Add it once something has refuted it.",
        )
    phase, evidence = one_line(phase), list(dict.fromkeys(map(one_line, evidence)))
    noted = {"notes": quoted(notes)} if notes else {}
    with store.lock("memory"):
        if not (known := filed_as(store, approach)):
            new = DeadEnd(approach=approach, sources=(phase,), evidence=tuple(evidence))
            dead_ends.append(store, [new], today(), **noted)
            return _changed(store, read_entries(store)[-1].slug, "created")
        fields: dict[str, str | None] = {
            "tried_in_phases": listed(list(dict.fromkeys((*known.sources, phase)))),
            "status": "retired" if known.status == "retired" else "reopened",
            **noted,
        }
        if more := [item for item in evidence if item not in known.evidence]:
            fields["evidence"] = bulleted([*dead_ends.stored_evidence(store, known.slug), *more])
        dead_ends.set_fields(store, known.slug, fields)
        return _changed(store, known.slug, "updated")


def filed_as(store: Store, approach: str) -> Entry | None:
    """Not by likeness: what a person files under other words is theirs to keep apart."""
    wanted = one_line(approach).casefold().rstrip(".")
    same = (e for e in reversed(read_entries(store)) if e.approach.casefold().rstrip(".") == wanted)
    return next(same, None)


def retire(store: Store, name: str, reason: str) -> Changed:
    """It no longer turns anything back."""
    _require_texts(reason=reason)
    name = _resolve(store, name)
    with store.lock("memory"):
        fields = {"status": "retired", "retired_reason": quoted(reason), "retired_at": today()}
        dead_ends.set_fields(store, name, {**fields})
        return _changed(store, name, "retired")


def reopen(store: Store, name: str) -> Changed:
    """It turns repeats back again."""
    name = _resolve(store, name)
    with store.lock("memory"):
        dead_ends.set_fields(store, name, {"status": "reopened"})
        return _changed(store, name, "reopened")


def entry_lines(entries: Sequence[Entry]) -> list[str]:
    lines = []
    for each in entries:
        details = [each.approach, *each.evidence, *(f"forbids: {t}" for t in each.forbidden_terms)]
        if each.status == "retired" and each.retired_reason:
            details.append(f"retired: {each.retired_reason}")
        lines += [f"{each.slug} ({each.status})", *(f"  {one_line(line)}" for line in details)]
    return lines


def checked_lines(checked: Checked) -> list[str]:
    if checked.ok:
        return ["It repeats no dead end."]
    return ["It repeats:", *entry_lines(checked.dead_ends)]


def _require_texts(**texts: str | None) -> None:
    for name, text in texts.items():
        if text is not None and not 0 < len(text.strip()) <= _LONGEST_TEXT:
            raise FindoutError(
                "usage",
                f"The {name} must have from 1 to {_LONGEST_TEXT:,} characters.",
                "Give it in a sentence or two.",
            )


def _resolve(store: Store, given: str) -> str:
    known = list(dict.fromkeys(entry.slug for entry in read_entries(store)))
    matches = [given] if given in known else [n for n in known if given and n.startswith(given)]
    if len(matches) == 1:
        return matches[0]
    raise FindoutError(
        "ambiguous_dead_end" if matches else "no_such_dead_end",
        f"{given!r} starts {', '.join(matches[:5])}."
        if matches
        else f"There is no dead end {given!r}{did_you_mean(given, known)}.",
        "`findout dead-end list` gives each one's whole slug.",
    )


def _changed(store: Store, name: str, action: str) -> Changed:
    entry = next(each for each in reversed(read_entries(store)) if each.slug == name)
    where = {"action": action, "path": str(dead_ends.path_in(store))}
    return Changed.model_validate(dict(entry) | where)
