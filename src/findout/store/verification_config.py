"""What work must pass before it merges."""

from findout.store.records import Record


class Verification(Record):
    pass
