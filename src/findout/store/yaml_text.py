"""YAML that people write, read within limits: its parsers recurse, and an alias can multiply."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

DEEPEST = 20
MOST_ALIASES = 100

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_AROUND_A_VALUE = re.compile(r"(?m)^[- \xa0]*+(?:[\w-]++:[ \xa0]++)?|(?<![ \xa0])[ \xa0]++$")


def events(text: str) -> Iterator[yaml.Event]:
    """Raises YAMLError as soon as a limit is passed."""
    depth = aliases = 0
    for event in iter(_LOADER(_plainly_spaced(text)).get_event, None):
        if type(event) is yaml.ScalarEvent:
            yield event
            continue
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > DEEPEST:
            raise yaml.YAMLError(f"it is nested too deeply: the limit is {DEEPEST} levels")
        if aliases > MOST_ALIASES:
            raise yaml.YAMLError(f"it has over {MOST_ALIASES} aliases")
        yield event


def fields_in(text: str) -> dict[str, Any] | None:
    """Its keys and values, if that is what it holds. Every scalar stays text."""
    try:
        list(events(text))
        fields = yaml.load(_plainly_spaced(text), _LOADER)
    except yaml.YAMLError:
        return None
    return fields if isinstance(fields, dict) else None


def _plainly_spaced(text: str) -> str:
    """Text that is pasted from a page has no-break spaces, which YAML takes for letters."""
    if "\xa0" not in text:
        return text
    return _AROUND_A_VALUE.sub(lambda match: match[0].replace("\xa0", " "), text)
