"""The table design: no script runs, and findout reads the data file itself."""
