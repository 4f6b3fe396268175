"""The `search` block of the config."""

from findout.store.records import Record


class Search(Record):
    pass
