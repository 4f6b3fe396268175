"""Whoever is watching a run ask its models. By default, nobody."""


class Watcher:
    """A run that asks from several threads calls these from each of them."""

    def note(self, text: str) -> None:
        """Something that a person who is watching would want to know."""

    def waiting(self, reason: str, seconds_left: float) -> None:
        """Called about once a second during a wait, and with 0 when it is over."""
