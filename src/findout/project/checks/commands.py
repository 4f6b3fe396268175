"""A command's run as a check, and what its output says of the tests that it ran."""

import re

from findout.lab.output import COLOURS, why_it_failed
from findout.lab.runner import Finished, Limits
from findout.project.checks.model import Check
from findout.project.checks.outcome import Result, Status
from findout.store import digests
from findout.store.records import Record
from findout.store.text import count, one_line, shorten

_KEPT_CHARACTERS = 3000
_MOST_LINES_COMPARED = 2000
_SCRIPT = re.compile(r"\S*findout-scratch-[\w-]+/tools/check-\w+: (?:line )?\d+: ")
_SCRATCH = re.compile(r"/\S*findout-scratch-[\w-]+/arms/\w+/?")
_NOT_STARTED = (126, 127)
# As Python says it of `-m NAME`, which unlike a failed import has no quotes.
_NO_SUCH_TOOL = re.compile(r"(?m)^\S*python[\d.]*: No module named (\w+)$")
# pytest, unittest, go, cargo, TAP and jest.
_FAILED_TEST = re.compile(
    r"(?m)^(?:(?:FAILED|ERROR) (\S+\.py\S*)|(?:FAIL|ERROR): (\w+ \([\w.]+\))|\s*--- FAIL: (\S+)"
    r"|test (\S+) \.\.\. FAILED|\s*not ok \d* ?(.+)|\s*\u25cf (.+))"
)
_PASSED = re.compile(r"(?m)\b(\d+) pass(?:ed|ing)\b|^(?:#|\u2139) pass (\d+)$")
_SKIPPED = re.compile(
    r"(?m)\b(\d+) (?:skipped|xfailed|pending|ignored|todo)\b|\bskipped=(\d+)"
    r"|^(?:#|\u2139) (?:skipped|todo) (\d+)$"
)
# As pytest, jest and go end a run, whether or not a test passed.
_NONE_PASSED = re.compile(
    r"(?m)^[= ]*\d+ (?:skipped|xfailed|xpassed|deselected)\b.* in [\d.]+s"
    r"|^ *Tests:? +\d+ (?:skip|todo)"
    r"|\A[sx]+ +\[100%\]\Z|\A(?:(?:ok|\?) .*\[no test[a-z ]*\]\s*)+\Z"
)
_RAN = re.compile(r"(?m)^Ran (\d+) tests? in .*\s+(?:OK|FAILED)(.*)")


class Ran(Record):
    """`lines` are digests of the lines of a failure's output, less their numbers."""

    status: Status
    why: str = ""
    output: str = ""
    exit_code: int | None = None
    seconds: float = 0
    tests_passed: int | None = None
    tests_skipped: int = 0
    failed_tests: tuple[str, ...] = ()
    lines: tuple[str, ...] | None = None

    def as_result(self, check: Check) -> Result:
        output = "" if self.status == "passed" else self.output
        return Result(check=check, status=self.status, why=self.why, output=output)


def read_finished(finished: Finished, limits: Limits) -> Ran:
    text = COLOURS.sub("", f"{finished.stdout}\n{finished.stderr}").strip()
    text = _SCRATCH.sub("", _SCRIPT.sub("", text))
    ran = Ran(
        status="passed",
        output=text[-_KEPT_CHARACTERS:],
        exit_code=finished.exit_code,
        seconds=finished.wall_seconds,
        tests_passed=_tests_passed(text),
        tests_skipped=sum(int("".join(found)) for found in _SKIPPED.findall(text)),
    )
    failure = why_it_failed(finished, limits)
    if failure is None:
        return ran
    last = shorten(one_line(text.rpartition("\n")[2]), 200)
    if finished.stopped:
        return ran.model_copy(update={"status": "cannot_run", "why": failure.why})
    if finished.exit_code in _NOT_STARTED or _NO_SUCH_TOOL.search(text):
        why = f"a program is missing or cannot be started: {last}"
        return ran.model_copy(update={"status": "cannot_run", "why": why})
    lines = {re.sub(r"[\d.]+|\s+|=+", "", line) for line in text.split("\n")}
    return ran.model_copy(
        update={
            "status": "failed",
            "why": f"exit status {finished.exit_code}" + (f": {last}" if last else ""),
            "failed_tests": tuple(sorted({"".join(each) for each in _FAILED_TEST.findall(text)})),
            "lines": tuple(sorted(digests.of_value(line)[:8] for line in lines))
            if len(lines) <= _MOST_LINES_COMPARED
            else None,
        }
    )


def lost_tests(before: Ran, after: Ran) -> str | None:
    """However they were skipped, hidden or cut short."""
    if before.tests_passed and (now := after.tests_passed or 0) < before.tests_passed:
        return f"{count(before.tests_passed, 'test')} passed before the work, and only {now} now"
    return None


def new_failure(before: Ran, after: Ran) -> str | None:
    """How a command that failed on both commits is worse on the second."""
    if before.failed_tests and after.failed_tests:
        new = [name for name in after.failed_tests if name not in before.failed_tests]
        return f"{new[0]} did not fail before" if new else lost_tests(before, after)
    if before.lines is None or after.lines is None:
        return "its output is too long to compare with that before the work"
    if before.exit_code != after.exit_code or not {*after.lines} <= {*before.lines}:
        return "it failed before the work too, but not in the same way"
    return None


def _tests_passed(text: str) -> int | None:
    counts = [int("".join(found)) for found in _PASSED.findall(text)]
    for ran, rest in _RAN.findall(text):
        counts.append(int(ran) - sum(map(int, re.findall(r"=(\d+)", rest))))
    return sum(counts) if counts or _NONE_PASSED.search(text) else None
