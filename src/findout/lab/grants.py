"""What a person allows a trial beyond the default of no network, no secrets and no writes."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from pydantic import StrictBool, field_validator

from findout.store.records import Authored, Words


class Grants(Authored):
    gpu: StrictBool = False
    network: StrictBool = False
    env: tuple[Words, ...] = ()
    read: tuple[Words, ...] = ()
    write: tuple[Words, ...] = ()

    @field_validator("env")
    @classmethod
    def _are_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in names):
            raise ValueError("takes the names of variables, without values; export them first")
        return names

    def __or__(self, other: "Grants") -> "Grants":
        lists = {
            key: tuple(dict.fromkeys(getattr(self, key) + getattr(other, key)))
            for key in ("env", "read", "write")
        }
        return Grants(gpu=self.gpu or other.gpu, network=self.network or other.network, **lists)

    def with_paths(self, convert: Callable[[str], str]) -> "Grants":
        paths = {key: tuple(map(convert, getattr(self, key))) for key in ("read", "write")}
        return self.model_copy(update=paths)

    def relative_to(self, folder: Path) -> "Grants":
        return self.with_paths(lambda path: os.path.realpath(folder / os.path.expanduser(path)))

    def in_words(self) -> list[str]:
        return [
            *(["the GPU"] if self.gpu else []),
            *(["the network"] if self.network else []),
            *(f"the variable {name}" for name in self.env),
            *(f"reading {path}" for path in self.read),
            *(f"writing {path}" for path in self.write),
        ]
