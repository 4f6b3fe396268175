"""Executing plans: an agent edits, findout checks, and only what passed is merged."""
