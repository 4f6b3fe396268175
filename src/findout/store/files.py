"""Writing files so that a crash leaves the old content or the new, never a part."""

import json
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from findout.store.errors import naming

# Within `all_or_none`: each file that was written, and where its old self is, if it had one.
_written: ContextVar[dict[Path, Path | None] | None] = ContextVar("written", default=None)


def require_room(folder: Path) -> None:
    """After a program has failed: on a full disk, that says nothing about the program."""
    with naming(folder), tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(os.urandom(2**20))  # not zeros, which some file systems compress away


def write_atomic(path: Path, content: str | bytes) -> None:
    """Replace `path`, keeping its permissions and any symbolic link that leads to it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with naming(path), _beside(path) as temporary:
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):  # first, since the content may be a secret
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(_encoded(content))
            file.flush()
            os.fsync(file.fileno())
        _keep_old(path)
        temporary.replace(path)
    _sync_folder(path.parent)


def write_if_changed(path: Path, text: str) -> None:
    with suppress(FileNotFoundError):
        if path.read_bytes() == _encoded(text):
            return
    write_atomic(path, text)


def write_together(texts: Mapping[Path, str]) -> None:
    with all_or_none():
        for path, text in texts.items():
            write_if_changed(path, text)


@contextmanager
def all_or_none() -> Iterator[None]:
    """If the block fails, as on a full disk, what it wrote is put back. Hold the files' lock."""
    if _written.get() is not None:
        yield
        return
    written: dict[Path, Path | None] = {}
    outside = _written.set(written)
    try:
        yield
    except BaseException:
        for path, old in reversed(written.items()):
            if old:
                old.replace(path)
            else:
                path.unlink(missing_ok=True)
        raise
    finally:
        _written.reset(outside)
        for old in filter(None, written.values()):
            old.unlink(missing_ok=True)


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


def _temporary_name(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(6)}.tmp")


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    temporary = _temporary_name(path)
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def _keep_old(path: Path) -> None:
    """Under a second name, so that putting it back needs no room."""
    written = _written.get()
    if written is None or path in written:
        return
    old = _temporary_name(path) if path.exists() else None
    if old:
        try:
            os.link(path, old)
        except OSError:  # not every file system has links
            with _beside(path) as copy:
                shutil.copy2(path, copy)
                copy.replace(old)
    written[path] = old


def _sync_folder(folder: Path) -> None:
    if os.name != "posix":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
