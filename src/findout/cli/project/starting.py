"""`findout init` and `findout tutorial`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from findout.cli.options import AsJson, Folder, Invocation, invocation, is_called_as_grd

if TYPE_CHECKING:
    from findout.project.planning.init import Brief
    from findout.store.workspace import Store


def init(
    context: typer.Context,
    goal: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GOAL]", help="What it is for. Default: ask, at a terminal."),
    ] = None,
    document: Annotated[
        str | None,
        typer.Option("--from", metavar="FILE", help="Read the goal and requirements from this."),
    ] = None,
    name: Annotated[str, typer.Option(help="Default: the folder's.", show_default=False)] = "",
    requirement: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Something that it must do.")
    ] = None,
    constraint: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A limit on how.")
    ] = None,
    test: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="What all work must pass. Default: the tests found."),
    ] = None,
    workflow: Annotated[
        str | None,
        typer.Option(
            "--context", metavar="WORKFLOW", help="Only print, as JSON, what this would start from."
        ),
    ] = None,
    auto: Annotated[bool, typer.Option("--auto", hidden=True)] = False,
    yolo: Annotated[bool, typer.Option("--yolo", hidden=True)] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Start a project, in new or existing code. It needs no model, and overwrites nothing."""
    from findout.cli import present
    from findout.project.planning import init as starting
    from findout.project.planning.context import WORKFLOWS, workflow_context
    from findout.store.files import json_text

    given, words = invocation(context, folder, as_json), goal or []
    if is_called_as_grd(context) and words and words[0] in WORKFLOWS:
        workflow, *words = words
    if workflow:
        print(json_text(workflow_context(given.store(), workflow, " ".join(words))), end="")
        return
    if len(words) == 1 and words[0].startswith("@") and not document:
        document, words = words[0][1:], []
    store = _store_here(given)
    brief = starting.Brief(
        " ".join(words), name, requirement or (), constraint or (), test=test, autonomous=yolo
    )
    if document:
        brief = starting.from_document(store.locate(document), brief)
    is_attended = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if is_attended and not (auto or brief.goal) and starting.needs_goal(store):
        brief = _interview(store, brief)
    done = starting.initialise(store, brief)
    present.result(done, done.lines(), given)


def tutorial(
    context: typer.Context,
    into: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path(
        "findout-tutorial"
    ),
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write out the small program, and the answers, that the project tutorial uses."""
    from findout.cli import present
    from findout.project.planning.tutorial import write_tutorial

    given = invocation(context, folder, as_json)
    written = write_tutorial((given.folder or Path()) / into)
    lines = [
        f"Wrote {written.folder}: the program is in spent/, and the answers in answers/.",
        "Follow docs/tutorials/project.md, in findout's documentation.",
    ]
    present.result(written, lines, given)


def _store_here(given: Invocation) -> "Store":
    """A workspace further up is this project's only if it is in the same repository."""
    from findout.store import git
    from findout.store.workspace import Store

    store = given.store()
    if given.folder or store.root == Path.cwd():
        return store
    top = git.top_level(Path.cwd())
    return store if top and store.root.is_relative_to(top) else Store(Path.cwd())


def _interview(store: "Store", brief: "Brief") -> "Brief":
    from dataclasses import replace

    from findout.project.planning.codebase import Codebase
    from findout.store.errors import FindoutError

    def ask(prompt: str) -> str:
        print(prompt, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise FindoutError("interrupted", "Nothing was written.", "Run `findout init` again.")
        return line.strip()

    def several(question: str) -> list[str]:
        print(f"{question} One a line; an empty line ends.", file=sys.stderr)
        return list(iter(lambda: ask("- "), ""))

    print(f"A project in {store.root}. Ctrl-C writes nothing.", file=sys.stderr)
    while not (goal := ask("What is it for? ")):
        pass
    requirements = [*brief.requirements, *several("What must it do?")]
    constraints = [*brief.constraints, *several("What limits how it is built?")]
    test = brief.test
    if test is None:
        found = "; ".join(Codebase(store.root).test_commands) or "none"
        typed = ask(f"Which command must all work pass? [{found}] ")
        test = "" if typed.casefold() == "none" else None if typed.lower() in ("", "y") else typed
    return replace(brief, goal=goal, requirements=requirements, constraints=constraints, test=test)
