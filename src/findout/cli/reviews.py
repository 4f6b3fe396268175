"""`findout review`, of a phase or of a decision."""

from typing import Annotated

import typer

from findout.cli.decide import desk_of, show
from findout.cli.options import AsJson, Backend, Budget, Folder, default_command, invocation
from findout.cli.project.running import Phase, run_step


class _Reviews(default_command("phase", "--help")):  # type: ignore[misc]
    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:
        # So that the help lists a decision's reviews too.
        rest: list[str] = super().parse_args(ctx, [] if args in (["--help"], ["-h"]) else args)
        return rest


review = typer.Typer(
    cls=_Reviews,
    help="Review a phase's changes (review N), or a decision (review log, review ask).",
)


def register(app: typer.Typer) -> None:
    app.add_typer(review, name="review")


@review.command()
def log(
    context: typer.Context,
    reviewer: Annotated[str, typer.Argument(metavar="REVIEWER")],
    remarks: Annotated[list[str] | None, typer.Argument(metavar="[REMARK]...")] = None,
    attest: Annotated[list[str] | None, typer.Option(metavar="ID", help="It holds.")] = None,
    dispute: Annotated[list[str] | None, typer.Option(metavar="ID", help="It does not.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="ID", help="Not looked at.")] = None,
    notes: str = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Log a review. A disputed finding blocks scoring until it is answered."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    said = {"SKIPPED": skip, "ATTESTED": attest, "DISPUTED": dispute}
    attestations = {
        name.strip(): value
        for value, lists in said.items()
        for names in lists or ()
        for name in names.split(",")
    }
    show(operations.log_review(desk_of(given), reviewer, remarks or [], attestations, notes), given)


@review.command()
def ask(
    context: typer.Context, backend: Backend = None, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Have a model review the findings, candidates and criteria. It is logged as a model's."""
    from findout.cli import terminal
    from findout.decision.model_review import ask_review

    given = invocation(context, folder, as_json)
    with terminal.Terminal() as watcher:
        done = ask_review(desk_of(given), backend, watcher)
    show(done, given)


@review.command("phase")
def review_phase(
    context: typer.Context,
    phase: Phase,
    since: Annotated[
        str | None,
        typer.Option(metavar="COMMIT", help="Where the diff starts. Default: before the phase."),
    ] = None,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Have a model review a phase's diff, against its plans and for quality: review N.

    It advises, or calls for `iterate`. For a decision, see `review log` and `review ask`.
    """
    given, arguments = invocation(context, folder, as_json), {"phase": phase}
    run_step(given, "review", arguments | {"since": since}, backend=backend, budget=budget)
