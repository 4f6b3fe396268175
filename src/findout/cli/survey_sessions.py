"""`findout session`."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from findout.cli.options import AsJson, Folder, Invocation, default_command, invocation
from findout.store.errors import FindoutError

if TYPE_CHECKING:
    from findout.survey.sessions.operations import Sessions
    from findout.survey.sessions.progress import Progress

app = typer.Typer(
    cls=default_command("status", "status"),
    help="Research step by step: track searches, sources and findings, and cite them.",
)

SessionId = Annotated[str, typer.Argument(metavar="ID", help="A session's id, or a survey's.")]
Effort = Annotated[
    str | None,
    typer.Option(metavar="KIND", help="simple, comparison or complex. Default: by the question."),
]
Detail = Annotated[str | None, typer.Option(metavar="TEXT", help="Used if the page gives none.")]


def plain(lines: Iterable[str]) -> Iterator[str]:
    """A terminal does not render Markdown, and so needs none of its escapes."""
    from findout.store.markdown import unescape

    return map(unescape, lines)


def _sessions(given: Invocation) -> "Sessions":
    from findout.survey.sessions.operations import Sessions

    return Sessions(given.store())


def _show(progress: "Progress", given: Invocation) -> NoReturn:
    from findout.cli import present
    from findout.survey.sessions.progress import progress_lines

    present.result(progress, plain(progress_lines(progress)), given)


@app.command()
def create(
    context: typer.Context,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    effort: Effort = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Start a session, and see how many searches and sources its question calls for."""
    given = invocation(context, folder, as_json)
    _show(_sessions(given).create(" ".join(question), effort), given)


@app.command()
def add_source(
    context: typer.Context,
    session_id: SessionId,
    url: Annotated[
        str, typer.Argument(metavar="URL", help="Or a DOI, an arXiv id or a source's id.")
    ],
    title: Detail = None,
    author: Detail = None,
    date: Detail = None,
    site_name: Detail = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Read a page and give it a number. One that cannot be read is kept as asserted."""
    from findout.cli import present
    from findout.survey.sessions.sources import added_lines

    given = invocation(context, folder, as_json)
    added = _sessions(given).add_source(session_id, url, title, author, date, site_name)
    present.result(added, plain(added_lines(added)), given)


@app.command()
def update(
    context: typer.Context,
    session_id: SessionId,
    finding: Annotated[list[str] | None, typer.Option(metavar="CLAIM")] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="For one --finding: a source's number or URL."),
    ] = None,
    quote: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Its exact words; one a --source.")
    ] = None,
    disconfirmation: Annotated[
        str, typer.Option(metavar="TEXT", help="What you searched for against it, and found.")
    ] = "",
    gap: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Open a gap.")] = None,
    resolve: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Close a gap.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Add findings and gaps. A finding with no source is kept as UNVERIFIED."""
    given, claims = invocation(context, folder, as_json), finding or []
    is_supported = source or quote or disconfirmation
    if is_supported and (len(claims) != 1 or len(source or ()) != len(quote or ())):
        raise FindoutError(
            "usage",
            "--source and --quote come in pairs, and go with exactly one --finding.",
            "Add one finding at a time.",
        )
    support = [{"source": s, "quote": q} for s, q in zip(source or (), quote or (), strict=True)]
    findings = [
        {"claim": c, "sources": support, "disconfirmation": disconfirmation} for c in claims
    ]
    _show(_sessions(given).update(session_id, findings, gap or (), resolve or ()), given)


@app.command()
def status(
    context: typer.Context,
    session_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Default: list them all.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show a session's progress against its targets, its phase and its gaps. Or list them."""
    from findout.cli import present
    from findout.survey.sessions.progress import list_lines

    given = invocation(context, folder, as_json)
    if session_id is not None:
        _show(_sessions(given).status(session_id), given)
    found = _sessions(given).all()
    present.result(found, plain(list_lines(found)), given)


@app.command()
def complete(
    context: typer.Context, session_id: SessionId, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Mark a session as done."""
    given = invocation(context, folder, as_json)
    _show(_sessions(given).complete(session_id), given)


@app.command()
def citations(
    context: typer.Context,
    session_id: SessionId,
    format: Annotated[
        str,
        typer.Option(metavar="NAME", help="markdown, inline, apa, mla, chicago, bibtex, csl-json."),
    ] = "markdown",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Print the references of a session or a survey."""
    from findout.cli import present

    given = invocation(context, folder, as_json)
    found = _sessions(given).citations(session_id, format)
    present.result(found, [found.text], given)


@app.command()
def report(
    context: typer.Context,
    session_id: SessionId,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Default: the question.")
    ] = None,
    sources: Annotated[bool, typer.Option(help="List the sources, by tier.")] = True,
    gaps: Annotated[bool, typer.Option(help="List the open gaps.")] = True,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write a session's report, and print it."""
    from findout.cli import present

    given = invocation(context, folder, as_json)
    written = _sessions(given).report(session_id, title, with_sources=sources, with_gaps=gaps)
    present.result(written, [written.text.rstrip()], given)
