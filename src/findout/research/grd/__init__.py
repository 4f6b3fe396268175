"""Threads that GRD stored, which have files and no journal."""

from findout.research.history import History

ONE_RUN = "one_run"


def iterations_from_grd(history: History) -> int:
    """How many of the thread's iterations GRD began."""
    return int((history.journal.entries[0].data.get("grd") or {}).get("iterations", 0))
