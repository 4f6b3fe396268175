"""GRD's commands and flags, in findout's words."""

from itertools import takewhile

from findout.store.errors import FindoutError

_RENAMED = {"config-set": ["settings", "set"], "config-get": ["settings", "get"]}
_OUR_SETTINGS_COMMANDS = ("list", "get", "set", "unset")

# To ignore a limit would be worse than to refuse it.
_NOT_OFFERED = {
    ("autopilot", "--timeout"): (
        "an agent's time limit is a setting",
        "Set research_task_timeout_seconds, or limit the whole run, as in --budget 8h.",
    ),
    ("autopilot", "--max-turns"): (
        "findout counts an agent's calls, tokens, cost and time, but not its turns",
        "Give a budget, as in --budget 40calls,2usd.",
    ),
    ("plan-phase", "--candidates"): (
        "findout asks for one set of plans, and sends it back until it passes the checks",
        "Leave it out. After a miss, `iterate` asks for another approach.",
    ),
    **{
        ("scan", flag): (
            "prose and base64 are always scanned together",
            "Leave it out. With --json, each hit's `source` says which it is in.",
        )
        for flag in ("--injection-only", "--base64-only")
    },
}


def in_our_words(words: list[str]) -> list[str]:
    command, *rest = words
    for word in takewhile("--".__ne__, rest):
        flag = word.partition("=")[0]
        if refusal := _NOT_OFFERED.get((command, flag)):
            raise FindoutError("usage", f"findout has no {flag}: {refusal[0]}.", refusal[1])
    if command == "ingest":  # an arXiv paper is always read as its PDF
        rest = [word for word in rest if word != "--pdf"]
    if command == "settings" and rest and rest[0] not in _OUR_SETTINGS_COMMANDS:
        verb = [] if rest[0].startswith("-") else ["set" if rest[1:] else "list"]
        return [command, *verb, *rest]
    return [*_RENAMED.get(command, [command]), *rest]
