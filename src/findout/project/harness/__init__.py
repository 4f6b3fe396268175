"""Learning from past runs: one checked patch at a time to a project's overrides."""
