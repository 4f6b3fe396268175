"""What each role may answer, and the checks that an answer passes before it is recorded."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field, ValidationError

from findout.agents.asking import Answer, InvalidAnswer
from findout.lab.commands import Command, scripts_of, uses_data
from findout.lab.contract import USUAL_ALPHA, Contract, Design
from findout.lab.judge import require_decidable
from findout.lab.table.spec import TableSpec
from findout.lab.trials import Commands
from findout.research.history import History
from findout.research.proposals import Mode, Procedure, TakeawayKind
from findout.store.errors import FindoutError
from findout.store.folders import NEVER_COPIED
from findout.store.records import KeyProblem, Problem, Record, Words, describe

# findout writes these beside a model's files.
RESERVED_NAMES = (
    "plan.json",
    "result.json",
    "EVAL.md",
    *(f"debug-attempt-{n}.json" for n in range(1, 6)),
)

_MOST_FILES = 20
_MOST_CHARACTERS = 100_000
_SAFE_NAME = re.compile(r"\w[\w.+ -]{0,59}(?:/\w[\w.+ -]{0,59}){0,3}")


class Clarification(Record):
    ask: Words
    options: list[Words] = Field(
        min_length=2, max_length=4, description="The first is what the contract assumes."
    )


# Keys that these do not name are ignored, so nothing but a frame can carry a contract.
class FrameAnswer(Record):
    mode: Mode
    design: Design | None = None
    contract: Contract
    questions: list[Clarification] = []


class HypothesisAnswer(Record):
    statement: Words
    rationale: str = Field(max_length=4000)
    cites: tuple[str, ...] = Field(default=(), description="The ids of the passages behind it.")


class DesignAnswer(Record):
    files: dict[str, str] = Field(default={}, description="Each file's name and whole text.")
    run: Command | None = None
    baseline: Command | None = None
    table: TableSpec | None = None

    @property
    def procedure(self) -> Procedure:
        if self.run:
            return Procedure(
                commands=Commands(run=self.run, baseline=self.baseline), files=self.files
            )
        return Procedure(table=self.table)


class TakeawayAnswer(Record):
    takeaway: Words
    kind: TakeawayKind | None = None


ANSWERS: dict[str, type[Record]] = {
    "frame": FrameAnswer,
    "hypothesize": HypothesisAnswer,
    "design": DesignAnswer,
    "learn": TakeawayAnswer,
}
DESIGN_KEYS = {
    "measure": ["files", "run"],
    "compare": ["files", "run", "baseline"],
    "table": ["table"],
}


def check_answer(role: str, given: object, history: History) -> Answer:
    if not isinstance(given, dict):
        raise InvalidAnswer("the answer must be a JSON object.")
    if "seed" not in history.settings.checkpoints:  # none were asked for
        given = {key: value for key, value in given.items() if key != "questions"}
    try:
        json.dumps(given, ensure_ascii=False).encode()
        answer = ANSWERS[role].model_validate(_without_blanks(given))
        if isinstance(answer, FrameAnswer):
            _check_frame(answer, history)
        elif isinstance(answer, HypothesisAnswer):
            _check_cites(answer, history)
        elif isinstance(answer, DesignAnswer):
            _check_design(answer, history)
    except ValidationError as error:
        raise InvalidAnswer(f"{describe(error, ANSWERS[role])}.") from None
    except KeyProblem as problem:
        raise InvalidAnswer(f"{Problem(problem.location, str(problem))}.") from None
    except (UnicodeError, RecursionError, TypeError):
        raise InvalidAnswer("the answer is not plain JSON text.") from None
    return answer.to_json()


def _without_blanks(given: dict[str, Any]) -> dict[str, Any]:
    """Models often fill the keys that they have no use for with null or ""."""
    return {
        key: _without_blanks(value)
        if key in ("contract", "table") and isinstance(value, dict)
        else value
        for key, value in given.items()
        if key == "rationale" or value not in (None, "", {})
    }


def _check_cites(answer: HypothesisAnswer, history: History) -> None:
    shown = [passage.id for passage in history.passages]
    if invented := [name for name in answer.cites if name not in shown]:
        choice = f"choose from {', '.join(shown)}" if shown else "there are none, so leave it out"
        raise KeyProblem(f"{invented[0]!r} is not a passage that you were shown; {choice}", "cites")


def _check_frame(answer: FrameAnswer, history: History) -> None:
    if answer.design == "table" and history.data is None:
        raise KeyProblem("cannot be table, because this thread has no data", "design")
    contract = answer.contract
    for key, weakens in (
        ("alpha", contract.alpha > USUAL_ALPHA),
        ("input_control", not contract.input_control),
    ):
        if weakens:
            raise KeyProblem(
                "may be loosened only by a person, in a plan; leave it out", "contract", key
            )
    possible: list[Design] = [answer.design] if answer.design else ["measure", "compare"]
    problems = []
    for design in possible:
        try:
            require_decidable(answer.contract, design, history.brief.max_iterations)
            return
        except KeyProblem as problem:
            problems.append(problem)
    raise KeyProblem(str(problems[-1]), "contract", *problems[-1].location)


def _check_design(answer: DesignAnswer, history: History) -> None:
    frame = history.frame
    assert frame
    if bool(answer.run) == bool(answer.table):
        raise InvalidAnswer("give either `files` and `run`, or `table`.")
    design = answer.procedure.design
    if history.design not in (None, design):
        raise InvalidAnswer(
            f"this is a {design} design, but the thread is frozen to {history.design}: "
            f"give {' and '.join(DESIGN_KEYS[history.design or design])}, and nothing else."
        )
    try:
        require_decidable(frame.contract, design, frame.experiments)
    except KeyProblem as problem:
        raise InvalidAnswer(
            f"a {design} design does not suit the frozen contract "
            f"({Problem(problem.location, str(problem))})."
        ) from None
    commands = [command for command in (answer.run, answer.baseline) if command]
    if history.data is None and (answer.table or any(map(uses_data, commands))):
        raise InvalidAnswer("this thread has no data, so it can use neither a table nor {data}.")
    if answer.table and history.data:
        for key in ("randomized", "numeric"):
            if getattr(answer.table, key):
                raise KeyProblem("is for a person to say, in a plan", "table", key)
        try:
            from findout.lab.table.sample import require_judgeable

            require_judgeable(history.data, answer.table, frame.contract)
        except FindoutError as error:
            raise InvalidAnswer(f"{error.message} {error.next}") from None
    else:
        _check_files(answer.files)
        _require_scripts(commands, answer.files)


def _require_scripts(commands: list[str], files: dict[str, str]) -> None:
    given = {PurePosixPath(name) for name in files}
    for command in commands:
        for script in scripts_of(command):
            if not script.is_absolute() and script not in given:
                raise KeyProblem(f"has no {script}, which `{command}` runs; give its text", "files")


def _check_files(files: dict[str, str]) -> None:
    if len(files) > _MOST_FILES or sum(map(len, files.values())) > _MOST_CHARACTERS:
        raise KeyProblem(
            f"may hold {_MOST_FILES} files and {_MOST_CHARACTERS:,} characters", "files"
        )
    # Folded, since some file systems ignore case.
    paths = [PurePosixPath(name.casefold()) for name in files]
    for name, path in zip(files, paths, strict=True):
        if not _SAFE_NAME.fullmatch(name.removeprefix("./")) or NEVER_COPIED & set(path.parts):
            raise KeyProblem(
                f"{name!r} is not a plain name inside the experiment's folder, such as run.py",
                "files",
            )
        if path.parts[0] in map(str.casefold, RESERVED_NAMES) or "pyvenv.cfg" in path.parts:
            raise KeyProblem(f"{name!r} is reserved; choose another name", "files")
        if paths.count(path) > 1 or any(parent in paths for parent in path.parents):
            raise KeyProblem(f"{name!r} clashes with another of the names", "files")
