"""What every step's command shares: its options, and starting and showing its run."""

from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from findout.cli.options import Invocation
from findout.cli.research import Sandbox as Sandbox

if TYPE_CHECKING:
    from findout.project.runs.view import RunView
    from findout.store.config import SandboxChoice

Phase = Annotated[str, typer.Argument(metavar="N", help="The phase's number.")]
NoGates = Annotated[
    bool,
    typer.Option(
        "--no-gates", help="Run commands without asking, and take the recommended answers."
    ),
]


def run_step(
    given: Invocation,
    name: str,
    arguments: dict[str, Any],
    *,
    backend: str | None = None,
    budget: str | None = None,
    no_gates: bool = False,
    sandbox: "SandboxChoice | None" = None,
    unattended: bool = False,
) -> NoReturn:
    from findout.cli.terminal import Terminal
    from findout.project.runs import operations

    options = operations.Options(backend, budget, not no_gates, sandbox, unattended)
    with Terminal() as attendant:
        drive = operations.attended_by(attendant)
        run = operations.start(given.store(), name, arguments, options, drive, attendant)
    outcome(run, given)


def outcome(run: "RunView", given: Invocation) -> NoReturn:
    """For a command that moved a run on."""
    from findout.cli import present

    show(run, given)
    present.exit_as(run.status)


def show(run: "RunView", given: Invocation) -> None:
    from findout.cli import present
    from findout.project.runs.view import run_lines
    from findout.research.pending import Gate
    from findout.research.text import pending_lines

    lines = [*pending_lines(run.pending), ""] if run.pending else []
    lines += run_lines(run)
    if isinstance(run.pending, Gate):
        lines.append(f"To approve (or add --reject): {run.next}")
    elif run.error or run.next:
        lines.append(f"Next: {run.error.next if run.error else run.next}")
    present.show(run, lines, given)
