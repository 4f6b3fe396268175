"""Commands for where a project stands: progress, drift, the genome."""

import typer


def register(app: typer.Typer) -> None:
    pass
