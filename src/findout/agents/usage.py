"""What calls used. A figure that was not reported is None, and never zero."""

from collections.abc import Iterable

from findout.store.journal import Data, Journal
from findout.store.records import Record

# The journal's entries for calls that were replied to.
REPLIED = ("answer", "rejected_answer", "task")
_FIGURES = ("input_tokens", "output_tokens", "cost_usd")


class Usage(Record):
    """A total is None if any call left it out. `input_tokens` includes those read from a cache."""

    calls: int = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost_usd: float | None = 0.0

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return self.input_tokens + self.output_tokens

    def in_words(self) -> str:
        tokens = "tokens unknown" if self.tokens is None else f"{self.tokens:,} tokens"
        cost = "cost unknown" if self.cost_usd is None else dollars(self.cost_usd)
        return f"{self.calls} call{'s' * (self.calls != 1)}, {tokens}, {cost}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.2g}"


def _calls(entries: Iterable[tuple[str, Data]]) -> list[Data]:
    """A call that failed counts if it is known to have used any tokens."""
    return [
        data
        for kind, data in entries
        if kind in REPLIED or (kind == "failed_call" and data["input_tokens"])
    ]


def reported(entries: Iterable[tuple[str, Data]]) -> Usage:
    """The least that was used: the figures that are known, added up."""
    calls = _calls(entries)
    sums = {key: round(sum(call.get(key) or 0 for call in calls), 9) for key in _FIGURES}
    return Usage.model_validate({"calls": len(calls), **sums})


def total(entries: Iterable[tuple[str, Data]]) -> Usage:
    """Of a journal's kinds and data."""
    calls, sums = _calls(entries), {}
    for key in _FIGURES:
        figures = [call[key] for call in calls if call.get(key) is not None]
        sums[key] = round(sum(figures), 9) if len(figures) == len(calls) else None
    return Usage.model_validate({"calls": len(calls), **sums})


def usage_in(journal: Journal) -> Usage:
    return total((entry.kind, entry.data) for entry in journal.entries)
