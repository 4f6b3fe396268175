"""The commands of the R&D workflow."""

import typer

from findout.cli.project import execution, harness, monitoring, planning, verification


def register(app: typer.Typer) -> None:
    for commands in (planning, execution, verification, monitoring, harness):
        commands.register(app)
