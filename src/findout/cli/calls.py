"""A decision tool's call as the command line that does the same, for a refusal's next step."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# A tool's command, and then those of its parameters that are arguments and not options.
COMMANDS = {
    "project_init": ("decision init", "path"),
    "status": ("decision status",),
    "scoring_matrix_generate": ("decision matrix",),
    "project_decide": ("decision decide", "decision"),
    "project_supersede": ("decision supersede", "superseded_by"),
    "research_brief": ("decision brief",),
    "finding_create": ("finding create", "title", "claim"),
    "finding_update": ("finding update", "id"),
    "finding_list": ("finding list",),
    "finding_disconfirm": ("finding disconfirm", "id"),
    "candidate_create": ("candidate create", "title"),
    "candidate_update": ("candidate update", "slug"),
    "candidate_resolve_claim": ("candidate resolve-claim", "slug", "claim_index", "result"),
    "candidate_score": ("candidate score", "slug", "scores"),
    "criteria_set": ("criteria set", "criteria"),
    "criteria_lock": ("criteria lock",),
    "criteria_unlock": ("criteria unlock",),
    "peer_review_log": ("review log", "reviewer", "findings"),
}


def as_command(folder: Path | None, tool: str, /, **arguments: Any) -> str:
    command, *positional = COMMANDS[tool]
    words = ["findout", *command.split()]
    for name, value in sorted(arguments.items(), key=lambda pair: pair[0] not in positional):
        words += _argument(value) if name in positional else _option(name, value)
    words += ["-C", str(folder)] if folder and "path" not in arguments else []
    return f"`{shlex.join(words)}`"


def _argument(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}={each}" for name, each in value.items()]
    listed = value if isinstance(value, list) else [value]
    return [f"{e['name']}={e['weight']}" if isinstance(e, dict) else str(e) for e in listed]


def _option(name: str, value: Any) -> Iterator[str]:
    if name == "sources":
        for each in value:
            yield from ("--source", each.get("url") or each["source"], "--quote", each["quote"])
    elif name == "attestations":
        yield from (word for finding in value for word in ("--attest", finding))
    else:
        yield from [f"--{name}"] if value is True else [f"--{name}", str(value)]


def source_from(text: str, quote: str, tier: str) -> dict[str, Any]:
    """What `--source` names: a JSON object, a source's id, with a quote a page or a file."""
    from findout.library.batch import remote
    from findout.store.text import parse_json

    more = {key: value for key, value in (("quote", quote), ("tier", tier)) if value}
    if text.lstrip().startswith('{"'):
        return dict(parse_json(text, "--source")) | more
    if text.startswith("src-") or not quote:
        return {"source" if text.startswith("src-") else "text": text, **more}
    return {"url" if remote(text.strip()) and not os.path.isfile(text) else "file": text, **more}
