"""Commands for the harness, and the share that findout wrote."""

import typer


def register(app: typer.Typer) -> None:
    pass
