"""`decision-criteria.md`: the table of names and weights, and its seal."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from findout.decision.tables import Table, number, plain, table, tables_in
from findout.store import digests
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.errors import FindoutError
from findout.store.front_matter import as_text
from findout.store.records import Record

FILE = "evaluations/decision-criteria.md"
MOST_CRITERIA = 200

_NAME_HEADERS = (r"criteri(on|a|um)", r"(\w+ )?criteri(on|a)( name)?", r"name|factor|dimension")
_WEIGHT_HEADERS = (r"weight", r"(\w+ )?weight(s|ing)?\W*(\(.*\))?", r"importance\W*(\(.*\))?")
_WEIGHT = re.compile(r"[x\u00d7]? ?(\d{0,9}\.\d{1,20}|\d{1,9}(?:,\d{1,2})?) ?(%|[x\u00d7])?")


class Criterion(Record):
    name: str
    weight: Annotated[float, Field(ge=0)]
    rationale: str = ""


def key_of(name: str) -> str:
    """Names match whatever their case, spacing and emphasis."""
    return unicodedata.normalize("NFC", plain(" ".join(name.split()))).casefold()


def seal_of(criteria: Iterable[Criterion]) -> str:
    """Of names and weights alone: rows may be moved, and rationales edited."""
    pairs = sorted((key_of(each.name), number(each.weight)) for each in criteria)
    return f"sha256:{digests.of_value(pairs)}"


def criteria_in(body: str) -> list[Criterion]:
    found = _criteria_table(body)
    rows = list(_rows(*found)) if found else []
    if not rows:
        raise _bad("there is no table with a Criterion column, a Weight column and a row")
    return _checked(rows)


def given_criteria(given: Sequence[object]) -> list[Criterion]:
    rows = []
    for each in given[: MOST_CRITERIA + 1]:
        if not isinstance(each, dict) or each.keys() - {"name", "weight", "rationale"}:
            raise _bad("each needs a name and a weight, and may have a rationale")
        name, weight, rationale = (
            " ".join(given_text(as_text(each.get(key)), key, limit=LONGEST_LINE).split())
            for key in ("name", "weight", "rationale")
        )
        if _is_no_criterion(name):
            raise _bad(f"{name!r} cannot be a criterion's name")
        rows.append((name, weight, rationale))
    if not rows:
        raise _bad("the list is empty")
    return _checked(rows)


def recorded_criteria(value: object) -> list[Criterion]:
    try:
        return TypeAdapter(list[Criterion]).validate_python(value)
    except ValidationError:
        return []


def criteria_table(criteria: Sequence[Criterion], *, with_rationale: bool = False) -> str:
    width = 4 if with_rationale and any(each.rationale for each in criteria) else 3
    rows = ((str(n), c.name, number(c.weight), c.rationale) for n, c in enumerate(criteria, 1))
    return table(("#", "Criterion", "Weight", "Rationale")[:width], (row[:width] for row in rows))


def with_criteria(body: str, criteria: Sequence[Criterion]) -> str:
    """In place of the old table. The prose around it stays."""
    written = criteria_table(criteria, with_rationale=True) + "\n"
    if old := _criteria_table(body):
        return body[: old[0].start] + written + body[old[0].end :]
    return f"{body.rstrip()}\n\n## Decision Criteria\n\n{written}".removeprefix("\n")


def in_words(criteria: Iterable[Criterion]) -> str:
    return ", ".join(f"{each.name} {number(each.weight)}" for each in criteria)


def _criteria_table(body: str) -> tuple[Table, list[int | None]] | None:
    """With the places of its name, weight and rationale."""
    tables = []
    for found in tables_in(body):
        header = [key_of(cell) for cell in found.rows[0]] if found.rows else []
        columns = [_column(header, each) for each in (_NAME_HEADERS, _WEIGHT_HEADERS)]
        if None not in columns:
            tables.append((found, [*columns, _column(header, ("rationale",))]))
    if len(tables) > 1:
        raise _bad("there are several tables of them. Merge them, or comment out those not in use")
    return tables[0] if tables else None


def _column(header: list[str], patterns: Iterable[str]) -> int | None:
    for pattern in patterns:
        found = [at for at, name in enumerate(header) if re.fullmatch(pattern, name)]
        if len(found) > 1:
            raise _bad(
                f"the columns {' and '.join(header[at] for at in found)} cannot be told apart"
            )
        if found:
            return found[0]
    return None


def _rows(found: Table, columns: list[int | None]) -> Iterator[tuple[str, str, str]]:
    for row in found.rows[1:]:
        name, weight, rationale = (
            plain(row[at]) if at is not None and at < len(row) else "" for at in columns
        )
        if not name and weight and not any(map(_is_a_total, row)):
            raise _bad(f"the row with the weight {weight} has no name")
        if not _is_no_criterion(name):
            yield name, weight, rationale


def _is_a_total(cell: str) -> bool:
    return bool(re.fullmatch(r"(total|sum)( weights?| of weights)?\W*(\(.*\))?", key_of(cell)))


def _is_no_criterion(name: str) -> bool:
    return name in ("", "_TBD_") or _is_a_total(name)


def _checked(rows: Sequence[tuple[str, str, str]]) -> list[Criterion]:
    if len(rows) > MOST_CRITERIA:
        raise _bad(f"there are over {MOST_CRITERIA}")
    found: dict[str, Criterion] = {}
    percentages = fractions = False
    for name, weight, rationale in rows:
        match = _WEIGHT.fullmatch(weight.lower())
        if not match:
            raise _bad(f"the weight of {name} is {weight!r}, and not a number of 0 or more")
        if key_of(name) in found:
            raise _bad(f"{name} is there twice")
        value = float(match[1].replace(",", "."))
        percentages |= match[2] == "%"
        fractions |= match[2] != "%" and 0 < value < 1
        found[key_of(name)] = Criterion(name=name, weight=value, rationale=rationale)
    if percentages and fractions:
        raise _bad("some weights are percentages and others fractions, and 80% counts as 80")
    if not any(each.weight for each in found.values()):
        raise _bad("every weight is 0")
    return list(found.values())


def _bad(cause: str) -> FindoutError:
    return FindoutError(
        "bad_criteria",
        f"The criteria cannot be used: {cause}.",
        f"Give each one name and one weight, in the call or in the table of .research/{FILE}.",
    )
