"""The commands that rate a source and check a report."""

import typer


def register(app: typer.Typer) -> None:
    pass
