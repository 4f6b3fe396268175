"""The trees on which a check is tried, to see whether it shows the work."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from findout.project.checks import hollow
from findout.project.checks.fence import Edit
from findout.store import git
from findout.store.repository import ABSENT, Changed

_OUTLINED = re.compile(r"\.(?:[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php)")


@dataclass(frozen=True)
class Solid:
    """An edit less its hollow tests. `skipped`: a run skipped more tests than it did before."""

    edit: Edit
    skipped: bool

    @cached_property
    def before(self) -> str:
        """The old code under the new tests, so that a test that would always pass shows nothing.

        Where the plan's files are all tests, they are the work, and this is the old commit.
        """
        edit = self.edit
        if edit.is_of_tests or not edit.tests:
            return edit.base
        tests = (self.hollow.get(each.path, each) for each in edit.tests)
        return edit.repository.with_changes(edit.base, tests)

    @cached_property
    def after(self) -> str:
        """A check that fails here too failed on `before` for want of a hollow test."""
        return self.edit.repository.with_changes(self.edit.commit, self.hollow.values())

    @cached_property
    def hollow(self) -> dict[str, Changed]:
        """Each file that holds hollow tests, as it is without them."""
        found = {}
        for change in filter(self.edit.holds_cases, self.edit.tests):
            old, new = self.edit.old(change), self.edit.new(change)
            if (kept := self._kept(change.path, old, new)) == new:
                continue
            top = self.edit.repository.top
            blob = git.run(top, "hash-object", "-w", "--stdin", given=kept).decode().strip()
            found[change.path] = replace(change, mode=change.mode if kept else ABSENT, blob=blob)
        return found

    def _kept(self, path: str, old: bytes, new: bytes) -> bytes:
        suffix = PurePosixPath(path).suffix
        if suffix == ".py":
            helpers = hollow.asserting_in([new, *self._beside(new)])
            return hollow.solid_python(old, new, helpers, skipped=self.skipped)
        is_hollow = _OUTLINED.fullmatch(suffix) and hollow.is_hollow_elsewhere(path, old, new)
        return old if is_hollow else new

    def _beside(self, content: bytes) -> list[bytes]:
        """The test modules in which this one may find its helpers."""
        edit = self.edit
        return [
            edit.repository.content(edit.commit, name)
            for name in self._modules
            if (stem := PurePosixPath(name).stem) in ("conftest", "__init__")
            or stem.encode("utf-8", "replace") in content
        ]

    @cached_property
    def _modules(self) -> list[str]:
        names = self.edit.repository.files(self.edit.commit)
        return [name for name in names if name.endswith(".py") and self.edit.judges(name)]
