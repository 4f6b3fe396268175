"""Handing a thread's experiments to the lab, behind the gate."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from findout.agents.budget import Meter
from findout.lab.contract import USUAL_ALPHA
from findout.lab.experiment import Experiment, Tally
from findout.lab.place import choose_place
from findout.lab.rig import Hooks, Rig, data_digest, data_record
from findout.lab.session import Session
from findout.lab.table.spec import TableSpec
from findout.lab.trials import Commands
from findout.lab.verdict import LABELS, Verdict
from findout.memory.dead_ends import read_dead_ends
from findout.research import gates
from findout.research.answers import RESERVED_NAMES
from findout.research.attendant import Attendant
from findout.research.brief import Brief, Settings
from findout.research.history import History
from findout.research.interpreter import as_first_shown
from findout.research.proposals import Frame, Procedure
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.text import one_line
from findout.store.workspace import Store

_LARGEST_COPY = 400_000


class Rejected(Exception):
    """A person would not let the code run."""


def make_rig(store: Store, brief: Brief, settings: Settings, folder: Path | None = None) -> Rig:
    """`folder` holds a model's experiment. Without it, this is the plan's rig."""
    config = store.config()
    if folder is None:
        plan_file = store.root / (brief.plan_file or "")
        folder, left_out = plan_file.parent, frozenset[Path]()
        project = folder
    else:
        left_out, project = frozenset(folder / name for name in RESERVED_NAMES), store.root
    if not folder.is_dir():
        raise FindoutError("not_found", f"The folder {folder} is gone.", "Put it back.")
    place = choose_place(config, settings.sandbox, brief.grants)
    return Rig(
        folder=folder,
        python=place.python(config.research_python, store.root, project),
        sandbox=place.sandbox,
        container=place.container,
        scheduler=place.scheduler,
        memory_mb=config.research_sandbox_memory,
        data=brief.data_in(store),
        grants=brief.grants.relative_to(store.root),
        hooks=brief.plan.hooks if brief.plan else Hooks(),
        left_out=left_out,
        protected=(store.planning, store.root / ".research"),
    )


def describe(store: Store, frame: Frame, procedure: Procedure, statements: list[str]) -> list[str]:
    """What an experiment is for, with any earlier refutation: the time to see it is beforehand."""
    contract = frame.contract
    terms = contract.model_dump(
        mode="json", exclude_defaults=True, exclude={"metric", "comparator", "target", "effect"}
    )
    extra = "".join(f", {key} = {value}" for key, value in terms.items())
    lines = [f"Hypothesis: {one_line(statement)}" for statement in statements]
    lines.append(f"Contract: {one_line(contract.in_words(procedure.design) + extra)}")
    if contract.passes_no_change(procedure.design):
        lines.append(f"Note: {LABELS['no_change_passes']}")
    return lines + earlier_refutations(store, statements)


def earlier_refutations(store: Store, statements: list[str]) -> list[str]:
    return [
        one_line(f"Already a dead end: {dead_end.approach} ({'; '.join(dead_end.evidence)})")
        for dead_end in read_dead_ends(store)
        if any(map(dead_end.is_about, statements))
    ]


class Experiments:
    """A plan's experiments share one approval and one setup. A model's each have their own."""

    def __init__(self, history: History, attendant: Attendant, meter: Meter) -> None:
        self._history, self._attendant, self._meter = history, attendant, meter
        self._stack = ExitStack()
        self._open: tuple[Session, str] | None = None
        self._data_checked = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _close(self) -> None:
        self._stack.close()
        if self._open and (failure := self._open[0].teardown_failure):
            self._history.journal.note("teardown_failed", failure.to_json())
            self._attendant.note(f"The teardown command failed: {failure.why}.")
        self._open = None

    def judge(self, number: int, frame: Frame, procedure: Procedure) -> Verdict:
        self._meter.require_time()
        if procedure.commands:
            verdict = self._run(number, frame, procedure, procedure.commands)
        else:
            assert procedure.table
            verdict = self._read_table(frame, procedure.table)
        return verdict.labelled(*self._labels(frame, verdict))

    def judge_replica(self, number: int, frame: Frame, procedure: Procedure) -> Verdict:
        """Its trials are journalled under -`number`, apart from those that the verdict rests on."""
        assert procedure.commands
        self._meter.require_time()
        return self._run(-number, frame, procedure, procedure.commands)

    def _read_table(self, frame: Frame, spec: TableSpec) -> Verdict:
        from findout.lab.table.analysis import judge_table  # scipy is slow to import

        assert self._history.data
        self._require_same_data()
        from findout.lab.table.sample import read_sample

        sample = read_sample(self._history.data, spec)
        return judge_table(sample, spec, frame.contract, frame.experiments)

    def _run(self, number: int, frame: Frame, procedure: Procedure, commands: Commands) -> Verdict:
        history = self._history
        if not history.brief.plan:
            self._close()
        self._open = self._open or self._approved_session(number, frame, procedure, commands)
        session, version = self._open
        self._require_same_data()
        if history.brief.plan:
            self._keep_copies(number, session.rig, commands)
        experiment = Experiment(
            number, commands, frame.contract, frame.experiments, history.brief.seed, version
        )
        return experiment.run(session, history.journal, self._after_trial)

    def _after_trial(self, tally: Tally) -> None:
        self._attendant.trial(tally)
        if not tally.settled:
            self._meter.require_time()

    def _approved_session(
        self, number: int, frame: Frame, procedure: Procedure, commands: Commands
    ) -> tuple[Session, str]:
        history, store, plan = self._history, self._history.store, self._history.brief.plan
        if plan:
            rig, programs = make_rig(store, history.brief, history.settings), plan.programs
            statements = [planned.statement for planned in plan.hypothesis]
            code = rig.code(programs)
            in_full = gates.worth_showing(rig, programs, code)
        else:
            rig = make_rig(store, history.brief, history.settings, self._written(number, procedure))
            programs = list(commands.arms.values())
            statements = [history.iterations[abs(number) - 1].hypothesis.statement]
            code = rig.code(programs, everything=True)
            in_full = list(code)
        rig = as_first_shown(rig, history)
        about = describe(store, frame, procedure, statements)
        about += self._second_script_note(number)
        gate = gates.execute_gate(store, rig, programs, code, in_full=in_full, about=about)
        if not gates.passes(gate, history, self._attendant):
            raise Rejected
        work = store.cache / "work" / history.id
        return self._stack.enter_context(
            Session(rig, frame.contract, code, programs, work)
        ), gate.id

    def _second_script_note(self, number: int) -> list[str]:
        if number < 0:
            return ["This is the analysis written a second time. The two must agree."]
        repairs = self._history.iterations[number - 1].repairs
        return [f"This is repair {repairs} of a script that gave no number."] if repairs else []

    def _written(self, number: int, procedure: Procedure) -> Path:
        """A file that is there is left as it is: a person may edit it before approving."""
        history = self._history
        if number < 0:
            folder = history.replica_folder(-number)
        else:
            folder = history.scripts_folder(number, history.iterations[number - 1].repairs)
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in procedure.files.items():
            if not (folder / name).exists():
                write_atomic(folder / name, text)
        return folder

    def _keep_copies(self, number: int, rig: Rig, commands: Commands) -> None:
        """A plan's scripts will change, and the record should show what ran."""
        for path in rig.named(commands.arms.values()):
            name = path.relative_to(rig.folder) if path.is_relative_to(rig.folder) else path.name
            if path.stat().st_size <= _LARGEST_COPY and str(name) not in RESERVED_NAMES:
                write_atomic(self._history.experiment_folder(number) / name, path.read_bytes())

    def _require_same_data(self) -> None:
        data = self._history.data
        if data is None or self._data_checked:
            return
        digest = data_digest(data)
        first = self._history.journal.step("data", None, lambda: data_record(data, digest))
        if first["sha256"] != digest:
            raise FindoutError(
                "data_changed",
                f"The data, {data}, has changed since this thread first measured on it.",
                "Start a new thread, or put the data back as it was.",
            )
        self._data_checked = True

    def _labels(self, frame: Frame, verdict: Verdict) -> list[str]:
        history = self._history
        saw_a_result = any(
            earlier.estimate is not None or "replication" in earlier.details
            for _, earlier in history.judged
        )
        # Fresh seeds make a fresh test. The same rows or cases do not.
        reuses_data = history.data and (
            verdict.over != "seeds"
            or frame.contract.deterministic
            or "seed_ignored" in verdict.labels
        )
        applies = {
            "exploratory": not history.brief.plan and saw_a_result and reuses_data,
            "no_holdout": verdict.over == "cases" and frame.mode != "test",
            "no_change_passes": frame.contract.passes_no_change(history.design or "measure"),
            "loose_alpha": frame.contract.alpha > USUAL_ALPHA,
        }
        return [label for label, holds in applies.items() if holds and verdict.estimate is not None]
