"""Asking about a phase's ambiguous choices, and keeping the answers in its CONTEXT.md."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from pydantic import Field

from findout.project.files import pages
from findout.project.planning import known
from findout.project.planning.known import Subject
from findout.project.runs.run import Run
from findout.research.steering.checkpoint import Resolution
from findout.store.markdown import inline
from findout.store.records import Record, Words
from findout.store.text import one_line

_MOST_ROUNDS = 2
_BY = {"human": "answered by a person", "host": "answered through the host agent"}


class _Option(Record):
    label: Words
    why: str = Field(default="", max_length=4000)


class _Question(Record):
    ask: Words
    options: Annotated[list[_Option], Field(min_length=2, max_length=4)]


class _Answer(Record):
    questions: Annotated[list[_Question], Field(max_length=4)]


class Chosen(Record):
    question: str
    answer: str
    by: str
    how: str

    def __str__(self) -> str:
        who = _BY.get(self.by, "nobody answered, so the model's recommendation was taken")
        return one_line(f"{self.question} {self.answer} ({who})")


class Clarified(Record):
    choices: list[Chosen]


def clarify(run: Run, phase: str) -> Clarified:
    """A second round follows only an answer that the model did not expect."""
    subject, choices = Subject.of(run.store, phase), list[Chosen]()
    for number in range(1, _MOST_ROUNDS + 1):
        answer = run.ask("clarify", number, _Answer, partial(_prompt, run, phase))
        settled = {each.question.casefold() for each in choices}
        asked = {
            each.ask: {option.label: option.why for option in each.options}
            for each in answer.questions
            if each.ask.casefold() not in settled
        }
        if not asked:
            break
        resolution = run.choose(f"round {number}", f"Before planning {subject.title}", asked)
        choices += _chosen(resolution)
        with run.store.lock("project"):
            pages.edit(subject.folder.document("CONTEXT"), partial(_with, choices, subject.title))
        if resolution.changes_nothing:
            break
    return Clarified(choices=choices)


def _prompt(run: Run, phase: str) -> str:
    subject = Subject.of(run.store, phase)
    shown = subject.known() | {"Research": subject.research()}
    return known.prompt(run, "clarify", shown, work=subject.phase.text)


def _chosen(resolution: Resolution) -> Iterator[Chosen]:
    for question, choice in resolution.answered:
        answer = ": ".join(filter(None, (choice.label, choice.text)))
        yield Chosen(question=question.ask, answer=answer, by=resolution.by, how=resolution.how)


def _with(choices: list[Chosen], title: str, text: str) -> str:
    text = text if text.strip() else f"# Context for {inline(title)}\n"
    for line in (pages.bulleted([str(each)]) for each in choices):
        if line not in text:
            text = pages.with_added(text, "Clarifications", line, title="Clarifications")
    return text
