"""`findout research`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from findout.cli import steering
from findout.cli.options import AsJson, Backend, Budget, Folder, default_command, invocation
from findout.store.errors import FindoutError

_SANDBOX_PANEL = "Sandbox"
_CHANGE_PANEL = "Change search"


app = typer.Typer(
    cls=default_command("start", "start"),
    help="Take a question to a verdict; also status, resume and report.",
)

ThreadId = Annotated[str, typer.Argument(metavar="ID", help="A thread's id, or the start of it.")]
NoGates = Annotated[
    bool, typer.Option("--no-gates", help="Run code and write memory without asking.")
]
Sandbox = Annotated[
    Literal["auto", "bubblewrap", "docker", "subprocess"] | None,
    typer.Option(
        help="Default: research_sandbox in the config, else auto.", rich_help_panel=_SANDBOX_PANEL
    ),
]


def register(parent: typer.Typer) -> None:
    parent.add_typer(app, name="research")


def _grant(name: str, metavar: str | None, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=_SANDBOX_PANEL)


def _change(name: str, metavar: str | None, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=_CHANGE_PANEL)


@app.command(
    cls=steering.Steerable,
    epilog="The word `start` may be left out. See also: findout research status, resume and "
    "report.",
)
def start(
    context: typer.Context,
    question: Annotated[
        list[str] | None, typer.Argument(metavar="QUESTION", help="What to find out.")
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML plan; needs no model.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A data file or folder.")
    ] = None,
    backend: Backend = None,
    budget: Budget = None,
    max_iterations: Annotated[
        int | None, typer.Option(metavar="N", help="Default: 5, or all of a plan's hypotheses.")
    ] = None,
    no_gates: NoGates = False,
    interactive: steering.Interactive = None,
    points: steering.Points = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Run each of a plan's commands once; record nothing.")
    ] = False,
    edit: Annotated[
        list[str] | None,
        _change("--edit", "PATHS", "What an agent may change; join several with commas."),
    ] = None,
    evaluate: Annotated[
        str | None, _change("--eval", "CMD", "The command that is measured.")
    ] = None,
    metric: Annotated[
        str | None,
        _change(
            "--metric",
            "NAME",
            "A number it prints, or cpu_seconds, peak_mb or "
            "(for a goal of speed, the default) wall_seconds.",
        ),
    ] = None,
    minimize: Annotated[bool, _change("--minimize", None, "Lower is better.")] = False,
    maximize: Annotated[bool, _change("--maximize", None, "Higher is better.")] = False,
    check: Annotated[
        str | None, _change("--check", "CMD", "Must still pass, such as the tests.")
    ] = None,
    same: Annotated[
        list[str] | None, _change("--same", "KEY", "A printed result that must not change.")
    ] = None,
    holdout: Annotated[
        str | None, _change("--holdout", "CMD", "A final evaluation that no agent is shown.")
    ] = None,
    screen: Annotated[
        bool, _change("--screen", None, "Stack likely wins cheaply; then test the stack once.")
    ] = False,
    guide: Annotated[
        Path | None, _change("--guide", "FILE", "Standing advice for the agent.")
    ] = None,
    timeout: Annotated[
        float | None, _change("--timeout", "SECONDS", "For one run. Default: 600.")
    ] = None,
    sandbox: Sandbox = None,
    gpu: Annotated[bool, _grant("--gpu", None, "Let trials use the GPU.")] = False,
    network: Annotated[bool, _grant("--network", None, "Let trials use the network.")] = False,
    env: Annotated[
        list[str] | None, _grant("--env", "NAME", "Pass this variable to trials.")
    ] = None,
    read: Annotated[list[str] | None, _grant("--read", "PATH", "Let trials read this.")] = None,
    write: Annotated[list[str] | None, _grant("--write", "PATH", "Let trials write here.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Start a thread: hypothesize, run experiments, and judge them in code."""
    from pydantic import ValidationError

    from findout.cli import present, slips, terminal
    from findout.lab.grants import Grants
    from findout.research import operations
    from findout.research.brief import Request
    from findout.research.change.request import ChangeRequest
    from findout.research.dry_run import dry_run as try_plan
    from findout.store.records import describe

    given = invocation(context, folder, as_json)
    slips.require_a_question(question or (), ("status", "resume", "report", "portfolio"))
    try:
        grants = Grants.model_validate(
            {
                "gpu": gpu,
                "network": network,
                "env": env or (),
                "read": read or (),
                "write": write or (),
            }
        )
    except ValidationError as error:
        raise FindoutError("usage", f"--{describe(error, Grants)}.", "Correct that flag.") from None
    request = Request(
        " ".join(question or ()),
        plan,
        data,
        backend,
        max_iterations,
        not no_gates,
        sandbox,
        grants,
        budget=budget,
        change=ChangeRequest(
            edit=edit or (),
            eval=evaluate,
            metric=metric,
            minimize=minimize,
            maximize=maximize,
            check=check,
            holdout=holdout,
            screen=screen,
            guide=guide,
            same=same or (),
            timeout=timeout,
        ),
        checkpoints=steering.chosen(interactive, points),
    )
    with terminal.Terminal() as attendant:
        if dry_run:
            present.dry_run(try_plan(given.store(), request, attendant), given)
        thread = operations.start(
            given.store(), request, operations.attended_by(attendant), attendant
        )
    present.outcome(thread, given)


