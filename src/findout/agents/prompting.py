"""Rendering the prompts that a package keeps in its `prompts/` folder."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from findout.agents.backend import Question, Task
from findout.store.overrides import read_advice, with_advice
from findout.store.text import shorten
from findout.store.workspace import Store

Work = TypeVar("Work", Question, Task)

if TYPE_CHECKING:
    import jinja2


class Prompts:
    """Every template has the filter `data`, and any `filters` that are given."""

    def __init__(self, package: str, **filters: Callable[..., str]) -> None:
        self._package, self._filters = package, filters

    def render(self, role: str, /, **context: object) -> str:
        return self._templates.get_template(f"{role}.md").render(**context).strip()

    @cached_property
    def _templates(self) -> "jinja2.Environment":
        import jinja2  # most commands ask no model

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(self._package, "prompts"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"data": as_data, **self._filters}
        return environment


def roles() -> set[str]:
    """All that have a prompt, in any package."""
    return {path.stem for path in Path(__file__).parents[1].glob("**/prompts/[a-z]*.md")}


def advised(store: Store, work: Work) -> Work:
    """With the project's advice for its role, whichever package wrote the prompt."""
    advice = read_advice(store.root, "prompts", work.role)
    return replace(work, prompt=with_advice(work.prompt, advice))


def as_data(text: str, limit: int = 6000) -> str:
    """Text from a file or a script must not be able to close the block that holds it."""
    return re.sub(r"<(?=\s*/?\s*data\b)", "&lt;", shorten(str(text), limit), flags=re.IGNORECASE)
