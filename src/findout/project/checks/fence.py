"""What an agent's edit may not do, decided from git's record of it before anything runs."""

import posixpath
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from findout.lab.commands import is_script
from findout.project.checks.model import Check, Checks
from findout.project.checks.outcome import Cause
from findout.project.checks.runner_config import runner_settings
from findout.project.checks.shell import words_of
from findout.project.checks.weakening import steers_the_runner, weakened
from findout.research.change.interference import interferences
from findout.research.change.paths import is_material, within
from findout.store.repository import ABSENT, Changed, Repository

_NOT_THE_AGENTS = {".planning", ".research", ".venv"}
_LINK, _SUBMODULE = "120000", "160000"
_TEST = re.compile(
    r"(?:^|/)(?:(?:tests?|__tests__|__snapshots__|testdata)/|(?:tests?|test_[^/]*|conftest)\.\w+$"
    r"|[^/]*(?:[._](?:test|spec)|Tests?)\.\w+$)"
)
_CASES = re.compile(r"tests?\.py|test_.*\.py|.*_test\.py")
# Among the files that a command names, those that judge the program and are not part of it.
_JUDGES = re.compile(
    r"(?i)(?<![a-z])(?:check|verif|test|bench|eval|lint|smoke|validat|measur|scor|expect|golden"
    r"|perf|timing|makefile|justfile)"
)
_RECIPES = {"make": "Makefile", "just": "justfile"}
_RUNNERS = {"pytest", "_pytest", "unittest", "doctest", "sitecustomize", "usercustomize"}
_STEERED = {*_RUNNERS, "time", "timeit", "builtins"}


