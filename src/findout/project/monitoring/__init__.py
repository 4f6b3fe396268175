"""Where a project stands and whether it keeps to its goal, computed from its files."""
