"""What is written about work: SUMMARY, VERIFICATION with its reflections, REVIEW and EVAL."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from findout.project.files import pages
from findout.project.files.front import parse_page, texts
from findout.project.files.plan import Plan
from findout.store.front_matter import Page
from findout.store.markdown import inline, unescape
from findout.store.sections import with_section

VERDICTS = ("confirmed", "partial", "falsified", "unknown")


@dataclass(frozen=True)
class Summary:
    """`stack` holds the patterns that it names, and the `libraries` that it added."""

    accomplishments: str
    stack: tuple[str, ...]
    libraries: tuple[str, ...]
    files: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Reflection:
    hypothesis: str
    predicted_outcome: str
    actual_outcome: str
    verdict: str
    evidence: tuple[str, ...]
    plan: str = ""


@dataclass(frozen=True)
class EvalCheck:
    id: str
    tier: str
    title: str
    command: str
    text: str


def read_summary(path: Path) -> Summary:
    text = pages.read_whole(path)
    page = parse_page(text, path)

    def gathered(*keys: str) -> tuple[str, ...]:
        found: list[str] = []
        for value in (page.fields.get(k) or page.fields.get(k.replace("-", "_")) for k in keys):
            for part in value.values() if isinstance(value, dict) else [value]:
                found += texts(part)
        return tuple(dict.fromkeys(found))

    stack, files = gathered("tech-stack", "patterns-established"), gathered("key-files")
    tech = page.fields.get("tech-stack") or page.fields.get("tech_stack")
    libraries = texts(tech.get("added")) if isinstance(tech, dict) else ()
    done = pages.under(page.body, "Accomplishments")
    return Summary(done, stack, libraries, files, text)


def summary_text(
    plan: Plan, accomplishments: Sequence[str], files: Sequence[str], date: str, duration: str = ""
) -> str:
    fields: dict[str, object] = {
        "phase": plan.path.parent.name,
        "plan": plan.id.rpartition("-")[2],
        "subsystem": plan.fields.get("subsystem") or "general",
        "tags": [],
        "key-files": {"modified": list(files)},
        "duration": duration or "unknown",
        "completed": date,
    }
    body = f"\n# Plan {plan.id}: {inline(plan.title)}\n\n## Accomplishments\n\n"
    return Page.new(body + pages.bulleted(accomplishments)).with_fields(**fields).text


def read_reflections(text: str) -> tuple[Reflection, ...]:
    """A field that comes again starts the next. A verdict that is none of ours is unknown."""
    groups: list[dict[str, str]] = [{}]
    for row in pages.table_rows(pages.under(text, "Reflections?")):
        name, value = (*row.values(), "")[:2]
        name = re.sub(r"[\s-]+", "_", name.strip("*` ").lower())
        if name in groups[-1]:
            groups.append({})
        groups[-1][name] = value
    return tuple(_reflection(each) for each in groups if {"hypothesis", "verdict"} & each.keys())


def _reflection(values: dict[str, str]) -> Reflection:
    verdict = re.match(rf"\W*({'|'.join(VERDICTS)})\b(?! */)", values.get("verdict", "").lower())
    evidence = (each.strip() for each in values.get("evidence", "").split(";"))
    return Reflection(
        values.get("hypothesis", ""),
        values.get("predicted_outcome", ""),
        values.get("actual_outcome", ""),
        verdict[1] if verdict else "unknown",
        tuple(filter(None, evidence)),
        values.get("plan", ""),
    )


def reflection_table(reflection: Reflection) -> str:
    rows = {
        "hypothesis": reflection.hypothesis,
        "predicted_outcome": reflection.predicted_outcome,
        "actual_outcome": reflection.actual_outcome,
        "verdict": reflection.verdict,
        "evidence": "; ".join(each.replace(";", ",") for each in reflection.evidence),
    }
    named = {"plan": reflection.plan} if reflection.plan else {}
    return pages.table(("Field", "Value"), (rows | named).items())


def reflection_text(reflections: Sequence[Reflection]) -> str:
    """What goes under the heading `Reflection`."""
    return "\n\n".join(map(reflection_table, reflections))


def read_eval(path: Path) -> list[EvalCheck]:
    """A check is a heading, a table's row or an item, that starts with an id such as S1."""
    text, found = pages.read_whole(path), {}
    start = r"\W*((?:[SPD]\d+|DEFER-[\d.]+(?:-\d+)+))\b[*:.\s\u2013\u2014-]*"
    for level, tier in enumerate(("sanity", "proxy", "deferred"), 1):
        section = pages.under(text, f"Level {level}")
        parts = re.split(rf"(?m)^#{{3,6}}{start}(.*)$", section)
        entries = list(zip(parts[1::3], parts[2::3], parts[3::3], strict=True))
        for row in [] if entries else pages.table_rows(section):
            first, *rest = row.values()
            if match := re.match(f"{start}(.*)", first):
                body = "\n".join(f"{column}: {value}" for column, value in row.items())
                entries.append((match[1], match[2] or "".join(rest[:1]), body))
        for item in [] if entries else pages.items(section):
            if match := re.match(f"{start}(.*)", item):
                entries.append((match[1], match[2], ""))
        for name, title, body in entries:
            tracked = re.search(r"DEFER-[\d.]+(?:-\d+)+", f"{name} {title}") or re.search(
                r"(?i:id)\W+(DEFER-[\d.]+(?:-\d+)+)", body
            )
            check = tracked[tracked.lastindex or 0] if tracked and tier == "deferred" else name
            heading = unescape(title.replace(check, "")).strip(" :-\u2013\u2014()")
            found[check] = EvalCheck(check, tier, heading, _command(body), body)
    return list(found.values())


def _command(body: str) -> str:
    """Only what is marked as code: the same label often stands before prose."""
    label = pages.label_pattern("Command").search(body)
    code = r"\s*(?:```\w*\n(.*?)\n\s*```|`([^`\n]+)`)"
    found = label and re.match(code, body[label.start("value") :], re.DOTALL)
    return (found[1] or found[2] or "").strip() if found else ""


def write_report(
    path: Path, fields: Mapping[str, object], title: str, sections: Mapping[str, str | None]
) -> None:
    """Sets these keys and sections, or with None removes them. A person's others stay."""

    def written(text: str) -> str:
        page = parse_page(text, path).with_fields(**fields)
        body = page.body if page.body.strip() else "\n" * bool(fields) + f"# {inline(title)}\n"
        for heading, content in sections.items():
            body = with_section(body, heading, content)
        return page.with_body(body).text

    pages.edit(path, written)
