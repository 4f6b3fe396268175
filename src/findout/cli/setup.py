"""The commands that install, configure and examine findout."""

import typer


def register(app: typer.Typer) -> None:
    pass
