"""The one error type."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class FindoutError(Exception):
    """A refusal or failure: a stable `code`, the cause in `message`, and what to do `next`."""

    def __init__(self, code: str, message: str, next: str) -> None:
        super().__init__(code, message, next)
        self.code = code
        self.message = message
        self.next = next

    def __str__(self) -> str:
        return f"{self.message}\nNext: {self.next}"

    def to_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "next": self.next}


_NEXT_BY_ERRNO = {
    errno.ENOSPC: "Free some disk space, then try again.",
    errno.EDQUOT: "Free some disk space, then try again.",
    errno.EROFS: "Use a folder that can be written to.",
    errno.EACCES: "Check the permissions of that path.",
    errno.EPERM: "Check the permissions of that path.",
}


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or a temporary one that the user never heard of."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


@contextmanager
def plain_os_errors() -> Iterator[None]:
    """Turn what the operating system refuses into a FindoutError."""
    try:
        yield
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        raise FindoutError(
            "os_error",
            f"{error.strerror or error}{where}",
            _NEXT_BY_ERRNO.get(error.errno or 0, "Check that path, then try again."),
        ) from error
