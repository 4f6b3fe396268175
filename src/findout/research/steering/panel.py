"""Several back ends discuss a checkpoint, and code counts their votes."""

from collections import Counter
from dataclasses import replace
from typing import Any

from findout.agents.asking import Answer, InvalidAnswer
from findout.agents.backend import Question as Prompt
from findout.agents.choose import AGENT_CLIS, HOST, find_program, split
from findout.agents.oracle import Oracle
from findout.agents.watcher import Watcher
from findout.research.history import History
from findout.research.prompting import render
from findout.research.steering.checkpoint import ABORT, ADJUST, PIVOT, REVISE, Checkpoint, Question
from findout.research.steering.choices import choice_in
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.text import count, one_line, shorten

_ROUNDS = 2
_PERSONS = (ABORT, ADJUST)
_LONGEST_REASON = 450


class Panel:
    """It picks options. It passes no gate, abandons nothing, and sets no contract or budget."""

    def __init__(self, history: History, watcher: Watcher, checkpoint: Checkpoint) -> None:
        self._history, self._checkpoint = history, checkpoint
        self._oracle = Oracle(
            history.store, history.journal, history.settings, watcher, self._check
        )
        offered = (
            replace(
                each, options=[option for option in each.options if option.label not in _PERSONS]
            )
            for each in checkpoint.questions
        )
        self._questions = [question for question in offered if len(question.options) > 1]

    def discuss(self, named: list[str]) -> tuple[dict[str, Data], str]:
        """The answers that had a majority, and the outcome in words."""
        members = list(dict.fromkeys(named)) or self._installed()
        if not self._questions:
            return {}, "there was nothing for a panel to choose"
        if not members:
            return {}, "it has no members (research_gates.interactive.panel), so the default stands"
        speeches: list[Data] = []
        present = members
        for round in range(1, _ROUNDS + 1):
            heard = [self._hear(member, round, speeches) for member in present]
            latest = {each["member"]: each for each in (*speeches, *heard) if "votes" in each}
            speeches, present = list(latest.values()), list(latest)
            if all(len(_tally(speeches, question)) <= 1 for question in self._questions):
                break
        carried = {each.id: _majority(speeches, each, len(members)) for each in self._questions}
        answers = {name: answer for name, answer in carried.items() if answer}
        undecided = ", ".join(name for name in carried if name not in answers)
        outcome = f"{len(speeches)} of {count(len(members), 'member')} voted"
        if undecided:
            outcome += f"; {undecided} had no majority, so the default stands"
        return answers, outcome

    def _installed(self) -> list[str]:
        own, _ = split(self._history.settings.backend or "")
        return [name for name in AGENT_CLIS if name != own and find_program(name)]

    def _hear(self, member: str, round: int, earlier: list[Data]) -> Data:
        identity = {"checkpoint": self._checkpoint.id, "round": round, "member": member}
        number = f"{self._checkpoint.id} {round} {member}"

        def speak() -> Data:
            if member == HOST:
                return identity | {"absent": "The host cannot sit on a panel."}
            try:
                return identity | self._oracle.answer(
                    "panel", number, lambda: self._prompt(earlier), backend=member
                )
            except FindoutError as error:
                if error.code == "budget_spent":
                    raise
                return identity | {"absent": error.message}

        return self._history.journal.step("panel", identity, speak)

    def _prompt(self, earlier: list[Data]) -> Prompt:
        prompt = render(
            "panel",
            question=self._history.brief.question,
            context=self._checkpoint.context,
            questions=self._questions,
            earlier=earlier,
        )
        keys: dict[str, Any] = {"reason": {"type": "string"}} | {
            each.id: {"type": "integer", "enum": list(range(1, len(each.options) + 1))}
            for each in self._questions
        }
        return Prompt("panel", prompt, {"type": "object", "properties": keys, "required": [*keys]})

    def _check(self, _role: str, given: object) -> Answer:
        if not isinstance(given, dict) or not isinstance(given.get("reason"), str):
            raise InvalidAnswer("give `reason`, as text.")
        votes = {}
        for question in self._questions:
            try:
                votes[question.id] = choice_in(str(given.get(question.id) or 0), question).label
            except FindoutError:
                most = len(question.options)
                raise InvalidAnswer(f"{question.id} must be a number from 1 to {most}.") from None
        return {"votes": votes, "reason": shorten(one_line(given["reason"]), _LONGEST_REASON)}


def _tally(speeches: list[Data], question: Question) -> Counter[str]:
    return Counter(speech["votes"][question.id] for speech in speeches)


def _majority(speeches: list[Data], question: Question, seats: int) -> Data | None:
    """Of all the members: one that is left alone by the others' failures does not decide."""
    for label, votes in _tally(speeches, question).items():
        if 2 * votes > seats:
            reasons = (each["reason"] for each in speeches if each["votes"][question.id] == label)
            advice = " ".join(dict.fromkeys(reasons)) if label in (REVISE, PIVOT) else ""
            return {"label": label, "text": advice}
    return None
