"""A phase's EVAL.md: how its work will be judged, by tier. Code writes it from the plans."""

import re
from pathlib import Path

from findout.project.checks.gather import gather
from findout.project.files import pages
from findout.project.files.deferred import of_plan
from findout.project.files.plan import read_plans
from findout.project.planning.known import Subject
from findout.store.markdown import inline

_LEVELS = {
    "sanity": "Level 1: Sanity Checks",
    "proxy": "Level 2: Proxy Metrics",
    "deferred": "Level 3: Deferred Validations",
}
_OURS = re.compile(r"\n*<!-- from the plans\b.*?<!-- end -->", re.DOTALL)


def write_plan(subject: Subject) -> Path:
    """Hold the project's lock. Checks that a person has added there stay."""
    plans, store = read_plans(subject.folder), subject.layout.store
    lines: dict[str, list[str]] = {tier: [] for tier in _LEVELS}
    for plan in plans:
        for check in gather(store, plan).now:
            whose = "Every plan" if check.standing else f"Plan {plan.id}"
            lines[check.tier].append(f"{whose}: {check.in_words()}")
        deferred = of_plan(plan, subject.phase.number)
        lines["deferred"] += [f"Plan {plan.id}, {each.id}: {each.description}" for each in deferred]

    def written(text: str) -> str:
        text = _OURS.sub("", text) or f"# Evaluation of {inline(subject.title)}\n"
        for tier, heading in _LEVELS.items():
            listed = pages.bulleted(dict.fromkeys(lines[tier])) or "The plans have none."
            block = f"<!-- from the plans: change those, and not this -->\n{listed}\n<!-- end -->"
            text = pages.with_added(text, heading.partition(":")[0], block, title=heading)
        return text

    path = subject.folder.document("EVAL")
    pages.edit(path, written)
    return path
