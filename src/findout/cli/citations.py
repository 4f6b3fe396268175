"""The commands that rate a source and check a report."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, invocation


def register(app: typer.Typer) -> None:
    for command in (check, rate):
        app.command()(command)


def check(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A Markdown report, by any tool.")],
    only_problems: Annotated[
        bool, typer.Option("--problems", help="Print only the citations that are not ok.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Fetch what a report cites, and look for its quotes and numbers there."""
    from findout.cli import present, progress
    from findout.library.operations import Library
    from findout.survey.check.operations import check_report
    from findout.survey.check.text import check_lines

    given = invocation(context, folder, as_json)
    with progress.Counter() as counter:
        result = check_report(Library(given.store(), counter.show), file)
    present.result(result, check_lines(result, only_problems=only_problems), given, ok=result.ok)


def rate(
    context: typer.Context,
    addresses: Annotated[
        list[str], typer.Argument(metavar="URL...", help="URLs, DOIs or arXiv ids.")
    ],
    offline: Annotated[
        bool, typer.Option("--offline", help="Do not ask Crossref about retractions.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Give a source's quality tier, with the reason."""
    from findout.cli import present
    from findout.web.quality import operations

    given = invocation(context, folder, as_json)
    result = operations.rate(given.store(), addresses, offline=offline)
    present.result(result, operations.lines_of(result), given)
