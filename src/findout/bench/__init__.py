"""Closed-world tasks that score the loop."""
