"""From a goal to plans that can be executed."""
