"""From a goal to requirements, and to targets that decide when the product is done."""

import re
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from findout.agents.asking import InvalidAnswer
from findout.memory.dead_ends import read_dead_ends
from findout.memory.repeats import repeats_in
from findout.project.checks.entries import why_it_is_no_check
from findout.project.checks.model import Prediction
from findout.project.files import pages
from findout.project.files.charter import (
    Requirement,
    read_project,
    read_requirements,
    stored_targets,
    targets_path,
)
from findout.project.files.layout import Layout
from findout.project.files.reports import write_report
from findout.project.planning import known, requirements
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.journal import Data
from findout.store.records import Record, Words, describe
from findout.store.text import one_line
from findout.store.verification_config import CommandCheck
from findout.store.workspace import Store


class _Requirement(Record):
    title: Words
    text: Words
    priority: Literal["P0", "P1", "P2"]
    rests_on: Annotated[list[Words], Field(max_length=10)] = []


class _Target(Record):
    name: Words
    run: Words | None = None
    metric: Words | None = None
    comparator: Literal["<", "<=", ">", ">="] | None = None
    target: float | None = None
    deterministic: bool = False
    person: Words | None = None

    @property
    def fields(self) -> Data:
        given = self.model_dump(mode="json", exclude_defaults=True)
        return given if self.run else {"person": self.person or self.name}


class _Answer(Record):
    requirements: Annotated[list[_Requirement], Field(max_length=40)]
    targets: Annotated[list[_Target], Field(max_length=20)]
    out_of_scope: Annotated[list[Words], Field(max_length=20)] = []


class ProductPlan(Outcome):
    """What was added."""

    requirements: dict[str, str]
    targets: list[Data]
    paths: list[str]

    def lines(self) -> list[str]:
        added = [f"{name}: {one_line(title)}" for name, title in self.requirements.items()]
        added += [f"Target: {one_line(target_in_words(each))}" for each in self.targets]
        return [*(added or ["Nothing was added."]), f"Read, and edit: {', '.join(self.paths)}"]


def target_in_words(target: object) -> str:
    if not isinstance(target, dict):
        return str(target)
    if "person" in target:
        return f"{target['person']} (a person checks this)"
    goal = " ".join(str(target[key]) for key in ("metric", "comparator", "target") if key in target)
    return f"{target.get('name', '')}: {goal or 'it exits with 0'}, by: {target.get('run')}"


def _refuse(store: Store, goal: str) -> None:
    given_text(goal, "goal", limit=LONGEST_LINE)
    read_project(Layout.of(store))
    stored_targets(store)


@step("product-plan", needs="answers", refuse=_refuse)
def product_plan(run: Run, goal: str) -> ProductPlan:
    store, layout = run.store, Layout.of(run.store)
    evidence = run.once("evidence", None, lambda: known.evidence(store))

    def prompt() -> str:
        project = read_project(layout)
        shown = {
            "Requirements so far": known.requirement_lines(layout),
            "Targets so far": "\n".join(map(target_in_words, stored_targets(store))),
            **evidence,
            **known.memory(store, f"{goal} {project.what}"),
        }
        return known.prompt(run, "product_plan", shown, work=goal or project.text, goal=goal)

    answer = run.ask("product_plan", 1, _Answer, prompt, lambda a: _check(store, a, evidence))
    # Decided before anything is written, so that a crash between two files adds nothing twice.
    new = run.once("additions", None, lambda: _additions(layout, answer))
    run.once("written", None, lambda: _write(layout, goal, new, answer.out_of_scope))
    return ProductPlan(
        requirements={each["id"]: each["title"] for each in new["requirements"]},
        targets=new["targets"],
        paths=[store.portable(each) for each in (layout.requirements, targets_path(store))],
        next=run.store.command("roadmap"),
    )


def _check(store: Store, answer: _Answer, evidence: Data) -> None:
    if not (answer.requirements or read_requirements(Layout.of(store))):
        raise InvalidAnswer("give at least one requirement.")
    if not (stored_targets(store) or any(each.run for each in answer.targets)):
        raise InvalidAnswer("at least one target needs `run`, so that code can check it.")
    ids = set(re.findall(r"(?m)^\[(\S+)\]", "\n".join(evidence.values())))
    for each in answer.requirements:
        if unknown := [name for name in each.rests_on if name.strip("[] ") not in ids]:
            raise InvalidAnswer(f"{each.title!r} rests on {unknown[0]}, which was not shown.")
        for repeat in repeats_in(f"{each.title}\n\n{each.text}", read_dead_ends(store)):
            raise InvalidAnswer(f"{repeat}.")
    for target in answer.targets:
        if target.run and (why := _why_it_cannot_be_checked(target)):
            raise InvalidAnswer(f"the target {target.name!r}: {why}.")


def _why_it_cannot_be_checked(target: _Target) -> str | None:
    kind = CommandCheck if target.fields.keys() == {"name", "run"} else Prediction
    try:
        kind.model_validate(target.fields)
    except ValidationError as error:
        return describe(error, kind)
    return why_it_is_no_check(CommandCheck(run=target.run))


def _additions(layout: Layout, answer: _Answer) -> Data:
    titles = {each.title.casefold() for each in read_requirements(layout)}
    fresh = {r.title.casefold(): r for r in answer.requirements if r.title.casefold() not in titles}
    stored = [each for each in stored_targets(layout.store) if isinstance(each, dict)]
    names = [each.get("name") or each.get("person") for each in stored]
    targets = {each.fields.get("person", each.name): each.fields for each in answer.targets}
    return {
        "requirements": [
            {
                "id": f"REQ-{number:02}",
                "title": each.title,
                "priority": each.priority,
                "text": each.text
                + f" The model cites: {', '.join(each.rests_on)}." * bool(each.rests_on),
            }
            for number, each in enumerate(fresh.values(), requirements.next_number(layout))
        ],
        "targets": [fields for name, fields in targets.items() if name not in names],
    }


def _write(layout: Layout, goal: str, new: Data, out_of_scope: list[str]) -> Data:
    def extended(text: str) -> str:
        lists = {"Research Objectives": [goal] * bool(goal), "Out of Scope": out_of_scope}
        for heading, texts in lists.items():
            for line in (pages.bulleted([each]) for each in texts):
                if line not in text:
                    text = pages.with_added(text, heading, line, title=heading)
        return text

    store = layout.store
    with store.lock("project"):
        requirements.add_requirements(layout, [Requirement(**r) for r in new["requirements"]])
        stored = stored_targets(store)
        said = set(map(target_in_words, stored))
        targets = [*stored, *(t for t in new["targets"] if target_in_words(t) not in said)]
        about = "`findout verify-product` checks the targets in this file's front matter."
        sections = {} if targets_path(store).exists() else {"Targets": about}
        write_report(targets_path(store), {"targets": targets}, "Product quality", sections)
        pages.edit(layout.project, extended)
    return {}
