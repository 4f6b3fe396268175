"""A project's own advice and settings, in `.planning/overrides/`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.text import parse_json, read_text

FOLDER = ".planning/overrides"
SETTINGS = f"{FOLDER}/settings.json"
LONGEST_ADVICE = 4000

Advised = Literal["prompts", "skills"]

# None of these decides what is approved, isolated, judged or remembered.
OPEN_KEYS = (
    "research_backend",
    "research_backend_timeout_seconds",
    "research_task_timeout_seconds",
    "research_spawn_retries",
    "research_max_candidates",
    "research_plateau_window",
    "research_max_resurveys",
    "research_max_debug_depth",
    "research_portfolio_concurrency",
    "search.language",
    "search.timeout_seconds",
    "search.cache_hours",
    "scheduler.max_wait_minutes",
    "workflow.research",
    "parallelization",
)


def advice_path(kind: Advised, name: str) -> str:
    return f"{FOLDER}/{kind}/{name}.md"


def read_advice(root: Path, kind: Advised, name: str) -> str:
    path = root / advice_path(kind, name)
    return checked_advice(read_text(path), str(path)) if path.exists() else ""


def checked_advice(text: str, name: str) -> str:
    if len(text := text.strip()) > LONGEST_ADVICE:
        raise FindoutError(
            "bad_override",
            f"{name} has {len(text):,} characters, and the limit is {LONGEST_ADVICE:,}.",
            "Shorten it.",
        )
    return text


def with_advice(text: str, advice: str) -> str:
    """Joined as plain text, so nothing in the advice is ever taken for a template."""
    heading = "# This project's advice\nFollow it where it agrees with what is asked above."
    return f"{text.rstrip()}\n\n{heading}\n\n{advice}" if advice else text


def read_settings(root: Path) -> dict[str, Any]:
    path = root / SETTINGS
    return parse_settings(read_text(path), str(path)) if path.exists() else {}


def parse_settings(text: str, name: str) -> dict[str, Any]:
    data = parse_json(text, name) if text.strip() else {}
    if not isinstance(data, dict):
        raise FindoutError("bad_override", f"{name} does not hold keys and values.", "Correct it.")
    for path, _ in leaves(data):
        if path not in (tuple(key.split(".")) for key in OPEN_KEYS):
            key = ".".join(path)
            cause = (
                f"gives {key} with dots, where it needs nested objects"
                if key in OPEN_KEYS
                else f"cannot set {key!r}{did_you_mean(key, OPEN_KEYS)}"
            )
            raise FindoutError(
                "bad_override",
                f"{name} {cause}.",
                "Remove it there. A person can set any key with `findout settings set`.",
            )
    return data


def leaves(data: dict[str, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in data.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, *above, key)
        else:
            yield (*above, key), value


def beneath(config: Any, settings: Any) -> Any:
    """What the person's own config says always wins."""
    if not (isinstance(config, dict) and isinstance(settings, dict)):
        return config
    return settings | {key: beneath(value, settings.get(key)) for key, value in config.items()}
