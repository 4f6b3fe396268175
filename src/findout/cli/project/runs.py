"""`findout run`."""

from typing import Annotated

import typer

from findout.cli import steering
from findout.cli.options import AsJson, Backend, Budget, Folder, default_command, invocation
from findout.cli.project import running
from findout.cli.project.running import NoGates, Sandbox

app = typer.Typer(
    cls=default_command("status", "status"), help="List, show and resume a project's runs."
)


@app.command()
def status(
    context: typer.Context,
    run_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Default: list them all.")
    ] = None,
    ask: Annotated[
        str | None, typer.Option(metavar="ASK_ID", help="Show this one of those that wait.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show one run of a project's step, or list them."""
    from findout.cli import present
    from findout.project.runs import operations
    from findout.project.runs.view import list_lines

    given = invocation(context, folder, as_json)
    if run_id is None:
        found = operations.list_runs(given.store())
        present.result(found, list_lines(found), given)
    running.show(operations.status(given.store(), run_id, ask), given)


@app.command()
def resume(
    context: typer.Context,
    run_id: Annotated[str, typer.Argument(metavar="ID", help="A run's id, or the start of it.")],
    reject: Annotated[
        bool, typer.Option("--reject", help="Abandon the run. What has merged stays.")
    ] = False,
    answers: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="JSON for the questions that wait. It passes no gate."),
    ] = None,
    no_gates: NoGates = False,
    backend: Backend = None,
    budget: Budget = None,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Approve the gate that was shown, or answer the questions that wait, and go on."""
    from findout.cli.terminal import Terminal
    from findout.project.runs import operations

    given = invocation(context, folder, as_json)
    store = given.store()
    with Terminal() as attendant:
        run = operations.resume(
            store,
            run_id,
            operations.attended_by(attendant),
            operations.Options(backend, budget, not no_gates, sandbox),
            how="terminal" if attendant.at_terminal else "unattended",
            reject=reject,
            answers=None if answers is None else steering.json_from(store, answers),
        )
    running.outcome(run, given)
