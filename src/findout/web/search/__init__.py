"""Searching several providers as one. `operations.Searcher` is the way in."""
