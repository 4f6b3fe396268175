"""`findout audit` and `findout why`."""

import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, invocation
from findout.store.errors import FindoutError


def register(app: typer.Typer) -> None:
    app.command()(audit)
    app.command()(why)


def audit(
    context: typer.Context,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Also run the experiments again, on fresh seeds.")
    ] = False,
    refetch: Annotated[
        bool,
        typer.Option("--refetch", help="Also read cited sources again, and look for retractions."),
    ] = False,
    no_gates: Annotated[
        bool, typer.Option("--no-gates", help="With --rerun: run the code without asking.")
    ] = False,
    in_full: Annotated[bool, typer.Option("--all", help="List all that is unchecked.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Work out every quote, grade, verdict, score and report again from the files.

    It uses no model and no network, and writes nothing. Exit status 1: it found a problem.
    """
    from findout.audit import operations
    from findout.audit.text import audit_lines
    from findout.cli import present

    given = invocation(context, folder, as_json)
    if no_gates and not rerun:
        raise FindoutError("usage", "--no-gates is for --rerun.", "Add that, or leave it out.")
    with ExitStack() as stack:
        attendant = None
        if rerun:
            from findout.cli.terminal import Terminal

            attendant = stack.enter_context(Terminal(can_reject=False))
        else:
            stack.enter_context(_thriftily())
        found = operations.audit(
            given.store(), rerun=rerun, refetch=refetch, gates=not no_gates, attendant=attendant
        )
    try:
        present.result(found, audit_lines(found, in_full=in_full), given, ok=found.ok)
    except typer.Exit:
        if found.pending and not found.problems:
            raise typer.Exit(present.PAUSED) from None
        raise


@contextmanager
def _thriftily() -> Iterator[None]:
    """An audit keeps nearly all that it makes, and its arrays are small, so neither the garbage
    collector nor numpy's threads would do anything but spend time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def why(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(
            metavar="ID",
            help="`decision`, a candidate's slug, THREAD#N for a verdict, or the id of a finding, "
            "a thread, a plan or a survey.",
        ),
    ],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show what something rests on, down to quotes and trials, and its weakest link."""
    from findout.audit.why import why as chain_under
    from findout.cli import present

    given = invocation(context, folder, as_json)
    chain = chain_under(given.store(), name)
    present.result(chain, chain.lines(), given)
