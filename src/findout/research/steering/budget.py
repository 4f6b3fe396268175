"""`Adjust budget` at the decide checkpoint, which is a person's alone."""

from findout.lab.judge import require_decidable
from findout.research.history import History
from findout.research.plan import MOST_ITERATIONS
from findout.research.steering.checkpoint import MORE_ITERATIONS, Resolution
from findout.store.errors import FindoutError
from findout.store.records import KeyProblem


def may_add_iterations(history: History) -> bool:
    """A plan has no more to try, and a change search's gate covers how many changes it runs."""
    is_open = not (history.brief.plan or history.brief.change)
    return is_open and history.max_iterations + MORE_ITERATIONS <= MOST_ITERATIONS


def adjust_budget(history: History, resolution: Resolution) -> None:
    """Before the answer is recorded. Raises ValueError if it cannot be done."""
    if resolution.by != "human":
        raise FindoutError(
            "person_only",
            "Only a person can adjust the budget.",
            "Choose another option, or ask them to answer with `findout research resume`.",
        )
    if text := resolution.choices[0].text:
        settings = history.settings.with_budget(text, by_agent=False)
        if settings.backend and not history.brief.plan:
            settings.open_backend(history.store, edit=history.brief.change is not None)
        history.journal.note("settings", settings.to_json())
        return
    if not may_add_iterations(history):
        raise ValueError("no iterations can be added here, so give the new budget as its text")
    after = resolution.checkpoint.iteration
    frame = history.frame_at(after + 1, extended_after=after)
    assert history.design
    try:
        require_decidable(frame.contract, history.design, frame.experiments)
    except KeyProblem:
        raise ValueError("too little alpha would be left to decide any more iterations") from None
