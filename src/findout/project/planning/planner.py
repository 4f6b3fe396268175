"""Getting plans from a model. One that code would refuse to execute is sent back."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath

from findout.agents.asking import InvalidAnswer
from findout.memory.dead_ends import read_dead_ends
from findout.memory.likeness import says_the_same
from findout.memory.repeats import repeats_in
from findout.project.checks.gather import gather, standing, why_not_runnable
from findout.project.files.done import Ledger
from findout.project.files.layout import Layout, plan_id
from findout.project.files.plan import Plan, read_plans, waves
from findout.project.planning import known
from findout.project.planning.drafts import MOST_PLANS, Drafts
from findout.project.planning.known import Subject
from findout.project.runs.run import Run
from findout.store.errors import FindoutError
from findout.store.files import write_if_changed
from findout.store.journal import Data
from findout.store.records import Record
from findout.store.text import read_text
from findout.store.workspace import Store


class Proposed(Record):
    """Each plan's text, by its id."""

    texts: dict[str, str]


def propose(
    run: Run,
    phase: str,
    *,
    also: Mapping[str, str] | None = None,
    replacing: Collection[str] = (),
    falsified: Sequence[str] = (),
) -> Proposed:
    """`also` is shown to the planner. No plan may repeat a `falsified` hypothesis."""
    store, subject = run.store, Subject.of(run.store, phase)
    first = run.once("first_plan", None, lambda: _first_free(subject))["number"]
    ids = [plan_id(phase, first + offset) for offset in range(MOST_PLANS)]
    others = plan_ids(subject.layout) - {*replacing, *ids}

    def prompt() -> str:
        kept = [each for each in read_plans(subject.folder) if each.id in others]
        shown = {
            **subject.known(),
            "Research": subject.research(),
            "Its plans that stay": "\n".join(f"{each.id}: {each.title}" for each in kept),
            **(also or {}),
            **known.memory(store, subject.phase.text),
            "Checks that all work must pass": "\n".join(c.in_words() for c in standing(store).all),
        }
        work = " ".join((subject.phase.text, *(also or {}).values()))
        return known.prompt(run, "plan_phase", shown, work=work, ids=ids[:3])

    def plans_of(drafts: Drafts) -> list[Plan]:
        named = dict(zip(ids, drafts.plans, strict=False))
        plans = [draft.as_plan(subject.folder, name) for name, draft in named.items()]
        return [
            named[plan.id].as_plan(subject.folder, plan.id, number)
            for number, wave in enumerate(waves(plans, others), 1)
            for plan in wave
        ]

    def check(drafts: Drafts) -> None:
        found = (
            f"plan {plan.id}: {problem}."
            for plan in plans_of(drafts)
            for problem in _problems(store, plan, falsified)
        )
        if problems := " ".join(found):
            raise InvalidAnswer(problems)

    standing(store)  # a fault in the config is the person's to mend, and not the model's
    drafts = run.ask("plan_phase", 1, Drafts, prompt, check)
    return Proposed(texts={plan.id: plan.text for plan in plans_of(drafts)})


def write(run: Run, phase: str, proposed: Proposed) -> None:
    """Once, so that a resumed run does not undo an edit."""

    def do() -> Data:
        with run.store.lock("project"):
            folder = Subject.of(run.store, phase).folder
            texts = {folder.plan_path(name): text for name, text in proposed.texts.items()}
            for path in (p for p, text in texts.items() if p.exists() and read_text(p) != text):
                raise FindoutError(
                    "plan_exists",
                    f"{path} was written by someone else while the planner worked.",
                    "Give that plan another number, or remove it.",
                )
            for path, text in texts.items():
                write_if_changed(path, text)
        return {"plans": list(proposed.texts)}

    run.once("plans_written", None, do)


def plan_ids(layout: Layout) -> set[str]:
    return {name for folder in layout.folders.values() for name in folder.plans}


def _first_free(subject: Subject) -> Data:
    """An id is never used again, so that no record of one plan passes for another's."""
    used = {*subject.folder.plans, *(e.subject for e in Ledger.of(subject.layout).entries)}
    used |= {plan.id for plan in subject.set_aside()}
    prefix = re.escape(plan_id(subject.phase.number, 1).removesuffix("01"))
    numbers = (re.match(rf"{prefix}(\d+)", name) for name in used)
    return {"number": 1 + max((int(each[1]) for each in numbers if each), default=0)}


def _problems(store: Store, plan: Plan, falsified: Sequence[str]) -> list[str]:
    problems = [str(each) for each in repeats_in(plan.text, read_dead_ends(store))]
    if any(says_the_same(earlier, plan.hypothesis) for earlier in falsified):
        problems.append("its hypothesis has just been falsified, so take another approach")
    for path in map(PurePosixPath, plan.files_modified):
        if path.is_absolute() or {"..", ".git", ".planning", ".research"} & set(path.parts):
            problems.append(f"no plan may change {path}")
    return problems + list(filter(None, [why_not_runnable(gather(store, plan))]))
