"""`findout bench`."""

from typing import Annotated, Literal

import typer

from findout.cli.options import AsJson, Backend, Folder, invocation

app = typer.Typer(no_args_is_help=True, help="Score the loop on tasks whose verdicts are known.")


def register(parent: typer.Typer) -> None:
    parent.add_typer(app, name="bench")


@app.command("list")
def list_tasks(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show each task's question and expected verdict."""
    from findout.bench import operations
    from findout.cli import present

    found = operations.list_tasks()
    lines = (f"{each.id:16} {each.expected_verdict:13} {each.question}" for each in found.tasks)
    present.result(found, lines, invocation(context, folder, as_json))


@app.command()
def run(
    context: typer.Context,
    tasks: Annotated[str, typer.Option(metavar="IDS", help="Comma-separated. Default: all.")] = "",
    agent: Annotated[
        Literal["reference", "hurried", "model"] | None,
        typer.Option(help="Default: a model if one is named or configured, else reference."),
    ] = None,
    backend: Backend = None,
    keep_workdir: Annotated[
        bool, typer.Option("--keep-workdir", help="Keep each workspace.")
    ] = False,
    require_docker: Annotated[
        bool, typer.Option("--require-docker", help="Run in a container, or not at all.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Run the tasks in throwaway workspaces, sandboxed and with the gates off, and grade them."""
    from findout.bench import operations
    from findout.cli import present, terminal

    given = invocation(context, folder, as_json)
    with terminal.Terminal() as watcher:
        score = operations.run(
            given.store(),
            tasks.replace(",", " ").split(),
            agent=agent,
            backend=backend,
            keep_workdir=keep_workdir,
            require_docker=require_docker,
            watcher=watcher,
        )
    present.result(score, operations.score_lines(score), given)
