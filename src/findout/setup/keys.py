"""The keys of the config, read off its model, and who may change each."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, get_args

from findout.agents.choose import runs_a_program
from findout.evidence.policy import Policy
from findout.setup import grd_settings
from findout.setup.jsonc import KeyPath
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.text import shorten

ANY_NAME = "NAME"
_LONGEST_KEY = 200

# Any other key is a person's alone, so a new key is safe before anyone has thought about it.
_OPEN_TO_AGENTS = (
    "research_backend",
    "research_backend_timeout_seconds",
    "research_task_timeout_seconds",
    "research_spawn_retries",
    "research_persist_knowledge",
    "research_max_candidates",
    "research_plateau_window",
    "research_max_resurveys",
    "research_max_debug_depth",
    "research_eval_report",
    "research_portfolio_concurrency",
    "research_semantic",
    "research_semantic_model",
    "search.language",
    "search.timeout_seconds",
    "search.cache_hours",
    "scheduler.max_wait_minutes",
    "scheduler.models.*",
    "scheduler.prediction.*",
    "scheduler.idle_timeout_seconds*",
    "overstory.poll_interval_ms",
)


@dataclass(frozen=True)
class Key:
    """`forms` are the JSON schemas that its value may fit. `ANY_NAME` in `path` is a wildcard."""

    path: KeyPath
    forms: tuple[dict[str, Any], ...]
    default: Any
    description: str

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def persons_alone(self) -> bool:
        return not any(fnmatchcase(self.name, pattern) for pattern in _OPEN_TO_AGENTS)

    def named(self, name: str) -> "Key | None":
        """This key with its wildcards filled in, if `name` is it. A wildcard may hold dots."""
        parts = ("(.+)" if part == ANY_NAME else f"({re.escape(part)})" for part in self.path)
        match = re.fullmatch(r"\.".join(parts), name)
        return replace(self, path=match.groups()) if match else None

    def is_at_or_under(self, path: KeyPath) -> bool:
        return len(path) <= len(self.path) and all(
            ours in (theirs, ANY_NAME) for ours, theirs in zip(self.path, path, strict=False)
        )


POLICY = Key(
    ("evidence_policy",),
    ({"enum": get_args(Policy)},),
    "strict",
    "What counts toward a finding's grade: only verified quotes and audited verdicts, or asserted "
    "sources too. Kept in .research/research.json.",
)


def all_keys() -> tuple[Key, ...]:
    return (*config_keys(), POLICY)


@cache
def config_keys() -> tuple[Key, ...]:
    schema = Config.model_json_schema()
    return tuple(_keys((), schema, Config().to_json(), schema.get("$defs", {}), ""))


def key_named(name: str) -> Key:
    name = name.strip()
    if len(name) <= _LONGEST_KEY:
        for key in all_keys():
            if found := key.named(name):
                return found
    name = shorten(name, _LONGEST_KEY)
    grd_settings.refuse_if_unused(name)
    if any(key.is_at_or_under(tuple(name.split("."))) for key in config_keys()):
        raise FindoutError(
            "unknown_key",
            f"{name} is a block of keys.",
            f"Name one of them: `findout settings list {name}`.",
        )
    close = nearest(name)
    raise FindoutError(
        "unknown_key",
        f"There is no setting {name!r}" + (f" (did you mean {close!r}?)." if close else "."),
        "`findout settings list` shows them all.",
    )


def nearest(name: str) -> str | None:
    """Also by a key's end, since people leave out `research_` or the block."""
    names = [key.name for key in all_keys()]
    word = name.casefold().replace("-", "_")
    spelt = {
        spelling: known
        for known in reversed(names)
        for spelling in (known.rpartition(".")[2], known.removeprefix("research_"))
    }
    close = difflib.get_close_matches(word.removeprefix("research_"), spelt, n=1, cutoff=0.75)
    return spelt[close[0]] if close else None


def names_a_program(value: Any) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(map(names_a_program, value))
    return isinstance(value, str) and runs_a_program(value)


def _keys(
    path: KeyPath, schema: dict[str, Any], default: Any, shared: dict[str, Any], inherited: str
) -> Iterator[Key]:
    forms = _forms(schema, shared)
    description = (schema.get("description") or inherited) if path else ""
    default = schema.get("default") if default is None else default
    block = forms[0] if len(forms) == 1 else {}
    if "properties" in block and "required" not in block:  # else its parts must be set together
        for name, below in block["properties"].items():
            yield from _keys((*path, name), below, (default or {}).get(name), shared, description)
    elif isinstance(below := block.get("additionalProperties"), dict):
        yield from _keys((*path, ANY_NAME), below, None, shared, description)
    else:
        yield Key(path, forms, default, description)


def _forms(schema: dict[str, Any], shared: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    if "$ref" in schema:
        return _forms(shared[schema["$ref"].rpartition("/")[2]], shared)
    if "anyOf" in schema:
        return tuple(form for each in schema["anyOf"] for form in _forms(each, shared))
    if "items" in schema:
        schema = schema | {"items": _forms(schema["items"], shared)[0]}
    return () if schema.get("type") == "null" else (schema,)
