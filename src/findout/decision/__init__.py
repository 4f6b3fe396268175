"""Gated, scored and reviewed decisions, in research.md's layout."""
