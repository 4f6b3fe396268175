"""Commands for executing plans, and the runs that do it."""

import typer


def register(app: typer.Typer) -> None:
    pass
