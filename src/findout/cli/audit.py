"""`findout audit` and `findout why`."""

import typer


def register(app: typer.Typer) -> None:
    pass
