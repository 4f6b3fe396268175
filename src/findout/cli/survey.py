"""`findout survey` and `findout search`."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from findout.cli import survey_sessions
from findout.cli.options import (
    AsJson,
    Backend,
    Budget,
    Folder,
    Invocation,
    default_command,
    invocation,
)

if TYPE_CHECKING:
    from findout.survey.run.view import Survey

_survey = typer.Typer(
    cls=default_command("start", "start"),
    help="Find out what is known, and write a cited report; also status, resume and report.",
)

SurveyId = Annotated[str, typer.Argument(metavar="ID", help="A survey's id, or its start.")]
Providers = Annotated[
    list[str] | None,
    typer.Option(
        "--provider",
        metavar="NAME",
        help="Search only these: tavily, brave, searxng, arxiv, openalex, wikipedia, library.",
    ),
]


def register(app: typer.Typer) -> None:
    app.add_typer(_survey, name="survey")
    app.command()(search)
    app.add_typer(survey_sessions.app, name="session")


def search(
    context: typer.Context,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="A few words.")],
    most: Annotated[
        int, typer.Option("--max-results", "-n", metavar="N", help="How many results.")
    ] = 10,
    providers: Providers = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Count it toward this session.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Search the web, papers and the library, and rate each result's source."""
    from findout.cli import present
    from findout.survey.searching import result_lines
    from findout.survey.sessions.operations import Sessions

    given = invocation(context, folder, as_json)
    searched = Sessions(given.store()).search(" ".join(query), most, session, providers)
    present.result(searched, survey_sessions.plain(result_lines(searched)), given)


@_survey.command(
    epilog="With --backend none, code picks sentences and no model is used. The word `start` may "
    "be left out. See also: findout survey status, resume and report."
)
def start(
    context: typer.Context,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="What to find out.")],
    sources: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH",
            help="Survey this file or folder, offline. With no back end, no model is used.",
        ),
    ] = None,
    web: Annotated[bool, typer.Option("--web", help="With --sources, search the web too.")] = False,
    providers: Providers = None,
    effort: survey_sessions.Effort = None,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Start a survey: plan, search, read, check every citation, and write a report."""
    from findout.cli import slips, terminal
    from findout.survey.run import operations

    given = invocation(context, folder, as_json)
    slips.require_a_question(question, ("status", "resume", "report"))
    request = operations.Request(
        " ".join(question), sources or (), web, providers or (), effort, backend, budget
    )
    with terminal.Terminal() as watcher:
        survey = operations.start(
            given.store(), request, operations.watched_by(watcher, watcher.progress), watcher
        )
    outcome(survey, given)


@_survey.command()
def resume(
    context: typer.Context,
    survey_id: SurveyId,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a survey that stopped. No finished step is done again."""
    from findout.cli import terminal
    from findout.survey.run import operations

    given = invocation(context, folder, as_json)
    with terminal.Terminal() as watcher:
        drive = operations.watched_by(watcher, watcher.progress)
        survey = operations.resume(
            given.store(), _whole(given, survey_id), drive, backend=backend, budget=budget
        )
    outcome(survey, given)


@_survey.command()
def status(
    context: typer.Context,
    survey_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Default: list them all.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show one survey, or list them."""
    from findout.cli import present
    from findout.store.text import aside, one_line, shorten
    from findout.survey.run import operations

    given = invocation(context, folder, as_json)
    if survey_id is not None:
        survey = operations.status(given.store(), _whole(given, survey_id))
        present.result(survey, _lines(survey), given)
    found = operations.list_surveys(given.store())
    lines = [
        f"{s.status:10}  {s.id}  {shorten(one_line(s.question), 70)}{aside(s.why)}"
        for s in found.surveys
    ]
    present.result(found, lines or ['No surveys yet. Start one: findout survey "QUESTION"'], given)


@_survey.command()
def report(
    context: typer.Context, survey_id: SurveyId, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Print a survey's report."""
    from findout.cli import present
    from findout.survey.run import operations

    given = invocation(context, folder, as_json)
    survey, text = operations.report(given.store(), _whole(given, survey_id))
    present.result(survey, [text.rstrip()], given)


def _whole(given: Invocation, survey_id: str) -> str:
    from findout.project.any_run import whole_id

    return whole_id(given.store(), survey_id)


def outcome(survey: "Survey", given: Invocation) -> NoReturn:
    """For a command that ran a survey."""

    from findout.cli import present

    present.show(survey, _lines(survey), given)
    present.exit_as(survey.status)


def _lines(survey: "Survey") -> list[str]:
    from findout.research.text import pending_lines
    from findout.store.text import one_line, shorten
    from findout.survey.run.view import survey_lines

    lines = [*survey_sessions.plain([survey.answer, ""])] if survey.answer else []
    lines += survey_lines(survey)
    if survey.pending:
        lines += ["", *pending_lines(survey.pending), ""]
        lines += [f"Also waiting: {ask.id} ({ask.role})" for ask in survey.queue]
    else:
        lines += [
            f"Dropped, because {one_line(each.reason)}: {shorten(one_line(each.text), 100)}"
            for each in survey.dropped[:5]
        ]
    lines += [f"Report: {survey.report}"] if survey.report else []
    if survey.error:
        return [*lines, f"Next: {survey.error.next}", f"To go on: {survey.next}"]
    return lines + [f"Next: {survey.next}"] * bool(survey.next)
