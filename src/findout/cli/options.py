"""The options that every command takes, before or after its name."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from findout.store.workspace import Store


@dataclass
class Invocation:
    folder: Path | None = None
    as_json: bool = False

    def store(self) -> "Store":
        from findout.store.workspace import Store

        return Store.open(self.folder)


def invocation(context: typer.Context, folder: Path | None, as_json: bool) -> Invocation:
    given: Invocation = context.obj
    given.folder = folder or given.folder
    given.as_json |= as_json
    return given


Folder = Annotated[
    Path | None,
    typer.Option("-C", metavar="DIR", help="The workspace. Default: the nearest one upward."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
