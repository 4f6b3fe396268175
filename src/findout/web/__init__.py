"""Fetching from the web, behind the URL guard."""
