"""`DECISION.md`, the seal on the evidence behind it, and the drafts that it fills in."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from findout.decision.scoring import Matrix, Ranked
from findout.decision.state import State
from findout.decision.tables import number
from findout.store import digests, formats
from findout.store.authored import markdown_names
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.files import json_text
from findout.store.records import Record
from findout.store.sections import section, within_section
from findout.store.text import one_line, parse_json, read_text

FILE = "DECISION.md"
SEAL = "evaluations/decision-seal.json"

_DRAFT_MARKS = ("_To be written", "_To be determined", "Under Research", "Status: Draft")


class Decided(Record):
    decision: str
    rationale: str
    adr: str = ""
    date: str = ""
    chosen: str = ""
    top_score: str = ""


class Seal(Record):
    """Digests of what the decision rested on, by finding id and candidate slug."""

    format: int = formats.DECISION
    decision: str
    chosen: str | None
    matrix: Matrix
    findings: dict[str, str]
    candidates: dict[str, str]


def read_decision(state: State) -> Decided | None:
    if not state.path(FILE).exists():
        return None
    text = read_text(state.path(FILE))
    fields = dict(re.findall(r"(?m)^\*\*([\w ]+):\*\* *(.*)", text.partition("\n## ")[0]))
    named = {key.lower().replace(" ", "_"): value for key, value in fields.items()}
    for key in ("decision", "rationale"):  # by hand, each may be a field instead of a section
        named[key] = section(text, key) or named.get(key, "")
    return Decided(**named)


def decision_files(
    state: State, decided: Decided, matrix: Matrix, chosen: Ranked | None
) -> dict[Path, str]:
    top = matrix.ranked[0]
    leaders = " and ".join(each.title for each in matrix.ranked if each.rank == 1)
    fields = {
        "Date": today(),
        "Status": "Decided",
        "ADR": decided.adr,
        "Chosen": f"{chosen.title}, {place_of(chosen, matrix)}" if chosen else "",
        "Top score": f"{leaders} ({number(top.total)})",
    }
    parts = (
        "# Decision",
        "\n".join(f"**{key}:** {one_line(value)}" for key, value in fields.items() if value),
        f"## Decision\n\n{within_section(decided.decision)}",
        f"## Rationale\n\n{within_section(decided.rationale)}\n",
    )
    seal = Seal(
        decision=digest_of(decided),
        chosen=chosen.slug if chosen else None,
        matrix=matrix,
        findings=_findings(state),
        candidates=_candidates(state),
    )
    return {
        state.path(SEAL): json_text(seal.to_json()),
        **dict(_filled_drafts(state, decided)),
        state.path(FILE): "\n\n".join(parts),
    }


def place_of(chosen: Ranked, matrix: Matrix) -> str:
    top = matrix.ranked[0]
    if chosen.rank == 1:
        return "the top-scoring candidate" + (" (in a tie)" if matrix.margin == 0 else "")
    return (
        f"not the top-scoring candidate: it ranks {chosen.rank} of {len(matrix.ranked)} with "
        f"{number(chosen.total)}, behind {top.title} with {number(top.total)}"
    )


def digest_of(decided: Decided) -> str:
    return digests.of_value([decided.decision.split(), decided.rationale.split()])[:16]


def read_seal(state: State) -> Seal | None:
    """A decision that research.md recorded has none."""
    path = state.path(SEAL)
    if not path.exists() or not state.path(FILE).exists():
        return None
    try:
        found = parse_json(read_text(path, 10**8), str(path))
        formats.require_readable(found.get("format"), formats.DECISION, path)
        return Seal.model_validate(found)
    except (ValidationError, AttributeError):
        raise FindoutError(
            "damaged_file", f"{path} is not a seal.", "Restore it from version control."
        ) from None


def changed_since_decision(state: State) -> list[str]:
    if (seal := read_seal(state)) is None:
        return []
    decided = read_decision(state)
    changes = [FILE] if decided and digest_of(decided) != seal.decision else []
    for kind, then, now in (
        ("finding", seal.findings, _findings(state)),
        ("candidate", seal.candidates, _candidates(state)),
    ):
        changes += [f"{kind} {name}" for name, digest in then.items() if now.get(name) != digest]
    return changes


def unfilled_drafts(state: State) -> list[str]:
    marked = (path for path, text in _drafts(state) if any(each in text for each in _DRAFT_MARKS))
    return [f"decisions/{path.name}" for path in marked]


def _findings(state: State) -> dict[str, str]:
    return {name: row.digest for name, row in state.rows_by_id.items()}


def _candidates(state: State) -> dict[str, str]:
    return {each.slug: each.digest for each in state.candidates}


def _drafts(state: State) -> Iterator[tuple[Path, str]]:
    folder = state.project.root / "decisions"
    for name in sorted(markdown_names(folder)) if folder.is_dir() else ():
        if (folder / name).resolve().is_relative_to(state.project.root):
            yield folder / name, read_text(folder / name)


def _filled_drafts(state: State, decided: Decided) -> Iterator[tuple[Path, str]]:
    see = f"\n\nSee {decided.adr} for the full decision record." if decided.adr else ""
    filling = {"Decision": decided.decision + see, "Consequences": decided.rationale}
    for path, text in _drafts(state):
        filled = re.sub(r"(Status:\** *)Draft\b", r"\1Decided", text)
        filled = filled.replace("Under Research", "Decided")
        filled = re.sub(
            r"(## (Decision|Consequences)\n+)_To be written[^_]*_",
            lambda match: match[1] + within_section(filling[match[2]]),
            filled,
        )
        if filled != text:
            yield path, filled.replace("**Date:** _TBD_", f"**Date:** {today()}")
