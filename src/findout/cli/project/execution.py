"""Commands for executing plans, and the runs that do it."""

import typer

from findout.cli.project import runs


def register(app: typer.Typer) -> None:
    app.add_typer(runs.app, name="run")
