"""PAPER.md: a finished thread written up by code, from its record alone."""
