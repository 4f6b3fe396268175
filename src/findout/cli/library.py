"""The library's commands."""

from pathlib import Path
from typing import Annotated

import typer

from findout.cli.options import AsJson, Backend, Budget, Folder, default_command, invocation

source_app = typer.Typer(
    cls=default_command("read", "list"), help="Read a source; also list, remove and attest."
)

SourceId = Annotated[str, typer.Argument(metavar="ID", help="A source's id.")]
SourceName = Annotated[str, typer.Argument(metavar="ID", help="A source's id, path or address.")]


def register(app: typer.Typer) -> None:
    for command in (ingest, graph, synthesize, scan):
        app.command()(command)
    app.add_typer(source_app, name="source")
    takes_any_text = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
    for of_text in (retrieve, quote):  # which may start with a dash
        app.command(context_settings=takes_any_text)(of_text)


def ingest(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Files, folders, URLs, arXiv ids or DOIs."),
    ],
    origin: Annotated[
        str | None, typer.Option(metavar="URL", help="The file is a saved copy of this page.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Read sources into the library."""
    from findout.cli import present, progress
    from findout.library import text
    from findout.library.operations import Library

    given = invocation(context, folder, as_json)
    with progress.Counter() as counter:
        result = Library(given.store(), counter.show).ingest(sources, origin)
    present.result(result, text.ingest_lines(result), given, ok=not result.failed)


def retrieve(
    context: typer.Context,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Any text.")],
    k: Annotated[int, typer.Option("-k", metavar="N", help="How many passages.")] = 10,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Find the passages that bear on a query, and say why."""
    from findout.cli import present, progress
    from findout.library import text
    from findout.library.operations import Library

    given = invocation(context, folder, as_json)
    with progress.Counter() as counter:
        result = Library(given.store(), counter.show).retrieve(" ".join(query), k)
    present.result(result, text.hit_lines(result, " ".join(query), 300), given)


def quote(
    context: typer.Context,
    source_id: SourceName,
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="The quote.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Find a quote in a source, or show the nearest passage and what differs."""
    from findout.cli import present
    from findout.library import text
    from findout.library.operations import Library

    given = invocation(context, folder, as_json)
    result = Library(given.store()).check_quote(source_id, " ".join(words))
    present.result(result, text.quote_lines(result), given, ok=result.found)


@source_app.command(
    epilog="The word `read` may be left out. See also: findout source list, remove and attest."
)
def read(
    context: typer.Context, source_id: SourceName, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Print a source's snapshot."""
    from findout.cli import present
    from findout.library import text
    from findout.library.operations import Library

    given = invocation(context, folder, as_json)
    snapshot = Library(given.store()).source(source_id)
    present.result(
        snapshot,
        [*text.source_lines(snapshot), "", text.marked(snapshot, 0, snapshot.characters)],
        given,
    )


@source_app.command("list")
def list_sources(
    context: typer.Context,
    old_versions: Annotated[bool, typer.Option("--all", help="Older versions too.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """List the sources."""
    from findout.cli import present
    from findout.library import text
    from findout.library.operations import Library

    given = invocation(context, folder, as_json)
    result = Library(given.store()).sources(old_versions=old_versions)
    present.result(result, text.list_lines(result), given)


@source_app.command()
def remove(
    context: typer.Context, source_id: SourceId, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Delete a source with its older versions. Quotes from it can no longer be checked."""
    from findout.cli import present
    from findout.library.operations import Library

    given = invocation(context, folder, as_json)
    result = Library(given.store()).remove(source_id)
    present.result(result, [f"Removed {', '.join(result.removed)}."], given)


@source_app.command()
def attest(
    context: typer.Context,
    source_id: SourceId,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who compared the two.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Vouch that a supplied source is a true copy of its origin, so that it counts as verified."""
    import sys

    from findout.cli import present
    from findout.library import attestations

    given = invocation(context, folder, as_json)
    done = attestations.attest(given.store(), source_id, by, at_terminal=sys.stdin.isatty())
    present.result(
        done, [f"{done.by} attests that {done.source} is a copy of {done.origin}."], given
    )


def graph(
    context: typer.Context,
    node: Annotated[
        str | None,
        typer.Argument(
            metavar="[NODE]", help="A source's id, URL, DOI or path; a passage's id; a phrase."
        ),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it all, as .json, .graphml or .dot.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """List a node's neighbours in the graph of sources, or export the graph."""
    from findout.cli import present
    from findout.library import graph_files, text
    from findout.library.operations import Library
    from findout.store.errors import FindoutError

    given = invocation(context, folder, as_json)
    library = Library(given.store())
    if node is not None and export:
        raise FindoutError("usage", "--export writes the whole graph.", "Leave the node out.")
    if node is not None:
        near = library.neighbours(node)
        present.result(near, text.neighbour_lines(near), given)
    whole = library.whole_graph()
    if export:
        written = graph_files.export(whole, export)
        present.result(
            written,
            [f"Wrote {written.nodes:,} nodes and {written.edges:,} edges to {export}."],
            given,
        )
    present.result(whole, text.graph_lines(whole), given)


def synthesize(
    context: typer.Context,
    topic: Annotated[list[str], typer.Argument(metavar="TOPIC")],
    backend: Backend = None,
    budget: Budget = None,
    seed: Annotated[
        bool, typer.Option("--seed", help="Make threads of the best hypotheses.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Sum up what the library says on a topic, with a located quote behind every statement."""
    from findout.cli import present, terminal
    from findout.research.synthesis import run

    given = invocation(context, folder, as_json)
    with terminal.Terminal() as attendant:
        result = run.synthesize(
            given.store(), " ".join(topic), attendant, backend=backend, budget=budget, seed=seed
        )
    present.synthesis(result, given)


def scan(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Default: what is staged in git."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="The whole repository.")] = False,
    diff: Annotated[
        str | None, typer.Option(metavar="REF", help="What has changed since REF.")
    ] = None,
    file: Annotated[list[Path] | None, typer.Option(hidden=True)] = None,
    install_hook: Annotated[
        bool, typer.Option("--install-hook", help="Scan before every commit.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Look for prompt injection in Markdown, text and HTML files."""
    from findout.cli import present
    from findout.library.scan import files, hook

    given = invocation(context, folder, as_json)
    store, here = given.store(), (given.folder or Path()).resolve()
    if install_hook:
        installed = hook.install(here)
        present.result(installed, [f"Installed {installed.path}."], given)
    named = [store.locate(path) for path in (*(paths or ()), *(file or ()))]
    result = files.scan(here, paths=named, everything=everything, since=diff)
    present.result(result, files.lines_of(result), given, ok=result.ok)
