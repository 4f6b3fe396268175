"""Commands for evaluating and verifying."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Backend, Budget, Folder, invocation
from findout.cli.project.running import NoGates, Phase, Sandbox, run_step
from findout.store.errors import FindoutError


def register(app: typer.Typer) -> None:
    app.command("eval")(evaluate)
    app.command("eval-report", hidden=True)(evaluate)
    for command in (verify_phase, verify_work, refine, integrate, verify_product):
        app.command()(command)


def evaluate(
    context: typer.Context,
    phase: Phase,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Measure a phase against its baseline and targets, into EVAL.md and BENCHMARKS.md."""
    given = invocation(context, folder, as_json)
    run_step(given, "eval", {"phase": phase}, no_gates=no_gates, sandbox=sandbox)


def verify_phase(
    context: typer.Context,
    phase: Phase,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Run a phase's checks on the main branch, and resolve its reflections to verdicts."""
    given = invocation(context, folder, as_json)
    run_step(given, "verify-phase", {"phase": phase}, no_gates=no_gates, sandbox=sandbox)


def verify_work(
    context: typer.Context,
    phase: Annotated[str | None, typer.Argument(metavar="[N]", help="List this phase's.")] = None,
    passed: Annotated[
        str | None, typer.Option("--pass", metavar="ID", help="You checked, and it holds.")
    ] = None,
    failed: Annotated[
        str | None, typer.Option("--fail", metavar="ID", help="You checked, and it does not.")
    ] = None,
    waived: Annotated[
        str | None, typer.Option("--waive", metavar="ID", help="Give it up, for the --note.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Phase N's claimed plans were really done.")
    ] = False,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who says so.")] = "",
    note: Annotated[str, typer.Option(metavar="TEXT", help="What you saw, or why.")] = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """List the deferred checks, or give your word on one that only a person can make."""
    from findout.cli import present
    from findout.project.verification.signing import listing

    given = invocation(context, folder, as_json)
    words = {"passed": passed, "failed": failed, "waived": waived}
    said = [{"check": check, "word": word} for word, check in words.items() if check is not None]
    if len(said) + accept > 1 or (not (said or accept) and (by or note)):
        cause = "Give one of --pass, --fail, --waive and --accept."
        raise FindoutError("usage", cause, "Correct it.")
    if accept:
        if phase is None:
            raise FindoutError("usage", "--accept needs a phase.", "Give its number.")
        run_step(given, "accept-claim", {"phase": phase, "by": by, "note": note})
    if said:
        run_step(given, "verify-work", said[0] | {"by": by, "note": note})
    found = listing(given.store(), phase)
    present.result(found, found.lines(), given)


def refine(
    context: typer.Context,
    phase: Phase,
    rounds: Annotated[
        int | None, typer.Option(min=1, max=20, help="At most. Default: 3, or the config's.")
    ] = None,
    backend: Backend = None,
    budget: Budget = None,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Critique and refine a finished phase. A round that makes anything worse is reverted."""
    run_step(
        invocation(context, folder, as_json),
        "refine",
        {"phase": phase, "rounds": rounds},
        backend=backend,
        budget=budget,
        no_gates=no_gates,
        sandbox=sandbox,
    )


def integrate(
    context: typer.Context,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Run every phase's checks, and the deferred ones, on the head of the main branch."""
    given = invocation(context, folder, as_json)
    run_step(given, "integrate", {}, no_gates=no_gates, sandbox=sandbox)


def verify_product(
    context: typer.Context,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the product is done: its phases, requirements, targets and deferred checks."""
    given = invocation(context, folder, as_json)
    run_step(given, "verify-product", {}, no_gates=no_gates, sandbox=sandbox)
