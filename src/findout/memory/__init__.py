"""Lessons that outlive a thread: KNOWHOW.md and DEAD-ENDS.md, in GRD's formats."""
