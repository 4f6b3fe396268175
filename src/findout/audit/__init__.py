"""Deriving everything again from the files."""
