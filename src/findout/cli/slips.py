"""Words that were meant as a command. Taken as a question, they would be sent to a paid model."""

from collections.abc import Sequence

from findout.store.errors import FindoutError
from findout.store.records import did_you_mean

_OTHER_NAMES = {
    **dict.fromkeys(("list", "ls", "show"), "status"),
    **dict.fromkeys(("continue", "approve", "reject", "stop", "cancel"), "resume"),
    "help": "--help",
}


def require_a_question(words: Sequence[str], commands: Sequence[str]) -> None:
    if not 0 < len(words) < 3 or " " in words[0] or words[-1].endswith(("?", "\uff1f")):
        return
    meant = _OTHER_NAMES.get(words[0])
    if hint := f" (did you mean {meant!r}?)" if meant else did_you_mean(words[0], commands):
        raise FindoutError(
            "usage",
            f"{words[0]!r} is not a command{hint}.",
            "Put a question in quotes, and end it with a question mark.",
        )
