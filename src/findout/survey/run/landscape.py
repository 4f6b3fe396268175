"""A project's LANDSCAPE.md: a section for each survey, among whatever people write there."""

import os
import re
from pathlib import Path

from findout.store import digests
from findout.store.authored import replace_text
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.journal import Data
from findout.store.markdown import inline
from findout.store.milestones import current_milestone
from findout.store.text import read_text
from findout.store.workspace import Store
from findout.survey.run.history import History


def path_in(store: Store) -> Path:
    return store.planning / "milestones" / current_milestone(store) / "research" / "LANDSCAPE.md"


def update(history: History, found: str) -> Data:
    """Gives what the journal keeps of it. A file that cannot be updated costs no report."""
    store = history.store
    if not (store.planning / "PROJECT.md").exists():
        return {}
    try:
        with plain_os_errors(), store.lock("project"):
            path = path_in(store)
            report = os.path.relpath(history.folder / "REPORT.md", path.parent)
            section = (
                f"## {inline(history.brief.question)}\n\n{found}\n\n"
                f"Code located the quotes behind these statements: see [the report]({report})."
            )
            text = read_text(path) if path.exists() else "# Landscape\n"
            replace_text(path, _with_section(text, history.id, section))
    except FindoutError as error:
        return {"landscape_problem": error.message}
    return {"landscape": store.portable(path)}


def _with_section(text: str, survey_id: str, section: str) -> str:
    """A resumed survey replaces its own section, unless someone has written in it."""
    marked = f"<!-- {survey_id} {_seal(section)} -->\n{section}\n<!-- end of {survey_id} -->"
    pattern = rf"(?s)<!-- {survey_id} (\w+) -->\n(.*?)\n<!-- end of {survey_id} -->"
    for earlier in re.finditer(pattern, text):
        if earlier[1] == _seal(section):
            return text
        if earlier[1] == _seal(earlier[2]):
            return text[: earlier.start()] + marked + text[earlier.end() :]
    return f"{text.rstrip()}\n\n{marked}\n"


def _seal(section: str) -> str:
    return digests.of_value(section)[:8]