@dataclass(frozen=True)
class Edit:
    """`folder` is the workspace's, from the repository's top. A plan's paths are from there."""

    repository: Repository
    folder: str
    checks: Checks
    base: str
    commit: str

    @cached_property
    def changes(self) -> list[Changed]:
        return self.repository.changes(self.base, self.commit)

    def refusal(self) -> tuple[Cause, str] | None:
        if not self.changes:
            return "no_change", "The agent changed no file that git tracks."
        for change in self.changes:
            if how := self._outside(change):
                return "fence", f"The edit {how}."
            if not self._listed(change.path, self.checks.may_change) and (
                how := self._undermines(change)
            ):
                return "fence", f"The edit {how}. If that is meant, name it under may_change."
        planned = self.checks.files_modified
        if planned and not any(self._listed(change.path, planned) for change in self.changes):
            return "unrelated", f"The edit touches none of the plan's files ({', '.join(planned)})."
        return None

    @cached_property
    def tests(self) -> list[Changed]:
        return [change for change in self.changes if self.judges(change.path)]

    @property
    def is_of_tests(self) -> bool:
        planned = [self._from_top(name) for name in self.checks.files_modified]
        return bool(planned) and all(self.judges(n) or self.judges(f"{n}/") for n in planned)

    def holds_cases(self, change: Changed) -> bool:
        """Not a helper, nor a script whose output the shell goes on to judge."""
        path = PurePosixPath(change.path)
        if change.mode in (ABSENT, _LINK, _SUBMODULE):
            return False
        if path.suffix != ".py":
            return True
        running = [c for c in self.checks.all if change.path in self._named(c)]
        if b"def test" in self.new(change):
            return True
        if any(check.contract or re.search(r"[|>`]|\$\(", check.run) for check in running):
            return False
        return bool(running or _CASES.fullmatch(path.name))

    def _outside(self, change: Changed) -> str | None:
        path = change.path
        if folders := _NOT_THE_AGENTS & {*path.lower().split("/")}:
            return f"touches {path}, and {min(folders)}/ is not an agent's to change"
        if change.mode == _SUBMODULE and change.old_mode != _SUBMODULE:
            return f"makes {path} a git repository of its own, whose files would not be merged"
        if change.mode == _LINK:
            target = posixpath.join(posixpath.dirname(path), self.new(change).decode("latin-1"))
            if posixpath.normpath(target).split("/")[0] in ("", ".."):
                return f"makes {path} a link to something outside the repository"
        return None

    def _undermines(self, change: Changed) -> str | None:
        path, old, new = change.path, self.old(change), self.new(change)
        is_new = change.old_mode == ABSENT
        if path in self._measuring:
            return f"{'adds' if is_new else 'changes'} {path}, which a measure runs or reads"
        if self.judges(path) and not is_new and PurePosixPath(path).stem != "README":
            if change.mode == ABSENT:
                return f"deletes {path}, on which the checks rest"
            if how := weakened(path, old, new):
                return f"weakens {path}: it {how}"
        if any(map(_TEST.search, self._old_files)):
            is_conftest = is_new and PurePosixPath(path).name == "conftest.py"
            changed = runner_settings(path, old) != runner_settings(path, new)
            if changed or (is_conftest and steers_the_runner(new)):
                return f"changes which tests run, or how, in {path}"
        if is_new and self._shadows(PurePosixPath(path)):
            return f"adds {path}, which the checks would import in place of the real module"
        if path.endswith(".py") and (does := _rebinds(path, new) - _rebinds(path, old)):
            return f"adds code to {path} that {min(does)}"
        return None

    def _shadows(self, path: PurePosixPath) -> bool:
        module = path.parent if path.stem == "__init__" else path
        if path.suffix != ".py":
            return False
        beside_a_measure = {PurePosixPath(each).parent for each in self._measuring}
        if module.parent in beside_a_measure and module.stem in sys.stdlib_module_names:
            return True
        on_the_path = (self._from_top("."), self._from_top("src"))
        return module.stem in _RUNNERS and str(module.parent) in on_the_path

    def judges(self, path: str) -> bool:
        return bool(_TEST.search(path)) or path in self._judging

    @cached_property
    def _judging(self) -> set[str]:
        """Names can mislead: a plan's only source file is the program, whatever it is called."""
        planned = map(self._from_top, self.checks.files_modified)
        sources = [name for name in planned if not _TEST.search(name)]
        return {
            path
            for check in self.checks.all
            for path in self._named(check)
            if _JUDGES.search(PurePosixPath(path).name)
            and (check.standing or sources != [path])
            and not self._listed(path, self.checks.may_change)
        }

    @cached_property
    def _measuring(self) -> set[str]:
        found: set[str] = set()
        for check in self.checks.all:
            if check.contract is None:
                continue
            named = self._named(check)
            script = next((p for p in named if is_script(Path(p)) or "." not in p), None)
            if check.implied:  # nobody said that these files are apart from the program
                named = [path for path in named if path in self._old_files]
                if script not in named or not _JUDGES.search(script or ""):
                    continue
            # Timed from outside, a script may be the program itself, which the work is to change.
            if script and check.contract.built_in and not _JUDGES.search(script):
                named.remove(script)
            elif script in self._old_files:
                found.update(self._used_by(script))
            folders = [self._from_top(word) for word in words_of(check.run)[1:]]
            found.update(named, filter(is_material, self._below(folders)))
        return found

    def _used_by(self, script: str) -> Iterator[str]:
        """The data that a measure's script names, and the rest of a folder of benchmarks."""
        home, text = posixpath.dirname(script), self.repository.content(self.base, script)
        names = {*re.findall(r"[\w./-]+\.\w+", text.decode("utf-8", "replace"))}
        for path in self._old_files:
            is_named = path in names or posixpath.basename(path) in names
            if is_named and is_material(path):
                yield path
        if _JUDGES.search(posixpath.basename(home)) and not _TEST.search(script):
            yield from self._below([home])

    def _below(self, folders: Iterable[str]) -> list[str]:
        starts = tuple(f"{folder}/" for folder in folders if folder != self.folder)
        return [path for path in self._old_files if path.startswith(starts)]

    def _named(self, check: Check) -> list[str]:
        words = words_of(check.run)
        names = []
        for previous, word in zip(["", *words], words, strict=False):
            module = word.replace(".", "/")
            names += [f"{module}.py", f"{module}/__main__.py"] if previous == "-m" else []
            names += [_RECIPES.get(word, word).rpartition("=")[2].partition("::")[0]]
        known = self._old_files | {change.path for change in self.changes}
        return [path for path in map(self._from_top, names) if path in known]

    @cached_property
    def _old_files(self) -> set[str]:
        return set(self.repository.files(self.base))

    def _listed(self, path: str, names: Iterable[str]) -> bool:
        roots = [self._from_top(name) for name in names]
        return within(path, roots) or any(fnmatchcase(path, root) for root in roots)

    def _from_top(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def old(self, change: Changed) -> bytes:
        is_file = change.old_mode not in (ABSENT, _SUBMODULE)
        return self.repository.content(self.base, change.path) if is_file else b""

    def new(self, change: Changed) -> bytes:
        is_file = change.mode not in (ABSENT, _SUBMODULE)
        return self.repository.content(self.commit, change.path) if is_file else b""


def _rebinds(path: str, content: bytes) -> Counter[str]:
    """A program may well exit, so only tampering with the runner or the clock counts here."""
    found = interferences(path, content, lambda name: name.partition(".")[0] not in _STEERED)
    return Counter(each.partition(",")[0] for each in found if each.startswith("rebinds"))
