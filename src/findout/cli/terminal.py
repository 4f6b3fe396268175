"""The person at the terminal: progress on standard error, and the question at a gate."""

import math
import select
import sys
import threading
import time
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.text import Text

from findout.agents.budget import span_in_words
from findout.cli.progress import Counter
from findout.lab.experiment import Tally
from findout.lab.verdict import Verdict
from findout.research.attendant import Attendant
from findout.research.pending import Gate
from findout.research.steering.checkpoint import (
    ADJUST,
    PIVOT,
    REVISE,
    Checkpoint,
    Question,
    question_lines,
)
from findout.store.text import one_line

_BAR_WIDTH = 41
_SECONDS_BETWEEN_LINES = 2
_REPLIES = {"y": True, "yes": True, "r": False, "reject": False, "n": None, "no": None, "": None}


class Terminal(Attendant):
    def __init__(self, *, can_reject: bool = True) -> None:
        """Not `can_reject` where no run waits at the gate, so that there is nothing to abandon."""
        self._can_reject = can_reject
        self._console = Console(stderr=True)
        self._live: Live | None = None
        self._counter = Counter()
        self._next_line_at = self._next_countdown_at = 0.0
        self._printing = threading.Lock()
        self._scale: tuple[float, float] | None = None
        self.at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        self.audience = "person" if self.at_terminal else "away"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_progress()

    def decide(self, gate: Gate) -> bool | None:
        if not self.at_terminal:
            return None
        self._end_progress()
        had_typed = _forget_what_was_typed()
        print(f"\n{gate.shown}\n", file=sys.stderr)
        if had_typed:
            print("What was typed before this was shown is ignored. Answer now.", file=sys.stderr)
        reject = "abandon the run" if gate.gate == "execute" else "finish without it"
        others = f"[N]ot now, [r]eject and {reject}" if self._can_reject else "[N]o"
        while True:
            print(f"Approve? [y]es, {others}: ", end="", file=sys.stderr, flush=True)
            if (reply := sys.stdin.readline().strip().lower()) in _REPLIES:
                return _REPLIES[reply]

    def steer(self, checkpoint: Checkpoint) -> dict[str, dict[str, str]] | None:
        if not self.at_terminal:
            return None
        self._end_progress()
        title = f"Checkpoint: {checkpoint.point}\n" if checkpoint.iteration else ""
        print(f"\n{title}{checkpoint.context}", file=sys.stderr)
        try:
            return {question.id: _answer(question) for question in checkpoint.questions}
        except EOFError:
            return None

    def note(self, text: str) -> None:
        with self._printing:
            self._end_progress()
            print(one_line(text), file=sys.stderr)

    def waiting(self, reason: str, seconds_left: float) -> None:
        """One line that counts down at a terminal, and a line a minute elsewhere."""
        line = f"Waiting {span_in_words(math.ceil(seconds_left))}: {one_line(reason)}."
        with self._printing:
            if not seconds_left:
                self._next_countdown_at = 0.0
                self._end_progress()
            elif sys.stderr.isatty():
                self._show(f"{line} Ctrl-C loses nothing.")
            elif time.monotonic() >= self._next_countdown_at:
                self._next_countdown_at = time.monotonic() + 60
                print(line, file=sys.stderr, flush=True)

    def progress(self, doing: str, done: int, total: int) -> None:
        self._counter.show(doing, done, total)

    def trial(self, tally: Tally) -> None:
        if not sys.stderr.isatty() and time.monotonic() < self._next_line_at and not tally.settled:
            return
        self._next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES
        so_far = tally.verdict()
        failed = sum(1 for trial in tally.trials if trial.failure)
        line = f"   trial {len(tally.trials)} of at most {tally.most_trials}: {so_far.measured}"
        line += f" ({failed} failed)" if failed else ""
        if not sys.stderr.isatty():
            print(line, file=sys.stderr)
            return
        self._show(f"{line}\n   {self._bar(so_far, tally.contract.target)}")

    def verdict(self, verdict: Verdict) -> None:
        self.note(f"-> {verdict.verdict}" + (f" ({verdict.cause})" if verdict.cause else ""))

    def _show(self, text: str) -> None:
        if self._live is None:
            self._live = Live(console=self._console, auto_refresh=False, transient=True)
            self._live.start()
        self._live.update(Text(text), refresh=True)

    def _end_progress(self) -> None:
        self._counter.erase()
        if self._live:
            self._live.stop()
        self._live, self._scale, self._next_line_at = None, None, 0.0

    def _bar(self, so_far: Verdict, target: float) -> str:
        """The interval against the target, on a scale that never shrinks, so that it narrows."""
        if so_far.estimate is None:
            return ""
        points = (*(so_far.interval or ()), so_far.estimate, target, *(self._scale or ()))
        low, high = self._scale = min(points), max(points)

        def column(value: float) -> int:
            return round((value - low) / ((high - low) or 1) * (_BAR_WIDTH - 1))

        cells = ["."] * _BAR_WIDTH
        if so_far.interval:
            start, end = map(column, so_far.interval)
            cells[start : end + 1] = "=" * (end - start + 1)
        cells[column(so_far.estimate)], cells[column(target)] = "o", "|"
        return f"{''.join(cells)}  o estimate, = interval, | target"


def _forget_what_was_typed() -> bool:
    """So that a "y" typed earlier approves nothing. Says whether there was anything."""
    if sys.platform == "win32":
        import msvcrt

        had_typed = msvcrt.kbhit()
        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        had_typed = bool(select.select([sys.stdin], [], [], 0)[0])
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    return had_typed


def _answer(question: Question) -> dict[str, str]:
    print("", *question_lines(question), sep="\n", file=sys.stderr)
    labels = {str(number): option.label for number, option in enumerate(question.options, 1)}
    labels |= {label.casefold(): label for label in labels.values()} | {"": question.recommended}
    text_too = ", your text" if question.open else " and any text"
    asks = dict.fromkeys((REVISE, PIVOT), question.freeform.capitalize())
    asks[ADJUST] = "A new budget, such as 4h, if any"
    while True:
        reply = _line(f"A number{text_too}, Enter for 1, or [p]ause: ")
        if reply.casefold() in ("p", "pause"):
            raise EOFError
        if label := labels.get(reply.casefold()):
            return {"label": label, "text": _line(f"{asks[label]}: ") if label in asks else ""}
        number, _, text = reply.partition(" ")
        if number.isdigit() and number in labels and not question.open:
            return {"label": labels[number], "text": text}
        # A slip of the finger, or the "y" of a gate, is not a hypothesis.
        if question.open and not reply.isdigit() and reply.casefold() not in _REPLIES:
            return {"text": reply}


def _line(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()
