"""Trials, findings and references, for other programs."""
