"""`findout candidate`."""

from typing import Annotated

import typer

from findout.cli.decide import desk_of, pairs, show
from findout.cli.options import AsJson, Folder, invocation
from findout.store.errors import FindoutError

app = typer.Typer(no_args_is_help=True, help="Add, test and score a decision's candidates.")

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="A candidate's slug, or its title.")]


def register(parent: typer.Typer) -> None:
    parent.add_typer(app, name="candidate")


@app.command()
def create(
    context: typer.Context,
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    slug: Annotated[str, typer.Option(help="Default: from the title.")] = "",
    description: str = "",
    claim: Annotated[str, typer.Option(help="What its first claim says.")] = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Add a candidate. It starts with one open claim."""
    from findout.decision import candidate_operations

    given = invocation(context, folder, as_json)
    show(candidate_operations.create(desk_of(given), title, slug, description, claim), given)


@app.command("list")
def list_candidates(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """List the candidates."""
    from findout.cli import present
    from findout.decision import candidate_operations, text

    given = invocation(context, folder, as_json)
    listed = candidate_operations.listed(desk_of(given))
    present.result(listed, text.candidate_lines(listed), given)


@app.command()
def update(
    context: typer.Context,
    slug: Slug,
    verdict: Annotated[str, typer.Option(help="provisional, recommended or eliminated.")] = "",
    description: str = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Set its verdict or description."""
    from findout.decision import candidate_operations

    given = invocation(context, folder, as_json)
    show(candidate_operations.update(desk_of(given), slug, verdict, description), given)


@app.command()
def add_claim(
    context: typer.Context,
    slug: Slug,
    claim: Annotated[str, typer.Argument(metavar="CLAIM")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Add a yes-or-no claim, to be resolved before scoring."""
    from findout.decision import candidate_operations

    given = invocation(context, folder, as_json)
    show(candidate_operations.add_claim(desk_of(given), slug, claim), given)


@app.command()
def resolve_claim(
    context: typer.Context,
    slug: Slug,
    index: Annotated[int, typer.Argument(metavar="N", help="Counts open claims only, from 1.")],
    result: Annotated[str, typer.Argument(metavar="Y|N")],
    finding: Annotated[str, typer.Option(metavar="ID", help="The finding that shows it.")] = "",
    thread: Annotated[str, typer.Option(metavar="ID", help="A thread whose verdict agrees.")] = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Say whether an open claim holds."""
    from findout.decision.candidate_operations import resolve_claim

    given = invocation(context, folder, as_json)
    show(resolve_claim(desk_of(given), slug, index, result, finding=finding, thread=thread), given)


@app.command()
def score(
    context: typer.Context,
    slug: Slug,
    scores: Annotated[list[str], typer.Argument(metavar="CRITERION=SCORE...", help="0 to 10.")],
    cite: Annotated[
        list[str] | None, typer.Option(metavar="CRITERION=IDS", help="The findings behind a score.")
    ] = None,
    notes: str = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Score it. This needs locked criteria, a review, no dispute and no open claim."""
    from findout.decision import candidate_operations

    given, cited = invocation(context, folder, as_json), dict[str, str]()
    values = {name: _number(value) for name, value in pairs(scores, "CRITERION=SCORE")}
    if len(values) < len(scores):
        raise FindoutError("usage", "A criterion is scored twice.", "Keep one of the two.")
    for name, ids in pairs(cite or [], "CRITERION=IDS"):
        cited[name] = f"{cited.get(name, '')} {ids}"
    show(candidate_operations.score(desk_of(given), slug, values, notes, cited), given)


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
