"""Writing files so that a crash leaves the old content or the new, never a part."""

import json
import os
import secrets
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from findout.store.errors import naming


def write_atomic(path: Path, content: str | bytes) -> None:
    """Replace `path`, keeping its permissions and any symbolic link that leads to it."""
    _replace({path: _encoded(content)})


def write_if_changed(path: Path, text: str) -> None:
    write_together({path: text})


def write_together(texts: Mapping[Path, str]) -> None:
    """Those that differ, in order. A full disk changes none of them."""
    contents = {path: _encoded(text) for path, text in texts.items()}
    _replace({path: data for path, data in contents.items() if not _holds(path, data)})


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):  # a script may have made folders read-only
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def json_text(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.read_bytes() == data
    except FileNotFoundError:
        return False


def _replace(contents: Mapping[Path, bytes]) -> None:
    staged: dict[Path, Path] = {}
    try:
        for given, data in contents.items():
            path = given.resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
            with naming(path), temporary.open("xb") as file:
                staged[temporary] = path
                with suppress(FileNotFoundError):  # first, since the content may be a secret
                    temporary.chmod(stat.S_IMODE(path.stat().st_mode))
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for temporary, path in staged.items():
            with naming(path):
                temporary.replace(path)
            _sync_folder(path.parent)
    finally:
        for temporary in staged:
            temporary.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    if os.name != "posix":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
