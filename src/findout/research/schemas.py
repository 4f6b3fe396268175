"""The JSON schema that a role is offered: shorter than all that its answer may hold."""

from pathlib import Path
from typing import Any

from findout.agents.schemas import trimmed
from findout.lab.contract import Design
from findout.lab.profile import column_names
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
}
# Each form's required keys, and its optional ones. Offered as one object, they get mixed.
_TABLE_FORMS = (
    ("group treatment control outcome", "success strata weight"),
    ("group treatment control outcome pair", "success"),
    ("outcome minus", "success weight"),
    ("outcome predictor", "success strata weight"),
)
_NAMES_A_COLUMN = {"outcome", "group", "minus", "predictor", "pair", "strata", "weight"}


def schema_for(
    role: str,
    design: Design | None,
    passages: list[str],
    *,
    may_ask: bool = False,
    data: Path | None = None,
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
    if role == "design" and design in (None, "table"):
        _offer_table_forms(schema["$defs"], data)
    return schema


def _offer_table_forms(definitions: dict[str, Any], data: Path | None) -> None:
    keys = definitions["TableSpec"]["properties"]
    always = ["where", "sheet" if data and data.suffix.lower() == ".xlsx" else "decimal"]
    if columns := data and column_names(data):
        definitions["Column"] = {"enum": columns}
        keys |= {key: {"$ref": "#/$defs/Column"} for key in _NAMES_A_COLUMN}
        values = {name: {"type": "string"} for name in columns}
        definitions["Where"] = {"type": "object", "properties": values}
        keys["where"] = {"$ref": "#/$defs/Where"}
    # The prompt explains the keys, and the forms would each repeat that.
    plain = {
        key: {k: v for k, v in each.items() if k != "description"} for key, each in keys.items()
    }
    forms = (
        {
            "type": "object",
            "properties": {key: plain[key] for key in (*f"{needed} {optional}".split(), *always)},
            "required": needed.split(),
        }
        for needed, optional in _TABLE_FORMS
    )
    definitions["TableSpec"] = {"anyOf": list(forms)}
