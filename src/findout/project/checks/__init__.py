"""What work must pass before it merges, and running that on commits."""
