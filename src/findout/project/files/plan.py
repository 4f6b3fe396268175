"""A plan: what it commits to, its tasks, and the checks that it must pass."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from findout.project.files import pages
from findout.project.files.front import parse_page, texts
from findout.project.files.layout import NUMBER, PhaseFolder, plan_id
from findout.project.files.tasks import Task, element, read_tasks, tagged, task_text, unclosed
from findout.store.errors import FindoutError
from findout.store.front_matter import Page, as_text
from findout.store.text import one_line, shorten


@dataclass(frozen=True)
class Artifact:
    path: str
    min_lines: int = 0
    contains: str = ""
    exports: tuple[str, ...] = ()


@dataclass(frozen=True)
class KeyLink:
    source: str
    target: str
    pattern: str = ""


@dataclass(frozen=True)
class Plan:
    id: str
    path: Path
    digest: str
    fields: dict[str, Any]
    text: str
    wave: int
    depends_on: tuple[str, ...]
    files_modified: tuple[str, ...]
    autonomous: bool
    hypothesis: str
    predicted_outcome: str
    verification_level: str
    objective: str
    tasks: tuple[Task, ...]
    truths: tuple[str, ...]
    artifacts: tuple[Artifact, ...]
    key_links: tuple[KeyLink, ...]

    @property
    def title(self) -> str:
        said = as_text(self.fields.get("title")) or self.objective or self.hypothesis or self.id
        return shorten(one_line(re.split(r"\n\s*\n|(?<=\.)\s", said)[0]).rstrip("."), 72)


class _BadKey(ValueError):
    pass


def digest_of(text: str) -> str:
    """The same whatever an editor does to line ends and trailing spaces."""
    return hashlib.sha256("\n".join(map(str.rstrip, text.strip().split("\n"))).encode()).hexdigest()


def read_plan(path: Path, name: str) -> Plan:
    return parse_plan(pages.read_whole(path), path, name)


def read_plans(folder: PhaseFolder) -> list[Plan]:
    return [read_plan(path, name) for name, path in folder.plans.items()]


def parse_plan(text: str, path: Path, name: str) -> Plan:
    page = parse_page(text, path)
    if mark := re.search(r"(?m)^<{7} ", text) or unclosed(text):
        cause = "git has left a conflict here" if "<<" in mark[0] else "this <verify> never ends"
        line = text.count("\n", 0, mark.start()) + 1
        raise FindoutError("bad_plan", f"{pages.where(path, line)}: {cause}.", "Mend it by hand.")
    try:
        return _plan(page, text, path, name)
    except _BadKey as error:
        key, cause = error.args
        raise _refusal(path, text, key, f"{key} {cause}", "Correct that key.") from None


def require_executable(plan: Plan) -> None:
    """That it commits to something. Whether its checks can run is for `checks` to say."""
    if lacks := [key for key in ("hypothesis", "predicted_outcome") if not getattr(plan, key)]:
        raise FindoutError(
            "bad_plan",
            f"{plan.path} has no {' and no '.join(lacks)}.",
            "Say in its front matter what it expects, and what will be seen if that is right.",
        )


def waves(plans: Sequence[Plan], earlier: Collection[str] = ()) -> list[list[Plan]]:
    """A plan runs after those it depends on, and no sooner than its `wave`."""
    by_id = {plan.id: plan for plan in plans}
    for plan in plans:
        if unknown := [each for each in plan.depends_on if each not in {*by_id, *earlier}]:
            cause = f"plan {plan.id} depends on {unknown[0]}, and there is no such plan"
            raise _refusal(plan.path, plan.text, "depends_on", cause, "Correct or remove it.")
    needs = {plan.id: [each for each in plan.depends_on if each in by_id] for plan in plans}
    level: dict[str, int] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            level[name] = max([by_id[name].wave, *(level[each] + 1 for each in needs[name])])
    except CycleError as error:
        first, circle = by_id[error.args[1][0]], " needs ".join(error.args[1][::-1])
        cause = f"plans wait for each other in a circle ({circle})"
        raise _refusal(first.path, first.text, "depends_on", cause, "Remove one.") from None
    return [[plan for plan in plans if level[plan.id] == n] for n in sorted(set(level.values()))]


def plan_text(fields: Mapping[str, object], objective: str, tasks: Sequence[Task]) -> str:
    parts = [element("objective", objective, "\n"), "<tasks>", *map(task_text, tasks), "</tasks>"]
    return Page.new("").with_fields(**fields).with_body("\n" + "\n\n".join(parts)).text


def _plan(page: Page, text: str, path: Path, name: str) -> Plan:
    fields, tasks = page.fields, read_tasks(page.body)
    must = fields.get("must_haves") or {}
    if isinstance(must, list):
        maps = [each for each in must if isinstance(each, dict)]
        must = {"truths": [each for each in must if each not in maps]}
        must |= {key: value for each in maps for key, value in each.items()}
    if not isinstance(must, dict) or must.keys() - {"truths", "artifacts", "key_links"}:
        raise _BadKey("must_haves", "should hold only truths, artifacts and key_links")
    must = {key: fields.get(key) for key in ("truths", "artifacts", "key_links")} | must
    return Plan(
        id=name,
        path=path,
        digest=digest_of(text),
        fields=fields,
        text=text,
        wave=_whole(fields.get("wave"), "wave", 1),
        depends_on=tuple(
            _dependency(each, name.rpartition("-")[0])
            for each in _separated(fields.get("depends_on"))
            if each.lower() not in ("none", "nothing")
        ),
        files_modified=_separated(fields.get("files_modified")),
        autonomous=page.get("autonomous").lower() not in ("false", "no"),
        hypothesis=" ".join(texts(fields.get("hypothesis"))),
        predicted_outcome=" ".join(texts(fields.get("predicted_outcome"))),
        verification_level=page.get("verification_level").lower() or "sanity",
        objective=tagged(page.body, "objective") or pages.under(page.body, "Objective"),
        tasks=tasks,
        truths=texts(must["truths"]),
        artifacts=tuple(map(_artifact, _listed(must["artifacts"]))),
        key_links=tuple(map(_key_link, _listed(must["key_links"]))),
    )


def _listed(value: object) -> list[Any]:
    given = value if isinstance(value, list) else [value]
    return [each for each in given if each is not None and each != ""]


def _separated(value: object) -> tuple[str, ...]:
    found = re.split(r"\s*,\s*", value) if isinstance(value, str) else value
    return tuple(dict.fromkeys(texts(found)))


def _whole(value: object, key: str, or_else: int) -> int:
    if value is None:
        return or_else
    if not re.fullmatch(r"[0-9]{1,9}", as_text(value)):
        raise _BadKey(key, f"should be a whole number, not {value!r}")
    return int(as_text(value))


def _dependency(given: str, phase: str) -> str:
    found = re.fullmatch(rf"(?i)(?:plan )?(?:({NUMBER})-)?(\d+[a-z]?)(?:-PLAN(?:\.md)?)?", given)
    if not found or not re.fullmatch(NUMBER, found[1] or phase):
        raise _BadKey("depends_on", f'should name plans, such as "01-02", not {given!r}')
    return plan_id(found[1] or phase, found[2])


def _artifact(given: object) -> Artifact:
    found = given if isinstance(given, dict) else {"path": given}
    if not as_text(found.get("path")) or isinstance(found.get("contains"), list | dict):
        raise _BadKey("artifacts", "should each have a `path`, and at most one text in `contains`")
    return Artifact(
        as_text(found["path"]),
        _whole(found.get("min_lines"), "min_lines", 0),
        as_text(found.get("contains")),
        _separated(found.get("exports")),
    )


def _key_link(given: object) -> KeyLink:
    found = given if isinstance(given, dict) else {}
    link = KeyLink(*(as_text(found.get(key)) for key in ("from", "to", "pattern")))
    if not link.source or not link.target or isinstance(found.get("pattern"), list | dict):
        raise _BadKey("key_links", "should each have `from` and `to`, and any `pattern` in quotes")
    return link


def _refusal(path: Path, text: str, key: str, cause: str, advice: str) -> FindoutError:
    found = re.search(rf"(?m)^[ \t-]*{key}:", text)
    line = text.count("\n", 0, found.start()) + 1 if found else 1
    return FindoutError("bad_plan", f"{pages.where(path, line)}: {cause}.", advice)
