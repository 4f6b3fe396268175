"""Rendering the prompts in `prompts/`."""

import re
from functools import cache

import jinja2

from findout.library.snapshots import warning
from findout.store.text import shorten


def render(role: str, **context: object) -> str:
    return _templates().get_template(f"{role}.md").render(**context).strip()


def _as_data(text: str, limit: int = 6000) -> str:
    """Text from a file or a script must not be able to close the block that holds it."""
    return re.sub(r"<(?=\s*/?\s*data\b)", "&lt;", shorten(str(text), limit), flags=re.IGNORECASE)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("findout.research", "prompts"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"data": _as_data, "warning": warning}
    return environment
