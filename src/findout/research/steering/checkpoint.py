"""What a checkpoint asks, and what was chosen. The fields follow GRD's checkpoints.jsonl."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from findout.agents.pending import Awaited
from findout.lab import shares
from findout.store.checkpoint_config import Interactive
from findout.store.errors import FindoutError
from findout.store.records import Record, did_you_mean
from findout.store.text import one_line

Point = Literal["seed", "hypothesize", "design", "decide"]
Answerer = Literal["human", "host", "panel", "default"]

POINTS: tuple[Point, ...] = get_args(Point)

AS_READ = "Go on"
APPROVE, REVISE, ABORT = "Approve & run", "Revise the plan", "Abort this thread"
KEEP = "Keep as designed"
CONTINUE, PIVOT, STOP = "Continue", "Pivot", "Stop"
ADJUST, SKIP = shares.ADJUST, "Skip this change"
MORE_ITERATIONS = shares.MORE_ITERATIONS


@dataclass(frozen=True)
class Option:
    label: str
    description: str = ""
    recommended: bool = False


@dataclass(frozen=True)
class Question:
    """`freeform` says what an answer's text is for. If `open`, text can stand for an option."""

    id: str
    ask: str
    options: list[Option]
    freeform: str
    open: bool = False

    @property
    def recommended(self) -> str:
        return next(option.label for option in self.options if option.recommended)


@dataclass(frozen=True)
class Checkpoint(Awaited):
    point: Point
    iteration: int
    round: int
    context: str
    questions: list[Question]
    kind: Literal["checkpoint"] = "checkpoint"


class Choice(Record):
    """With no `label`, the text stands in place of an option."""

    question: str
    label: str | None
    text: str = ""


class Resolution(Record):
    """`how` is the way that the answers came, or why nobody gave any."""

    checkpoint: Checkpoint
    choices: list[Choice]
    by: Answerer
    how: str

    @property
    def changes_nothing(self) -> bool:
        return all(
            choice.label == question.recommended and not choice.text
            for question, choice in self.answered
        )

    @property
    def adds_iterations(self) -> bool:
        return shares.adds_iterations(self.to_json())

    @property
    def answered(self) -> list[tuple[Question, Choice]]:
        return list(zip(self.checkpoint.questions, self.choices, strict=True))


def checkpoint_id(point: Point, iteration: int, round: int) -> str:
    return f"ck-{iteration}-{point}-r{round}"


def checkpoint_from(data: dict[str, Any]) -> Checkpoint:
    questions: Any = [
        Question(**each | {"options": [Option(**option) for option in each["options"]]})
        for each in data["questions"]
    ]
    return Checkpoint(**data | {"questions": questions})


def options(described: dict[str, str]) -> list[Option]:
    """The first is the recommended one."""
    return [Option(*each, recommended=at == 0) for at, each in enumerate(described.items())]


def question_lines(question: Question) -> list[str]:
    lines = [f"{question.id}. {one_line(question.ask)}"]
    for number, option in enumerate(question.options, 1):
        mark = " (recommended)" * option.recommended
        about = f": {one_line(option.description)}" if option.description else ""
        lines.append(f"  {number}) {one_line(option.label)}{mark}{about}")
    return [*lines, f"  {'Or' if question.open else 'With it'}, as text: {question.freeform}."]


def checkpoint_lines(checkpoint: Checkpoint) -> list[str]:
    asked = (line for question in checkpoint.questions for line in ("", *question_lines(question)))
    return [*checkpoint.context.split("\n"), *asked]


def points_of_a_change_search(config: Interactive, chosen: str | bool | None) -> tuple[Point, ...]:
    """Only if asked for, and never by the config: its one approval is meant to last the night."""
    points = points_for(config, chosen or False)
    unsuited = [point for point in points if point not in ("design", "decide")]
    if unsuited and isinstance(chosen, str):
        raise FindoutError(
            "usage",
            f"A change search has no {unsuited[0]} checkpoint.",
            "Choose from design and decide; --guide gives advice from the start.",
        )
    return tuple(point for point in points if point not in unsuited)


def points_for(config: Interactive, chosen: str | bool | None) -> tuple[Point, ...]:
    """`chosen` is a list such as "seed,design", or a switch for the config's own choice."""
    if not isinstance(chosen, str):
        is_on = config.enabled if chosen is None else chosen
        return tuple(point for point in POINTS if is_on and getattr(config, point))
    names = chosen.casefold().replace(",", " ").split()
    for name in names or [chosen]:
        if name not in POINTS:
            raise FindoutError(
                "usage",
                f"{name!r} is not a checkpoint{did_you_mean(name, POINTS)}.",
                f"Choose from {', '.join(POINTS)}, joined with commas.",
            )
    return tuple(point for point in POINTS if point in names)
