"""References to sources, and the formats that they are written in."""
