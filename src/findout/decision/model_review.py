"""A peer review that findout asks of a model. It is labelled so, and its doubts only advise."""

from pydantic import Field

from findout.agents.asking import Answer, InvalidAnswer, validated
from findout.agents.backend import Question
from findout.agents.oracle import ask_once
from findout.agents.prompting import Prompts
from findout.agents.schemas import trimmed
from findout.agents.watcher import Watcher
from findout.decision import criteria
from findout.decision.desk import Desk
from findout.decision.operations import log_review
from findout.decision.results import Done
from findout.decision.state import attempt
from findout.decision.status import status_of
from findout.evidence.finding import padded
from findout.evidence.grades import GRADES, WITHDRAWN
from findout.library.snapshots import warning
from findout.store.errors import FindoutError
from findout.store.records import Record, Words
from findout.store.text import one_line

_MOST_FINDINGS = 30


class Doubt(Record):
    id: Words
    why: Words


class Review(Record):
    remarks: list[Words] = Field(min_length=1, max_length=30)
    doubts: list[Doubt] = []


def ask_review(desk: Desk, backend: str | None, watcher: Watcher | None = None) -> Done:
    state = desk.state()
    standing = [row for row in state.rows if not row.damage and row.status not in WITHDRAWN]
    shown = sorted(standing, key=lambda row: -GRADES.index(row.grade))[:_MOST_FINDINGS]
    if not shown and not state.candidates:
        raise FindoutError(
            "nothing_to_review", "There is no finding or candidate to review.", desk.spell("status")
        )
    known = attempt(lambda: state.criteria)
    prompt = Prompts("findout.decision", warning=warning).render(
        "review",
        status=status_of(state),
        criteria=criteria.in_words(known) if isinstance(known, list) else "not set",
        findings=desk.findings.read(shown),
    )

    def check(given: object) -> Answer:
        review = validated(Review, given)
        if unknown := {padded(each.id) for each in review.doubts} - {row.id for row in shown}:
            raise InvalidAnswer(
                f"no finding that was shown has the id {', '.join(sorted(unknown))}."
            )
        return review.to_json()

    question = Question("review", prompt, trimmed(Review.model_json_schema()))
    try:
        answered = ask_once(desk.store, question, check, backend=backend, watcher=watcher)
    except FindoutError as error:
        if error.code != "no_backend":
            raise
        advice = "Name a model with --backend; `findout doctor` shows those that are ready."
        raise FindoutError(error.code, f"No model can review. {error.message}", advice) from None
    review = Review.model_validate(answered.answer)
    remarks = [*review.remarks, *(f"It doubts {padded(d.id)}: {d.why}" for d in review.doubts)]
    notes = (
        f"It was shown {len(shown)} of {len(standing)} standing findings, and used "
        f"{answered.usage.in_words()}. Its opinions neither raise a dispute nor answer one."
    )
    remarks = [one_line(each) for each in remarks]
    done = log_review(desk, answered.backend, remarks, {}, notes, by_model=True)
    said = "\n".join((done.message, "", *(f"- {each}" for each in remarks), "", notes))
    return done.model_copy(update={"message": said})
