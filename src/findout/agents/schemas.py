"""JSON schemas as models are offered them."""

from typing import Any

# A long maxLength breaks llama.cpp's grammars, and crashes Ollama. The others only add length.
_KEYWORDS_LEFT_OUT = ("maxLength", "title", "default")


def trimmed(schema: Any) -> Any:
    if isinstance(schema, list):
        return [trimmed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    # A keyword's value is never a schema, which tells it from a key that is named "title".
    kept = {
        key: trimmed(part)
        for key, part in schema.items()
        if key not in _KEYWORDS_LEFT_OUT or (part and isinstance(part, dict))
    }
    if kept.get("anyOf", [])[1:] == [{"type": "null"}]:  # optional: it is simply left out
        return {**kept.pop("anyOf")[0], **kept}
    return kept
