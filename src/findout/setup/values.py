"""A setting's value as a person types it, and as they read it."""

import json
import math
import re
from typing import Any

from findout.agents.choose import KINDS, split
from findout.agents.prompting import roles
from findout.setup.keys import ANY_NAME, Key
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.text import parse_json

_LONGEST_VALUE = 10_000
_TRUTH = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
_NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)


def parsed(key: Key, value: Any) -> Any:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if ANY_NAME in key.path:
        raise refusal(key, f"{ANY_NAME} stands for a name of your choice")
    if key.path[:2] in (("scheduler", "models"), ("scheduler", "backend_limits")):
        _require_known_names(key)
    if len(written) > _LONGEST_VALUE:
        raise refusal(key, f"the value is over the limit of {_LONGEST_VALUE:,} characters")
    if value is None or not written.strip():
        raise refusal(key, "the value is empty")
    if not written.replace("\n", "").replace("\t", "").isprintable():
        raise refusal(key, "the value holds an invisible character")
    return _from_text(key, written)


def refusal(key: Key, cause: str) -> FindoutError:
    return FindoutError(
        "bad_value",
        f"{key.name}: {cause.rstrip('.')}. Nothing was changed.",
        f"Give {accepted(key)}. `findout settings unset {key.name}` restores the default.",
    )


def _require_known_names(key: Key) -> None:
    """A back end and a role stand in the key itself, where a slip would go unnoticed."""
    named = [(split(key.path[2])[0], set(KINDS), "back end")]
    named += [(key.path[3], {"default", *roles()}, "role")] if key.path[1] == "models" else []
    for name, known, kind in named:
        if name not in known:
            raise FindoutError(
                "bad_value",
                f"{key.name}: {name!r} is not a {kind}{did_you_mean(name, known)}.",
                f"Use one of: {', '.join(sorted(known))}.",
            )


def _from_text(key: Key, text: str) -> Any:
    """What fits none of the key's forms stays text, for validation to name what is wrong."""
    text = text.strip()
    for form in key.forms:
        if (value := _as(form, text, key.name)) is not None:
            return value
    return text


def _as(form: dict[str, Any], text: str, name: str) -> Any:
    kind = form.get("type")
    if "enum" in form:
        return next((each for each in form["enum"] if str(each).lower() == text.lower()), None)
    if kind == "boolean":
        return _TRUTH.get(text.lower())
    if kind in ("integer", "number") and _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    if kind in ("array", "object") and text.startswith(("[", "{")):
        return parse_json(text, f"The value for {name}")
    if kind == "array":
        parts = filter(None, map(str.strip, text.split(",")))
        items = form.get("items", {})
        return [part if (value := _as(items, part, name)) is None else value for part in parts]
    return None


def shown(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def accepted(key: Key) -> str:
    return ", or ".join(map(_in_words, key.forms))


def _in_words(form: dict[str, Any]) -> str:
    kind = form.get("type")
    if choices := form.get("enum") or ([form["const"]] if "const" in form else None):
        *others, last = map(str, choices)
        return f"{', '.join(others)} or {last}" if others else last
    if kind in ("integer", "number"):
        bounds = {"minimum": "from", "exclusiveMinimum": "over", "maximum": "up to"}
        bounds["exclusiveMaximum"] = "under"
        limits = (f"{words} {shown(form[name])}" for name, words in bounds.items() if name in form)
        return " ".join(("a whole number" if kind == "integer" else "a number", *limits))
    if kind == "array":
        items = form.get("items", {})
        return (
            "a list"
            if items.get("type") == "string" and "enum" not in items
            else (f"a list of {_in_words(items)}")
        )
    if fields := form.get("required"):
        return "{" + ", ".join(f'"{name}": ...' for name in fields) + "}"
    return {"boolean": "true or false", "string": "text"}.get(kind or "", "JSON")
