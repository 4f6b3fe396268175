"""Reviewing, evaluating and verifying what is on the main branch."""
