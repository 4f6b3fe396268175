"""The commands for memory and the portfolio."""

import typer


def register(app: typer.Typer) -> None:
    pass
