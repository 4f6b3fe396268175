"""How the harness may change a project's overrides."""

from findout.store.records import Record


class Harness(Record):
    pass
