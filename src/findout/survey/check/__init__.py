"""Checking the citations of a Markdown report that any tool wrote."""
