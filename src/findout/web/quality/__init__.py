"""How far a source's address says it can be trusted, and why."""
