"""Whether a method can be used in this project."""

from typing import Annotated, Literal

from pydantic import Field

from findout.project.files.layout import Layout
from findout.project.files.reports import write_report
from findout.project.planning import known, statements
from findout.project.planning.statements import Grounds, Said, Statement
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.store import digests
from findout.store.authored import LONGEST_LINE, file_slug, given_text
from findout.store.records import Record, Words
from findout.store.text import one_line
from findout.store.workspace import Store
from findout.survey.markup import block, words

_ASPECTS = {
    "dependencies": "requires library install",
    "scale": "data size memory time",
    "licence": "license licence terms",
    "infrastructure": "hardware GPU server",
}
_Several = Annotated[list[Said], Field(max_length=12)]


class _Answer(Record):
    dependencies: _Several
    scale: _Several
    licence: _Several
    infrastructure: _Several
    verdict: Literal["feasible", "with_conditions", "not_feasible", "unknown"]
    reason: Words


class Feasibility(Outcome):
    """`opinion` is the model's verdict, which no code has checked."""

    path: str
    opinion: str | None
    reason: str | None
    statements: dict[str, list[Statement]]

    def lines(self) -> list[str]:
        said = "No model was used, so there is no judgement: only facts, and the nearest sentences."
        if self.opinion:
            said = f"The model's opinion, unchecked: {self.opinion}. {one_line(self.reason or '')}"
        every = [each for found in self.statements.values() for each in found]
        return [said, statements.tally(every), f"Wrote {self.path}"]


def _refuse(store: Store, method: str) -> None:
    given_text(method, "method", limit=LONGEST_LINE, required=True)


@step("feasibility", needs="optional", refuse=_refuse)
def feasibility(run: Run, method: str) -> Feasibility:
    store, queries = run.store, [method, *(f"{method} {each}" for each in _ASPECTS.values())]
    grounds = run.part(
        "grounds", Grounds, lambda _: Grounds.gather(store, queries, known.room_of(run) // 3)
    )
    answer = None
    if run.has_model:
        answer = run.ask(
            "feasibility",
            1,
            _Answer,
            lambda: known.prompt(run, "feasibility", {}, method=method, grounds=grounds),
        )
        found = {name: grounds.checked(store, getattr(answer, name)) for name in _ASPECTS}
    else:
        found = {"nearest": grounds.nearest(store, method)}
    name = file_slug(method[:60], "method")
    if not method.isascii():  # a slug may keep only its digits, which another method shares
        name += f"-{digests.of_value(method)[:6]}"
    path = Layout.of(store).research / "deep-dives" / f"{name.upper()}-FEASIBILITY.md"
    judged = Feasibility(
        path=store.portable(path),
        opinion=answer and answer.verdict,
        reason=answer and answer.reason,
        statements=found,
        next=run.store.command("product-plan"),
    )
    with store.lock("project"):
        write_report(path, {}, f"Feasibility: {method}", _sections(judged, grounds))
    return judged


def _sections(judged: Feasibility, grounds: Grounds) -> dict[str, str | None]:
    def aspect(name: str) -> str:
        said = judged.statements.get(name, [])
        cited = {fact for each in said for fact in each.facts}
        facts = [each.text for each in grounds.facts if each.aspect == name]
        read = [f"- From the repository: {words(fact)}" for fact in facts if fact not in cited]
        return "\n".join(filter(None, (statements.bullets(said), *read)))

    every = [each for found in judged.statements.values() for each in found]
    return {
        "Verdict": block(judged.lines()[0]),
        **{name.capitalize(): aspect(name) for name in _ASPECTS},
        "From the library": statements.bullets(judged.statements.get("nearest", [])) or None,
        "Dropped": statements.dropped(every) or None,
        "Method": f"{statements.tally(every)} {statements.CAVEAT}",
    }
