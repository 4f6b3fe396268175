"""Advancing many threads at once, and ranking them."""
