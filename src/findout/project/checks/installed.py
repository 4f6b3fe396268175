"""Where the project's environment finds the project: in the person's checkout, not an export."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit


def import_roots(python: Path, top: Path) -> list[Path]:
    """The folders of the checkout from which the project is installed. Nothing is run."""
    prefix = python.parent.parent
    found = (
        path.resolve()
        for site in sorted(prefix.glob("lib*/python*/*-packages"))
        for path in (*_editable(site), *_sources(site))
    )
    outside = (prefix.resolve(), top / ".venv")
    return [
        path
        for path in dict.fromkeys(found)
        if path.is_relative_to(top) and not any(map(path.is_relative_to, outside))
    ]


def _editable(site: Path) -> Iterator[Path]:
    for file in sorted(site.glob("*.pth")):
        lines = map(str.strip, file.read_text("utf-8", "replace").splitlines())
        yield from (site / line for line in lines if line.startswith(("/", ".")))
    for file in sorted(site.glob("_*editable*.py")):  # an import hook, which names each package
        for name in re.findall(r"""["'](/[^"'\n]+)["']""", file.read_text("utf-8", "replace")):
            if (package := Path(name.removesuffix("/__init__.py"))) != Path("/"):
                yield package.parent


def _sources(site: Path) -> Iterator[Path]:
    """A copy that was installed from the checkout would hide the export just as well."""
    for file in sorted(site.glob("*.dist-info/direct_url.json")):
        with suppress(ValueError, KeyError, TypeError):
            origin = json.loads(file.read_bytes())
            if "dir_info" in origin:
                folder = Path(unquote(urlsplit(origin["url"]).path))
                yield folder / "src" if (folder / "src").is_dir() else folder
