"""`findout finding`."""

from typing import Annotated, Any

import typer

from findout.cli.calls import source_from
from findout.cli.decide import desk_of
from findout.cli.options import AsJson, Folder, invocation
from findout.store.errors import FindoutError

app = typer.Typer(no_args_is_help=True, help="Record claims, graded by the evidence behind them.")

Id = Annotated[str, typer.Argument(metavar="ID", help="A finding's id; 1 means 0001.")]
Evidence = Annotated[
    str, typer.Option(metavar="GRADE", help="UNVERIFIED, LOW, REASONED or CONFIRMED.")
]
Status = Annotated[str, typer.Option(help="open, confirmed, refuted or superseded.")]
Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        metavar="URL|FILE|ID|TEXT",
        help="With a --quote, it is read and checked. Without, it is only asserted. Repeatable.",
    ),
]
Quotes = Annotated[
    list[str] | None,
    typer.Option("--quote", metavar="WORDS", help="One for each --source, in order; '' for none."),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option("--tier", help="PRIMARY, EXPERT, SECONDARY or VENDOR: one for each --source."),
]
Threads = Annotated[
    list[str] | None,
    typer.Option("--thread", metavar="ID[#N][=refuted]", help="A thread's verdict. Repeatable."),
]
Disconfirmation = Annotated[
    str | None, typer.Option(help="What you searched for against the claim, and found.")
]


def register(parent: typer.Typer) -> None:
    parent.add_typer(app, name="finding")


@app.command()
def create(
    context: typer.Context,
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    claim: Annotated[str, typer.Argument(metavar="CLAIM")],
    evidence: Evidence = "UNVERIFIED",
    sources: Sources = None,
    quotes: Quotes = None,
    tiers: Tiers = None,
    threads: Threads = None,
    disconfirmation: Disconfirmation = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Record a claim. A grade that its sources do not earn is refused."""
    from findout.cli import present
    from findout.evidence import text

    given = invocation(context, folder, as_json)
    with desk_of(given).changing_findings() as findings:
        made = findings.create(
            title,
            claim,
            evidence=evidence,
            sources=_cited(sources, quotes, tiers, threads),
            disconfirmation=disconfirmation or "",
        )
    present.result(made, text.recorded_lines(made, is_new=True), given)


@app.command()
def update(
    context: typer.Context,
    finding_id: Id,
    status: Status = "",
    evidence: Evidence = "",
    claim: str = "",
    sources: Sources = None,
    quotes: Quotes = None,
    tiers: Tiers = None,
    threads: Threads = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the sources that it has.")] = False,
    no_sources: Annotated[bool, typer.Option("--no-sources", help="Remove them all.")] = False,
    disconfirmation: Disconfirmation = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Change a finding. Any sources that are given replace all that it had, unless --add."""
    from findout.cli import present
    from findout.evidence import text

    given, cited = invocation(context, folder, as_json), _cited(sources, quotes, tiers, threads)
    with desk_of(given).changing_findings() as findings:
        changed = findings.update(
            finding_id,
            status=status,
            evidence=evidence,
            claim=claim,
            sources=cited if cited or no_sources else None,
            disconfirmation=disconfirmation,
            add=add,
        )
    present.result(changed, text.recorded_lines(changed, is_new=False), given)


@app.command("list")
def list_findings(
    context: typer.Context,
    status: Status = "",
    evidence: Evidence = "",
    query: Annotated[str, typer.Option(help="Words of the title or claim.")] = "",
    flagged: Annotated[
        bool, typer.Option("--flagged", help="Graded above what they earn.")
    ] = False,
    limit: int | None = None,
    offset: int = 0,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """List the findings."""
    from findout.cli import present
    from findout.evidence import selection, text

    given = invocation(context, folder, as_json)
    chosen = selection.select(
        desk_of(given).findings.rows(),
        status=status,
        evidence=evidence,
        query=query,
        flagged=flagged,
        limit=limit,
        offset=offset,
    )
    present.result(chosen, text.list_lines(chosen), given)


@app.command()
def get(
    context: typer.Context, finding_id: Id, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Show a finding, with each source's state and quote."""
    from findout.cli import present
    from findout.evidence import text

    given = invocation(context, folder, as_json)
    found = desk_of(given).findings.get(finding_id)
    present.result(found, text.finding_lines(found), given)


@app.command()
def disconfirm(
    context: typer.Context,
    finding_id: Id,
    queries: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]...")] = None,
    web: Annotated[bool, typer.Option("--web", help="Send the claim to web search too.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Search for evidence against a finding, record the search, and show what turned up."""
    from findout.cli import present
    from findout.evidence import text
    from findout.evidence.disconfirm import disconfirm

    given = invocation(context, folder, as_json)
    with desk_of(given).changing_findings() as findings:
        done = disconfirm(findings, finding_id, queries or [], web=web)
    present.result(done, text.disconfirmation_lines(done), given)


def _cited(
    sources: Sources, quotes: Quotes, tiers: Tiers, threads: Threads
) -> list[dict[str, Any]]:
    named, none = sources or [], [""] * len(sources or [])
    for option, values in (("--quote", quotes), ("--tier", tiers)):
        if values and len(values) != len(named):
            raise FindoutError(
                "usage",
                f"There are {len(values)} of {option} and {len(named)} of --source.",
                f"Give one {option} for each --source, in the same order; '' stands for none.",
            )
    verdicts = (each.partition("=") for each in threads or [])
    return [
        *map(source_from, named, quotes or none, tiers or none),
        *({"thread": name, "verdict": verdict or None} for name, _, verdict in verdicts),
    ]
