"""A survey and a session as format 1 stored them. Never regenerate these."""

import shutil
from pathlib import Path

import pytest

from findout.agents.watcher import Watcher
from findout.store.workspace import Store
from findout.survey.run import operations
from findout.survey.sessions.operations import Sessions


@pytest.fixture
def store(project):
    shutil.copytree(Path(__file__).with_name("surveys-1"), project.folder, dirs_exist_ok=True)
    (project.folder / "research").rename(project.folder / ".research")
    return Store.open(project.folder)


def test_a_paused_survey_goes_on(store):
    name, drive = "survey-is-the-tide-rising-7724ba", operations.watched_by(Watcher())
    claim = {"passage": "p1", "quote": "a rise of 3.2 mm a year", "statement": "The tide rose."}
    operations.answer(store, name, {"claims": [claim]}, drive)
    draft = {"answer": [{"text": "Yes, the tide rose.", "claims": ["c1"]}]}
    assert operations.answer(store, name, draft, drive).answer == "Yes, the tide rose [1]."


def test_a_session_opens(store):
    progress = Sessions(store).status("session-52c074f1")
    assert (progress.sources, progress.findings, progress.gaps) == (1, {"UNVERIFIED": 1}, ["Why?"])
