"""The rules that turn trials into a verdict; docs/statistics.md gives their reasons."""
