"""Commands for planning a project and its phases."""

import typer


def register(app: typer.Typer) -> None:
    pass
