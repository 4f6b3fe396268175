"""Finding text that is addressed to a model and not to a reader."""
