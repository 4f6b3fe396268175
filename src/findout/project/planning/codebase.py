"""What code can read off a repository: its files, dependencies, licence and tests."""

import json
import os
import re
import shlex
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from findout.library.readers.secrets import redact
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import count, one_line, read_text, shorten
from findout.store.workspace import OWN_NAMES

_NOT_WALKED = {"node_modules", "__pycache__", "venv", "target", "dist", "build"}
_MOST_FILES, _LARGEST_READ = 50_000, 400_000
_LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "Python": "py",
        "JavaScript": "js mjs cjs jsx",
        "TypeScript": "ts tsx",
        "Rust": "rs",
        "Go": "go",
        "C": "c h",
        "C++": "cc cpp hpp",
        "Java": "java",
        "Ruby": "rb",
        "R": "r",
        "Julia": "jl",
        "Shell": "sh",
    }.items()
    for suffix in suffixes.split()
}
_MANIFESTS = ("pyproject.toml", "requirements.txt", "package.json", "Cargo.toml", "go.mod")
_INFRASTRUCTURE = re.compile(
    r"(?:.*/)?(?:Dockerfile|(?:docker-)?compose\.ya?ml|Makefile|.*\.tf)"
    r"|\.github/workflows/.*|\.gitlab-ci\.yml"
)
_PYTHON_TEST = re.compile(r"(?:.*/)?(?:test[^/]*|[^/]*_test)\.py")


class Fact(Record):
    id: str
    aspect: str
    text: str


class Codebase:
    """As it is on disk, less what git ignores."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def files(self) -> list[str]:
        if git.top_level(self.root):
            listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            names = iter(git.names(self.root, *listing))
        else:
            names = self._walked()
        theirs = (name for name in names if name.partition("/")[0] not in OWN_NAMES)
        return sorted(set(islice(theirs, _MOST_FILES)))

    def text(self, name: str) -> str:
        """Empty for what is missing, binary or huge, and for a link, which may lead anywhere."""
        path = self.root / name
        with suppress(FindoutError, OSError):
            if path.is_file() and not path.is_symlink():
                return read_text(path, _LARGEST_READ)
        return ""

    @cached_property
    def languages(self) -> dict[str, int]:
        found = (_LANGUAGES.get(PurePosixPath(name).suffix[1:].lower()) for name in self.files)
        return dict(Counter(filter(None, found)).most_common())

    @cached_property
    def test_commands(self) -> list[str]:
        """A Makefile's comes last, since it often installs things, and a check has no network."""
        found = list(self._python_tests())
        script = _at(self._manifest("package.json"), "scripts", "test")
        if isinstance(script, str) and "no test specified" not in script:
            found.append("npm test")
        found += ["cargo test --offline"] * ("Cargo.toml" in self.files)
        found += ["go test ./..."] * ("go.mod" in self.files)
        has_target = re.search(r"(?m)^test *:(?!=)", self.text("Makefile"))
        return found or ["make test"] * bool(has_target)

    def facts(self) -> list[Fact]:
        return [
            Fact(id=f"f{number}", aspect=aspect, text=shorten(one_line(redact(text)), 900))
            for number, (aspect, text) in enumerate(self._facts(), 1)
        ]

    def _facts(self) -> Iterator[tuple[str, str]]:
        kinds = ", ".join(f"{number:,} in {name}" for name, number in self.languages.items())
        yield "scale", f"The repository has {count(len(self.files), 'file')}: {kinds or 'no code'}."
        manifests = [name for name in _MANIFESTS if name in self.files]
        for name in manifests:
            yield "dependencies", self._dependencies(name)
        if not manifests:
            yield "dependencies", f"Its top folder has none of {', '.join(_MANIFESTS)}."
        if python := _at(self._manifest("pyproject.toml"), "project", "requires-python"):
            yield "dependencies", f"pyproject.toml requires Python {python}."
        yield from (("licence", text) for text in self._licences())
        built = [name for name in self.files if _INFRASTRUCTURE.fullmatch(name)]
        about = ", ".join(built[:12]) or "none was found"
        yield "infrastructure", f"Files for building, containers or CI: {about}."
        tests = "; ".join(self.test_commands)
        yield "infrastructure", f"Its tests run with: {tests}" if tests else "No tests were found."

    def _dependencies(self, name: str) -> str:
        listed: Any
        if name == "requirements.txt":
            listed = re.findall(r"(?m)^[ \t]*(\w[^#\n]*)", self.text(name))
        elif name == "go.mod":
            listed = re.findall(r"(?m)^(?:require |\t)(\S+ v\S+)", self.text(name))
        elif (manifest := self._manifest(name)) is None:
            return f"{name} could not be parsed."
        else:
            places = (("project",), ("tool", "poetry"), ())
            listed = next(filter(None, (_at(manifest, *at, "dependencies") for at in places)), [])
        names = [str(each).strip() for each in listed] if isinstance(listed, list | dict) else []
        return f"{name} lists these dependencies: {', '.join(names) or 'none'}."

    def _licences(self) -> list[str]:
        found = []
        for name, *keys in (
            ("pyproject.toml", "project"),
            ("package.json",),
            ("Cargo.toml", "package"),
        ):
            given = _at(self._manifest(name), *keys, "license")
            if isinstance(given := _at(given, "text") or given, str):
                found.append(f"{name} gives the licence as {given}.")
        for name in self.files:
            if re.fullmatch(r"(?i)(?:licen[cs]e|copying)[^/]*", name):
                found.append(f"{name} begins: {shorten(one_line(self.text(name)), 100)}")
        return found or ["No licence was found in the repository's top folder."]

    def _python_tests(self) -> Iterator[str]:
        tests = [name for name in self.files if _PYTHON_TEST.fullmatch(name)]
        texts = [text for text in map(self.text, tests[:200]) if re.search(r"def test", text)]
        if not texts:
            return
        folders = {str(PurePosixPath(name).parent) for name in tests}
        settings = " ".join(map(self.text, ("pyproject.toml", "setup.cfg", "tox.ini")))
        # unittest passes over plain functions, and over files that it does not find, in silence.
        suits_unittest = (
            len(folders) == 1
            and all(PurePosixPath(name).name.startswith("test") for name in tests)
            and not any(re.search(r"(?m)^def test|\bpytest\b", text) for text in texts)
            and all("TestCase" in text for text in texts)
            and "pytest" not in settings
        )
        if suits_unittest:
            yield shlex.join(("python", "-m", "unittest", "discover", "-s", folders.pop()))
        else:
            yield "python -m pytest -q"

    def _manifest(self, name: str) -> object:
        with suppress(ValueError, RecursionError):
            return (json.loads if name.endswith(".json") else tomllib.loads)(self.text(name))
        return None

    def _walked(self) -> Iterator[str]:
        for folder, below, names in os.walk(self.root):
            below[:] = sorted(n for n in below if n not in _NOT_WALKED and not n.startswith("."))
            for name in names:
                yield (Path(folder) / name).relative_to(self.root).as_posix()


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
