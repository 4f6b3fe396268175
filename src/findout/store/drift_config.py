"""How the drift score is weighed."""

from findout.store.records import Record


class Drift(Record):
    pass
