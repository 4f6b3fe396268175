"""A survey's files, and what its journal says."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from findout.agents.pending import Ask
from findout.store.errors import FindoutError
from findout.store.journal import Data, Entry, Journal
from findout.store.records import did_you_mean
from findout.store.text import slug
from findout.store.workspace import Store
from findout.survey.run.records import Brief, NotUsed, Settings
from findout.web.search.results import Failure

_ID = re.compile(r"survey-(?:[a-z0-9-]{1,40}-)?[0-9a-f]{6}")


def new_id(question: str) -> str:
    return "-".join(filter(None, ("survey", slug(slug(question)[:32]), secrets.token_hex(3))))


def folder_of(store: Store, survey_id: str = "") -> Path:
    return store.root / ".research" / "surveys" / survey_id


def is_survey(store: Store, run_id: str) -> bool:
    """A thread's id may start the same way."""
    return bool(_ID.fullmatch(run_id)) and (folder_of(store, run_id) / "journal.jsonl").exists()


def survey_ids(store: Store) -> list[str]:
    names = (path.parent.name for path in folder_of(store).glob("*/journal.jsonl"))
    return sorted(filter(_ID.fullmatch, names))


def read_history(store: Store, survey_id: str) -> "History":
    _require(store, survey_id)
    return History(store, Journal(folder_of(store, survey_id) / "journal.jsonl"))


@contextmanager
def held(store: Store, survey_id: str, wait_seconds: float = 0.5) -> Iterator["History"]:
    _require(store, survey_id)
    busy = FindoutError(
        "already_running",
        f"{survey_id} is running.",
        "Read its status, and try again when it waits.",
    )
    with store.lock(survey_id, wait_seconds=wait_seconds, busy=busy):
        yield read_history(store, survey_id)


def _require(store: Store, survey_id: str) -> None:
    if not is_survey(store, survey_id):
        hint = did_you_mean(survey_id[:80], survey_ids(store))
        raise FindoutError(
            "no_such_survey",
            f"There is no survey {survey_id[:80]!r} in {store.root}{hint}.",
            "`findout survey status` lists them.",
        )


class History:
    def __init__(self, store: Store, journal: Journal) -> None:
        self.store, self.journal = store, journal
        self.brief = Brief.model_validate(journal.entries[0].data["brief"])
        self.id, self.folder = self.brief.id, journal.path.parent

    @property
    def settings(self) -> Settings:
        first = self.journal.entries[0].data["settings"]
        return Settings.model_validate([first, *self.journal.all("settings")][-1])

    @property
    def attempt(self) -> int:
        """How many times it has ended with nothing."""
        return sum(bool(stop.get("found_nothing")) for stop in self.journal.all("stop"))

    @property
    def plans_given_up(self) -> int:
        return sum(bool(stop.get("plan_failed")) for stop in self.journal.all("stop"))

    @property
    def rest(self) -> Entry | None:
        """How its last sitting ended. None if that is still going on, or was cut off."""
        for entry in reversed(self.journal.entries):
            if entry.kind in ("pause", "stop"):
                return entry
            if not (entry.kind == "answer" and entry.data["backend"] == "host"):
                return None
        return None

    @property
    def waiting(self) -> list[Ask]:
        """The asks of its last pause that have no answer yet."""
        ends = [entry for entry in self.journal.entries if entry.kind in ("pause", "stop")]
        answered = {each["ask"] for each in self.journal.all("answer")}
        names = ends[-1].data.get("asks", []) if ends else []
        asked = (self.journal.find("asked", name) for name in names if name not in answered)
        return [Ask(**each) for each in asked if each]

    def this_attempt(self, kind: str) -> list[Data]:
        found: list[Data] = []
        ended = False
        for entry in self.journal.entries:
            if entry.kind == "documents" and ended:
                found, ended = [], False
            ended |= entry.kind == "stop" and bool(entry.data.get("found_nothing"))
            found += [entry.data] if entry.kind == kind else []
        return found

    @property
    def searches(self) -> int:
        return sum(len(each["queries"]) for each in self.this_attempt("gathered"))

    @property
    def sources_read(self) -> list[str]:
        """Those of which a researcher was shown a passage, or that were fetched for one."""
        gathered = self.this_attempt("gathered")
        shown = (passage["source"] for each in gathered for passage in each["passages"])
        return list(dict.fromkeys((*shown, *(name for each in gathered for name in each["read"]))))

    @property
    def not_used(self) -> list[NotUsed]:
        own = [each for step in self.this_attempt("documents") for each in step["not_used"]]
        found = [each for each in self.this_attempt("read") if not each["source"]]
        return [NotUsed.model_validate(each) for each in (*own, *found)]

    @property
    def failed_searches(self) -> list[Failure]:
        return [Failure(**each) for step in self.this_attempt("search") for each in step["failed"]]
