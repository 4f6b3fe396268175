"""The JSON schema that a role is offered: shorter than all that its answer may hold."""

from typing import Any

from findout.agents.schemas import trimmed
from findout.lab.contract import Design
from findout.research.answers import ANSWERS, DESIGN_KEYS

# A small model fills in every key that it is offered, and these are best left as they are.
_KEYS_LEFT_OUT = {
    "Contract": (
        "alpha",
        "max_trials",
        "timeout_seconds",
        "range",
        "assume",
        "pattern",
        "input_control",
        "item_seeds",
    ),
    "TableSpec": ("header_row", "randomized"),
}


def schema_for(
    role: str, design: Design | None, passages: list[str], *, may_ask: bool = False
) -> dict[str, Any]:
    """Once the design is frozen, only its own keys are offered."""
    schema: dict[str, Any] = trimmed(ANSWERS[role].model_json_schema())
    for name, definition in schema.get("$defs", {}).items():
        definition.pop("additionalProperties", None)
        for key in _KEYS_LEFT_OUT.get(name, ()):
            del definition["properties"][key]
    if role == "frame" and not may_ask:
        del schema["properties"]["questions"], schema["$defs"]["Clarification"]
    if role == "hypothesize" and passages:
        schema["properties"]["cites"]["items"]["enum"] = passages
    elif role == "hypothesize":
        del schema["properties"]["cites"]
    if role == "design" and design:
        schema["required"] = DESIGN_KEYS[design]
        schema["properties"] = {key: schema["properties"][key] for key in DESIGN_KEYS[design]}
        if design != "table":
            del schema["$defs"]
    return schema
