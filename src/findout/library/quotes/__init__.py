"""Locating a quote in a snapshot."""
