"""Which thread, survey, synthesis or step of a project the start of an id stands for."""

from findout.project.runs import history as steps
from findout.research.synthesis.paused import is_synthesis, paused_syntheses
from findout.research.threads import thread_ids
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from findout.survey.run import operations as surveys
from findout.survey.run.history import is_survey, survey_ids


def whole_id(store: Store, given: str, *, waiting: bool = False) -> str:
    """With `waiting`, one that waits wins over those that do not. An unknown id is left as it is,
    for the operation to refuse."""
    known = [*thread_ids(store), *survey_ids(store), *steps.run_ids(store)]
    if not given or given in known or is_synthesis(given):
        return given
    known += [each.id for each in paused_syntheses(store)]
    alike = [name for name in known if name.startswith(given)]
    if waiting and len(alike) > 1:
        alike = [name for name in alike if _waits(store, name)] or alike
    if len(alike) > 1:
        said = f"{given!r} starts {', '.join(alike[:5])}."
        raise FindoutError("ambiguous_thread", said, "Give the whole id.")
    return alike[0] if alike else given


def _waits(store: Store, run_id: str) -> bool:
    from findout.research import operations as threads

    if steps.is_run(store, run_id):
        return bool(steps.read(store, run_id).pending)
    if is_survey(store, run_id):
        return bool(surveys.status(store, run_id).pending)
    return is_synthesis(run_id) or bool(threads.status(store, run_id).pending)
