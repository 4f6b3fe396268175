"""The two gates: before code runs, and before shared memory is written."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

from findout.agents.pending import Paused
from findout.lab import place, sandbox
from findout.lab.rig import Rig
from findout.memory.dead_ends import DeadEnd
from findout.memory.knowhow import Lesson
from findout.research.attendant import Attendant
from findout.research.pending import Gate, GateKind, How, Pending
from findout.store import digests
from findout.store.journal import Journal
from findout.store.text import count, encoding_of, one_line, visible
from findout.store.workspace import Store

_MOST_BYTES_SHOWN = 400_000
_MOST_NAMES_SHOWN = 15
_LITTLE_CODE_BYTES = 6000


class Switches(Protocol):
    @property
    def execute_gate(self) -> bool: ...
    @property
    def memory_gate(self) -> bool: ...


class History(Protocol):
    """A thread's, or a project's run's."""

    @property
    def journal(self) -> Journal: ...
    @property
    def settings(self) -> Switches: ...
    @property
    def pending(self) -> Pending | None: ...


def worth_showing(rig: Rig, commands: Sequence[str], code: dict[Path, str]) -> list[Path]:
    """The files that the commands name, and the rest of the code too if there is little."""
    named = rig.named(commands)
    others = [path for path in code if path not in named]
    is_little = (
        sum(path.stat().st_size for path in others[: _MOST_NAMES_SHOWN + 1]) <= _LITTLE_CODE_BYTES
    )
    return named + (others if is_little and len(others) <= _MOST_NAMES_SHOWN else [])


def execute_gate(
    store: Store,
    rig: Rig,
    commands: Sequence[str],
    code: dict[Path, str],
    *,
    in_full: Sequence[Path],
    about: Sequence[str],
) -> Gate:
    """`about` says what the experiment is for. `in_full` are the files whose text is shown."""

    def name(path: Path) -> str:
        return str(path.relative_to(rig.folder)) if path.is_relative_to(rig.folder) else str(path)

    opening = ["findout is about to run this code.", *about, ""]
    for path in in_full:
        opening += [f"--- {name(path)}", *_numbered(path)]
    opening += ["---"] if in_full else []
    opening += [f"Command: {one_line(command)}" for command in commands]
    reach = []
    if others := [name(path) for path in code if path not in in_full]:
        more = ", ..." if len(others) > _MOST_NAMES_SHOWN else ""
        shown = ", ".join(others[:_MOST_NAMES_SHOWN])
        reach.append(f"Covered but not shown, {count(len(others), 'file')}: {shown}{more}")
    reach.append(f"Folder, all of which it can read: {rig.folder}")
    files = digests.of_value({name(path): digest for path, digest in code.items()})
    covers = {"commands": list(commands), "files": files}
    return gate_to_run(store, rig, covers, opening, reach=reach)


def gate_to_run(
    store: Store,
    rig: Rig,
    covers: dict[str, Any],
    opening: Iterable[str],
    *,
    reach: Iterable[str] = (),
    closing: Iterable[str] = (),
) -> Gate:
    """The caller covers and shows its own code. The rig is covered and shown here, so that no
    gate can leave out a hook, the data, the sandbox or a grant."""
    covers = covers | rig_covers(store, rig)
    lines = (
        *opening,
        *(f"Command ({hook}): {one_line(line)}" for hook, line in rig.hooks.commands().items()),
        *([f"Data: {covers['data']}"] if rig.data else []),
        *reach,
        *rig_lines(rig),
        *closing,
    )
    return gate_over("execute", covers, lines)


def gate_over(kind: GateKind, covers: dict[str, Any], lines: Iterable[str]) -> Gate:
    return Gate(gate_id(covers), kind, visible("\n".join(lines)), covers)


def rig_covers(store: Store, rig: Rig) -> dict[str, object]:
    grants = rig.grants.with_paths(lambda path: store.portable(Path(path)))
    return {
        "folder": store.portable(rig.folder),
        "hooks": rig.hooks.commands(),
        "data": rig.data and store.portable(rig.data),
        "python": store.portable(rig.python),
        "sandbox": rig.sandbox,
        "grants": grants.to_json(),
        **place.covered(rig),
    }


def rig_lines(rig: Rig) -> list[str]:
    return [
        *place.in_words(rig),
        f"Grants: {', '.join(rig.grants.in_words()) or 'none'}",
    ]


def memory_gate(lessons: Sequence[Lesson], dead_ends: Sequence[DeadEnd]) -> Gate:
    lines = [
        "findout is about to add to the memory that later threads read.",
        "",
        "The library: the thread's verdicts, as a source of findout's own.",
    ]
    for lesson in lessons:
        lines += ["", f"KNOWHOW.md: {one_line(lesson.name)}", f"  {one_line(lesson.applicability)}"]
    for dead_end in dead_ends:
        lines += ["", f"DEAD-ENDS.md: {one_line(dead_end.approach)}"]
        lines += [f"  {one_line(item)}" for item in dead_end.evidence]
    covers = {
        "lessons": [lesson.to_json() for lesson in lessons],
        "dead_ends": [dead_end.to_json() for dead_end in dead_ends],
    }
    return gate_over("kg_write", covers, lines)


def passes(gate: Gate, history: History, attendant: Attendant) -> bool:
    """Whether the gate is approved. With nobody to say, the run pauses."""
    if decided := history.journal.find("gate", gate.id):
        return bool(decided["approved"])
    settings = history.settings
    is_on = settings.execute_gate if gate.gate == "execute" else settings.memory_gate
    if not is_on:
        if gate.covers.get("sandbox") == "subprocess":
            attendant.note(f"Sandbox: {sandbox.IN_WORDS['subprocess']}.")
        if scheduler := gate.covers.get("scheduler"):
            attendant.note(f"Cluster: the code and its data go to the workers of {scheduler}.")
        record_decision(history, gate, approved=True, how="unattended", gate_off=True)
        return True
    record_pause(history, Paused(gate))  # first, so that Ctrl-C at the prompt leaves it paused
    approved = attendant.decide(gate)
    if approved is None:
        raise Paused(gate)
    record_decision(history, gate, approved=approved, how="terminal")
    return approved


def record_decision(
    history: History, gate: Gate, *, approved: bool, how: How, gate_off: bool = False
) -> None:
    decision = {"approved": approved, "how": how, "gate_off": gate_off, **asdict(gate)}
    history.journal.step("gate", gate.id, lambda: decision)


def record_pause(history: History, paused: Paused) -> None:
    if history.pending != paused.pending:
        history.journal.note("pause", asdict(paused.pending))


def gate_id(covers: object) -> str:
    return f"gate-{digests.of_value(covers)[:24]}"


def _numbered(path: Path) -> list[str]:
    if (size := path.stat().st_size) > _MOST_BYTES_SHOWN:
        return [f"(not shown: {size:,} bytes, too long or not text)"]
    return numbered(path.read_bytes())


def numbered(content: bytes) -> list[str]:
    """Numbered, so that a script's own text cannot pass for the gate's."""
    if (encoding := encoding_of(content)) is None:
        return [f"(not shown: {len(content):,} bytes, too long or not text)"]
    lines = content.decode(encoding).replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [f"{number:4}  {line}" for number, line in enumerate(lines, 1)]
