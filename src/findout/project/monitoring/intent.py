"""Whether a piece of work can be traced, through its words, to what a phase is for.

A goal is a line and its work a page, so their sets of words are always far apart. What tells is
whether each accomplishment has a link to the goal: its own, or through a plan that has one.
"""

import re
from collections.abc import Iterable, Sequence

from findout.library.terms import UNSPACED, content_terms, terms_of
from findout.project.files.charter import Project, Requirement
from findout.project.files.plan import Plan
from findout.project.files.roadmap import Phase

Terms = frozenset[str]

# What any work may be described with, and so links it to nothing.
_GENERIC = frozenset(
    terms_of(
        """
        add implement create build built write wrote written make made use update change new fix
        improve support provide allow enable introduce set get keep kept run ran work working code
        file module function class method feature project phase plan task goal step user one two
        every first also instead via per way need able complete done finish py src tool program
        """
    )
)
# Work that says only this serves whatever goal there is.
_UPKEEP = frozenset(
    terms_of(
        """
        test unit suite pass fail case edge cover coverage check verify lint type document
        documentation docstring doc readme changelog comment typo green existing regression commit
        """
    )
)
_ONE_CHARACTER = re.compile(f"[a-z{UNSPACED}]|\\d+")
_DENIAL = re.compile(r"(?i)\b(?:no|not|never|without|avoid\w*|remov\w+|drop\w*)\b|n't\b")
_BAN = re.compile(r"(?i)\b(?:no|never|must not|do not|don't|avoid)\s+([^.;,(]+)")
_OF_THE_DOMAIN = 0.5


def terms(*texts: str) -> Terms:
    split = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", " ".join(texts))
    found = set(content_terms(terms_of(split))) - _GENERIC
    return frozenset(term for term in found if not _ONE_CHARACTER.fullmatch(term))


class Intent:
    def __init__(
        self,
        project: Project | None,
        phase: Phase,
        requirements: Iterable[Requirement],
        plans: Sequence[Plan],
    ) -> None:
        mine = [r for r in requirements if r.id in phase.requirements or r.phase == phase.number]
        wanted = (text for each in mine for text in (each.title, each.text))
        self.goal = terms(phase.name, phase.goal, *phase.success_criteria, *wanted) - _UPKEEP
        # The project's subject is in all of its work, on goal or not, so it counts for half.
        self.domain = terms(project.name, project.what) if project else frozenset()
        self.planned = frozenset().union(*(_detail(each) for each in plans if self._serves(each)))

    def distances(self, accomplishments: Sequence[str]) -> dict[str, float]:
        """From 0, on goal, to 1. One that says nothing either way is left out."""
        said = {text: found for text in accomplishments if (found := terms(text) - _UPKEEP)}
        direct = {text: self._support(found, self.planned) for text, found in said.items()}
        near = self.planned.union(*(said[text] for text in said if direct[text] == 1))
        return {text: 1 - self._support(found, near) for text, found in said.items()}

    def _support(self, said: Terms, near: Terms) -> float:
        """A word of the goal is a link. It takes two of the words that are only near it."""
        linked = sum(_OF_THE_DOMAIN if term in self.domain else 1 for term in said & self.goal)
        nearby = len(said & near - self.goal - self.domain) / (2 if len(said) > 1 else 1)
        return min(1, linked + nearby)

    def _serves(self, plan: Plan) -> bool:
        said = terms(plan.objective, plan.hypothesis, plan.predicted_outcome, *plan.truths)
        return self._support(said, frozenset()) == 1


def mentions(text: str, subject: str) -> bool:
    """Whether a clause of the text has the subject's words, and does not deny it."""
    wanted = terms(re.split(r" [-\u2013\u2014] |[:(]", subject)[0])
    needed = len(wanted) if len(wanted) < 3 else -(-2 * len(wanted) // 3)
    clauses = (_DENIAL.split(clause)[0] for clause in re.split(r"[.;,] ", text))
    return bool(wanted) and any(len(terms(each) & wanted) >= needed for each in clauses)


def banned_by(constraint: str) -> list[str]:
    """`network access`, from `No network access`."""
    return [part for found in _BAN.findall(constraint) for part in re.split(r"\bn?or\b", found)]


def _detail(plan: Plan) -> Terms:
    tasks = (text for task in plan.tasks for text in (task.name, task.action, task.done))
    said = (plan.objective, plan.hypothesis, plan.predicted_outcome, *plan.truths, *tasks)
    return terms(*said, *plan.files_modified) - _UPKEEP