@app.command()
def status(
    context: typer.Context,
    thread_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Default: list them all.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show one thread, or list them."""
    from findout.cli import present
    from findout.research import operations
    from findout.research.synthesis.paused import is_synthesis, paused_synthesis

    given = invocation(context, folder, as_json)
    if thread_id is None:
        present.thread_list(operations.list_threads(given.store()), given)
    elif is_synthesis(thread_id):
        present.paused_synthesis(paused_synthesis(given.store(), thread_id), given)
    else:
        present.thread(operations.status(given.store(), thread_id), given)


@app.command(cls=steering.Steerable)
def resume(
    context: typer.Context,
    thread_id: ThreadId,
    reject: Annotated[
        bool,
        typer.Option(
            "--reject", help="Abandon the thread; at the memory gate, finish without writing."
        ),
    ] = False,
    answers: steering.Answers = None,
    interactive: steering.Interactive = None,
    points: steering.Points = None,
    no_gates: NoGates = False,
    backend: Backend = None,
    budget: Budget = None,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Approve the gate that was shown, or answer the checkpoint that waits, and go on."""
    from findout.cli import present, terminal
    from findout.research import operations

    given = invocation(context, folder, as_json)
    with terminal.Terminal() as attendant:
        thread = operations.resume(
            given.store(),
            thread_id,
            operations.attended_by(attendant),
            how="terminal" if attendant.at_terminal else "unattended",
            approve=not reject,
            gates_off=no_gates,
            backend=backend,
            sandbox=sandbox,
            budget=budget,
            checkpoints=steering.chosen(interactive, points),
            answers=None if answers is None else steering.json_from(given.store(), answers),
        )
    present.outcome(thread, given)


@app.command()
def report(
    context: typer.Context, thread_id: ThreadId, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Print a finished thread's FINDING.md, and write its PAPER.md with figures."""
    from findout.cli import present
    from findout.research.paper import operations

    given = invocation(context, folder, as_json)
    thread, finding = operations.report(given.store(), thread_id)
    present.report(thread, finding, given)
    typer.echo(f"Paper: {thread.paper}" if thread.paper else operations.READ_ONLY, err=True)


@app.command()
def portfolio(
    context: typer.Context,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Default: every thread.")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="The threads that this synthesis seeded.")
    ] = None,
    concurrency: Annotated[
        int | None,
        typer.Option(metavar="N", help="Default: research_portfolio_concurrency, else 2."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also go on with threads that failed.")
    ] = False,
    no_gates: NoGates = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Advance several threads at once, and rank them in PORTFOLIO.md. It approves no gate."""
    from findout.cli import present, terminal
    from findout.research.portfolio.operations import run_portfolio
    from findout.research.portfolio.ranking import portfolio_lines

    given = invocation(context, folder, as_json)
    done = run_portfolio(
        given.store(),
        ids or (),
        topic=topic,
        concurrency=concurrency,
        force=force,
        gates_off=no_gates,
        note=terminal.Terminal().note,
    )
    present.show(done, portfolio_lines(done), given)
    raise typer.Exit(
        present.FAILED if done.failed else present.PAUSED if done.paused else present.DONE
    )
