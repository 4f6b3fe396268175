"""Threads: from a question, through hypotheses and experiments, to a verdict."""
