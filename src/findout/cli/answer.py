"""`findout answer`."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, invocation
from findout.cli.steering import json_from
from findout.store.errors import FindoutError


def register(app: typer.Typer) -> None:
    app.command()(answer)


def answer(
    context: typer.Context,
    thread_id: Annotated[
        str, typer.Argument(metavar="ID", help="The id of the run that asked, or its start.")
    ],
    file: Annotated[
        str,
        typer.Option("--file", metavar="FILE", help="The answer as JSON; - for standard input."),
    ],
    ask: Annotated[
        str | None, typer.Option(metavar="ASK_ID", help="Refuse unless this is the ask that waits.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Answer what a run asked, and go on. It never approves a gate."""
    from findout.cli import present, survey, terminal
    from findout.cli.project import running
    from findout.project.any_run import whole_id
    from findout.project.runs import operations as runs
    from findout.project.runs.history import is_run
    from findout.research import operations
    from findout.research.synthesis import run as synthesis
    from findout.research.synthesis.paused import is_synthesis
    from findout.research.threads import thread_ids
    from findout.survey.run import operations as surveys
    from findout.survey.run.history import is_survey

    given = invocation(context, folder, as_json)
    store = given.store()
    content = json_from(store, file)
    thread_id = whole_id(store, thread_id, waiting=True)
    with terminal.Terminal() as attendant:
        if thread_id not in thread_ids(store) and is_run(store, thread_id):
            run = runs.answer(store, thread_id, content, runs.attended_by(attendant), ask)
            if run.refused and run.pending and ask in (None, run.pending.id):
                raise FindoutError(**run.refused.to_json())
            running.outcome(run, given)
        if is_survey(store, thread_id):
            drive = surveys.watched_by(attendant)
            survey.outcome(surveys.answer(store, thread_id, content, drive, ask), given)
        if is_synthesis(thread_id):
            present.synthesis(synthesis.answer(store, thread_id, content, attendant, ask), given)
        thread = operations.answer(
            store, thread_id, content, operations.attended_by(attendant), ask_id=ask
        )
    present.outcome(thread, given)
