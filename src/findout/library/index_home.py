"""Where the index is kept, and what is said when its disk is full."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from findout.store import digests
from findout.store.workspace import Store, per_user_folder

_ROOM_FOR_A_COMMIT_BYTES = 2**16


def home_of_index(store: Store) -> Store:
    """The workspace. One that is read-only is indexed in the per-user folder."""
    if os.access(_nearest_existing(store.cache), os.W_OK):
        return store
    return Store(per_user_folder() / "cache" / "libraries" / digests.of_value(str(store.root))[:16])


@contextmanager
def full_disk_named(folder: Path) -> Iterator[None]:
    """SQLite and tantivy raise errors of their own, which need not say why they could not write."""
    try:
        yield
    except (sqlite3.Error, ValueError) as error:
        says_so = any(words in str(error) for words in ("disk is full", "No space left"))
        if says_so or shutil.disk_usage(_nearest_existing(folder)).free < _ROOM_FOR_A_COMMIT_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder)) from error
        raise


def _nearest_existing(path: Path) -> Path:
    return next(filter(os.path.exists, (path, *path.parents)))
