"""Commands for reviewing, evaluating and verifying."""

import typer


def register(app: typer.Typer) -> None:
    pass
