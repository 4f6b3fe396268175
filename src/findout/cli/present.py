"""Printing results, as text or as JSON, and choosing the exit status."""

import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import typer

from findout.cli.options import Invocation
from findout.store.errors import FindoutError
from findout.store.imprint import read_for_showing
from findout.store.text import aside, one_line, shorten, visible

if TYPE_CHECKING:
    from findout.research.dry_run import DryRun
    from findout.research.synthesis.run import Synthesis
    from findout.research.view import PausedSynthesis, Thread, ThreadList

DONE, FAILED, USAGE, PAUSED = 0, 1, 2, 3

_COLOURS = {"supported": "green", "refuted": "red", "failed": "red", "inconclusive": "yellow"}
_STATUS_AT_LINE_START = re.compile(rf"^(h\d+ )?({'|'.join(_COLOURS)})(?=:)")


class Shown(Protocol):
    def to_json(self) -> dict[str, Any]: ...


def error(problem: FindoutError, given: Invocation) -> int:
    if given.as_json:
        _json({"error": problem.to_json()})
    else:
        print(visible(f"Error: {problem}"), file=sys.stderr)
    return USAGE if problem.code == "usage" else FAILED


def show(record: Shown, lines: Iterable[str], given: Invocation) -> None:
    if given.as_json:
        _json(record.to_json())
    else:
        _lines(map(visible, lines))


def result(record: Shown, lines: Iterable[str], given: Invocation, *, ok: bool = True) -> NoReturn:
    show(record, lines, given)
    raise typer.Exit(DONE if ok else FAILED)


def exit_as(status: str) -> NoReturn:
    """With the exit status for a thread, survey or run that stands so."""
    raise typer.Exit({"paused": PAUSED, "failed": FAILED}.get(status, DONE))


def synthesis(done: "Synthesis", given: Invocation) -> NoReturn:
    from findout.research.text import pending_lines

    if given.as_json:
        _json(done.to_json())
    elif done.pending:
        _lines([*pending_lines(done.pending), "", f"Next: {done.next}"])
    else:
        assert done.document
        lines = [read_for_showing(Path(done.document)).partition("\n---\n\n")[2]]
        lines += [f"Dropped, because {each.reason}: {one_line(each.text)}" for each in done.dropped]
        lines += [
            f"Synthesis: {_short(done.document)}",
            *(f"Seeded: {name}" for name in done.seeded),
        ]
        _lines(map(visible, [*lines, *([f"Next: {done.next}"] if done.next else [])]))
    raise typer.Exit(PAUSED if done.pending else DONE)


def paused_synthesis(found: "PausedSynthesis", given: Invocation) -> None:
    from findout.research.text import pending_lines

    if given.as_json:
        _json(found.to_json())
    else:
        about = f"The synthesis of {one_line(found.topic)} is paused."
        _lines([about, "", *pending_lines(found.pending), "", f"Next: {found.next}"])


def outcome(result: "Thread", given: Invocation) -> NoReturn:
    """For a command that ran a thread."""
    thread(result, given)
    exit_as(result.status)


def thread(result: "Thread", given: Invocation) -> None:
    if given.as_json:
        _json(result.to_json())
        return
    from findout.research.pending import Gate
    from findout.research.text import pending_lines, thread_lines

    lines = thread_lines(result)
    if result.pending:
        lines += ["", *pending_lines(result.pending), ""]
    lines.append(f"Finding: {_short(result.finding)}" if result.finding else f"Thread: {result.id}")
    if result.error:
        lines.append(f"Next: {visible(result.error.next)}")
    elif isinstance(result.pending, Gate):
        lines.append(f"To approve (or add --reject): {result.next}")
    elif result.next:
        lines.append(f"Next: {result.next}")
    _lines(lines)


def thread_list(result: "ThreadList", given: Invocation) -> None:
    if given.as_json:
        _json(result.to_json())
        return
    rows = [
        *(
            (
                each.status,
                each.id,
                shorten(one_line(each.question), 70)
                + aside(each.error.message if each.error else None),
            )
            for each in result.threads
        ),
        *((each.status, each.id, shorten(one_line(each.topic), 70)) for each in result.syntheses),
        *(("unreadable", each.id, one_line(each.error.message)) for each in result.unreadable),
    ]
    width = max((len(name) for _, name, _ in rows), default=0)
    _lines(
        [f"{status:10}  {visible(name):{width}}  {about}" for status, name, about in rows]
        or ['No threads yet. Start one with `findout research "QUESTION"`, or try `findout demo`.']
    )


def report(result: "Thread", text: str, given: Invocation) -> None:
    if given.as_json:
        _json(result.to_json())
    else:
        print(visible(text), end="")


def dry_run(result: "DryRun", given: Invocation) -> NoReturn:
    if given.as_json:
        _json(result.to_json())
    else:
        _lines(map(visible, _dry_run_lines(result)))
    raise typer.Exit(PAUSED if result.pending else DONE if result.ok else FAILED)


def _dry_run_lines(result: "DryRun") -> Iterable[str]:
    from findout.lab.table.words import account_lines

    if result.pending:
        yield f"{result.pending.shown}\n\nNothing was run. {result.next}"
        return
    for table in result.tables:
        yield from (*account_lines(table), "")
    for run in result.runs:
        parsed = {result.contract.metric: run.value, **run.printed}
        if run.items is not None:
            parsed = {**run.printed, "items": f"{len(run.items)} cases"}
        said = ", ".join(f"{key} = {shorten(str(value), 60)}" for key, value in parsed.items())
        yield f"{run.command} ({run.wall_seconds:.2f} s): {'failed' if run.failure else said}"
        if run.passed_over:
            yield (
                f"   Not read, for the word before the metric: `{run.passed_over}`. If that later "
                "line is the result, name the metric with that word."
            )
    yield from (f"Problem: {problem}" for problem in result.problems)
    if result.seconds:
        yield f"The thread may take from {' to '.join(map(_duration, result.seconds))}."
    yield "This was a dry run: nothing was judged or recorded."


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _short(path: str) -> str:
    return os.path.relpath(path) if Path(path).is_relative_to(Path.cwd()) else path


def _json(value: object) -> None:
    print(json.dumps(value, indent=2))


def _lines(lines: Iterable[str]) -> None:
    def coloured(match: re.Match[str]) -> str:
        return typer.style(match[0], fg=_COLOURS[match[2]], bold=True)

    use_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in lines:
        print(_STATUS_AT_LINE_START.sub(coloured, line) if use_colour else line)
