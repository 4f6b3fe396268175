"""What an id names, and all that a workspace holds."""

from collections.abc import Iterator

from findout.decision.project import describe, is_root
from findout.decision.state import attempt
from findout.evidence.policy import read_settings, settings_path
from findout.report.view import Subject
from findout.research.threads import thread_ids
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.workspace import Store
from findout.survey.run.history import survey_ids
from findout.survey.sessions.stored import session_ids

DECISION = "decision"


def subjects_in(store: Store) -> Iterator[Subject]:
    """A survey keeps a session under its own id, which is no subject of its own."""
    settings = attempt(lambda: read_settings(store.root))
    if settings_path(store.root).exists() and not (
        isinstance(settings, dict) and is_root(settings)
    ):
        yield Subject(store, "decision", DECISION)
    yield from (Subject(store, "thread", name) for name in thread_ids(store))
    for name in dict.fromkeys((*survey_ids(store), *session_ids(store))):
        yield Subject(store, "survey" if name.startswith("survey-") else "session", name)


def subject_named(store: Store, given: str | None) -> Subject:
    """A whole id, or the start of just one. With none, the workspace."""
    if not any((store.root / name).is_dir() for name in (".research", ".planning")):
        raise FindoutError(
            "no_workspace",
            f"{store.root} holds no research, so there is nothing to report.",
            "Name a workspace with -C DIR, or try `findout demo`.",
        )
    if given is None:
        return Subject(store, "workspace", "overview")
    known = {each.id: each for each in subjects_in(store)} | dict(_decisions(store))
    given = given.strip()
    matches = [given] if given in known else [n for n in known if given and n.startswith(given)]
    if len({known[name] for name in matches}) > 1:
        raise FindoutError(
            "ambiguous_id", f"{given!r} starts {', '.join(matches[:5])}.", "Give the whole id."
        )
    if not matches:
        raise FindoutError(
            "no_such_id",
            f"There is no thread, survey, session or decision {given[:80]!r} in {store.root}"
            f"{did_you_mean(given[:80], known)}.",
            "Leave the id out for a page of the whole workspace, which lists them all.",
        )
    return known[matches[0]]


def _decisions(store: Store) -> Iterator[tuple[str, Subject]]:
    """By the ids in research.json: the workspace's own, or those of a root's subprojects."""
    found = attempt(lambda: describe(store.root))
    for each in () if isinstance(found, FindoutError) else (found, *found.subprojects):
        if each.kind == "project":
            home = store if each is found else Store.open(each.path)
            yield each.id, Subject(home, "decision", DECISION)
