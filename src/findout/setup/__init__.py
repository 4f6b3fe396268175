"""Installing findout in coding agents, its settings, and the doctor."""
