"""Shell lines, run in the lab's sandbox on clean exports of commits."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from findout.lab.contract import Contract
from findout.lab.executor import Assignment
from findout.lab.grants import Grants
from findout.lab.local import LocalExecutor
from findout.lab.place import choose_place
from findout.lab.rig import Hooks, Rig
from findout.lab.runner import Finished
from findout.lab.session import Session
from findout.project.checks.installed import import_roots
from findout.project.checks.shell import programs_of
from findout.research.change.arms import Arms
from findout.research.change.search import Search
from findout.research.proposals import Frame
from findout.store import digests
from findout.store.config import SandboxChoice
from findout.store.errors import FindoutError
from findout.store.repository import Repository
from findout.store.scratch import scratch_folder
from findout.store.workspace import Store

# Never committed, and commands expect them in their place.
_INSTALLED = (".venv", "node_modules")
_UNMEASURED = Contract(metric="wall_seconds", comparator=">", target=0)

RunLine = Callable[[str, float], Finished]


@dataclass(frozen=True)
class Exports:
    """`rig` is as if commands ran in the person's own folder, which they never do."""

    repository: Repository
    rig: Rig
    setup: str | None

    @classmethod
    def of(cls, store: Store, repository: Repository, sandbox: SandboxChoice | None) -> "Exports":
        config = store.config()
        settings = config.verification
        try:
            grants = Grants.model_validate(settings.grants.to_json()).relative_to(store.root)
        except ValueError:
            raise FindoutError(
                "bad_config",
                "verification.grants.env takes the names of variables, without values.",
                "Correct it in .planning/config.json, and export the variables.",
            ) from None
        # A cluster is for a thread's trials. The gate says where checks run.
        place = choose_place(config.model_copy(update={"research_executor": None}), sandbox)
        top = repository.top if not (store.root / ".venv").exists() else store.root
        rig = Rig(
            folder=store.root,
            python=place.python(config.research_python, store.root, top),
            sandbox=place.sandbox,
            container=place.container,
            memory_mb=config.research_sandbox_memory,
            grants=grants,
            protected=(store.planning, store.root / ".research"),
        )
        return cls(repository, rig, settings.setup)

    @property
    def folder(self) -> str:
        return self.rig.folder.relative_to(self.repository.top).as_posix()

    def search(self, contract: Contract, command: str) -> Search:
        """A measure, in the terms in which a change search judges one commit against another."""
        return Search(
            repository=str(self.repository.top),
            base="",
            folder=self.folder,
            edit=(),
            protected=(),
            hidden=(),
            self_scored=False,
            eval=command,
            check=None,
            holdout=None,
            screen=False,
            guide=None,
            frame=Frame(mode="test", contract=contract, experiments=1),
            patches=(),
        )

    @contextmanager
    def shell(self, tree: str, lines: Sequence[str]) -> Iterator[RunLine]:
        """Nothing is exported until a line is run. Each finds the export as `setup` left it."""
        with ExitStack() as stack:
            started: list[tuple[LocalExecutor, dict[str, str]]] = []

            def run(line: str, seconds: float) -> Finished:
                if not started:
                    arms, commands = stack.enter_context(self._arms(_UNMEASURED, lines))
                    assignment = Assignment(arms.alone(tree), _UNMEASURED, {}, ())
                    executor = LocalExecutor(assignment, arms.scratch / "a-run")
                    stack.callback(executor.close)
                    started.append((executor, commands))
                executor, commands = started[0]
                return executor.run_plainly(commands[line], seconds)

            yield run

    @contextmanager
    def session(
        self, contract: Contract, line: str, tree: str, baseline: str | None
    ) -> Iterator[tuple[Session, str]]:
        """A session for trials, and the command in it that runs `line`."""
        seeded = line.replace("{seed}", "${FINDOUT_SEED}")
        with self._arms(contract, [seeded]) as (arms, commands):
            if baseline:
                with arms.pair(tree, baseline, commands[seeded]) as pair:
                    yield pair, commands[seeded]
            else:
                with Session(arms.alone(tree), contract, {}, (), arms.scratch / "a-run") as alone:
                    yield alone, commands[seeded]

    @contextmanager
    def _arms(
        self, contract: Contract, lines: Sequence[str]
    ) -> Iterator[tuple[Arms, dict[str, str]]]:
        # Outside the checkout, since tools look upward for their config and for packages.
        with scratch_folder() as scratch:
            (tools := scratch / "tools").mkdir()
            every = [*lines, *filter(None, [self.setup])]
            prelude = self._prelude(tools)
            commands = {line: self._command(tools, prelude, line) for line in every}
            rig = replace(
                self.rig,
                grants=self.rig.grants | Grants(read=tuple(map(str, self._needed(tools, every)))),
                hooks=Hooks(setup=self.setup and commands[self.setup]),
            )
            search = self.search(contract, commands[lines[0]])
            yield Arms(search, self.repository, rig, scratch / "arms"), commands

    def _command(self, tools: Path, prelude: str, line: str) -> str:
        script = tools / f"check-{digests.of_value(line)[:12]}"
        every_line_counts = "set -e; " if "\n" in line else ""
        script.write_text(f"{prelude}{every_line_counts}{line}\n", "utf-8", "replace")
        shell = "bash" if self.rig.container is None and shutil.which("bash") else "sh"
        return shlex.join([shell, str(script)])

    def _prelude(self, tools: Path) -> str:
        """Makes `python` the project's, and has it import the project from the export."""
        python, prelude = self.rig.python, ""
        tools_first = f'export PATH={shlex.quote(str(tools))}:"$PATH"; '
        if self.rig.container:  # whose image need have no `python`
            (tools / "python").write_text(f'#!/bin/sh\nexec {python} "$@"\n', "utf-8")
            (tools / "python").chmod(0o755)
            return tools_first
        for name in ("python", "python3"):
            if (python.parent / name).resolve() != python.resolve():
                (tools / name).symlink_to(python)
                prelude = tools_first
        roots = import_roots(python, self.repository.top)
        places = (f'"$PWD"/{shlex.quote(os.path.relpath(root, self.rig.folder))}' for root in roots)
        return f"{prelude}export PYTHONPATH={':'.join(places)}; " if roots else prelude

    def _needed(self, tools: Path, lines: Sequence[str]) -> Iterator[Path]:
        yield tools
        if self.rig.container:
            return
        for folder in dict.fromkeys((self.rig.folder, self.repository.top)):
            yield from filter(Path.is_dir, (folder / name for name in _INSTALLED))
        names = (name for line in lines for name in programs_of(line) if "/" not in name)
        for program in map(Path, filter(None, map(shutil.which, names))):
            if program.is_absolute() and not program.is_relative_to(self.repository.top):
                yield program
