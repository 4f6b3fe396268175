"""The one kind of run in which every step of a project happens."""
