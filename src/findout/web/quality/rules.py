"""The rules of source quality, as findout ships them and as a project adds to them."""

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from findout.store import formats
from findout.store.records import Authored, Words
from findout.store.toml import TomlFile
from findout.web.sites import host_of, site_of

FORMAT = 1

Score = Literal[10, 9, 7, 5, 3]
EvidenceTier = Literal["PRIMARY", "EXPERT", "SECONDARY", "VENDOR"]


@dataclass(frozen=True)
class Address:
    host: str
    path: tuple[str, ...]

    @classmethod
    def of(cls, url: str) -> "Address | None":
        url = url.replace("\\", "/")  # as a browser reads it
        if (host := host_of(url)) is None:
            return None
        path = posixpath.normpath("/" + unquote(urlsplit(url).path).lower())
        return cls(host, tuple(filter(None, path.split("/"))))

    @property
    def subdomains(self) -> list[str]:
        return self.host.removesuffix(site_of(self.host)).split(".")[:-1]


@dataclass(frozen=True)
class Pattern:
    """A host with all below it, in whole labels; and the start of a path, in whole parts."""

    labels: tuple[str, ...]
    path: tuple[str, ...]

    @classmethod
    def of(cls, written: str) -> "Pattern":
        name, _, path = re.sub(r"^(https?://)?(www\.)?\.?", "", written.lower()).partition("/")
        host = name if "??" in name else host_of(f"//{name}") or ""
        if not re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)*(\.\?\?)?", host) or re.search(
            r"[\s?#]", name.removesuffix("??") + path
        ):
            raise ValueError(f"{written!r} is not a host, with or without a path")
        return cls(tuple(host.split(".")), tuple(filter(None, unquote(path).split("/"))))

    @property
    def precision(self) -> tuple[int, int, int]:
        spelled = [part for part in (*self.labels, *self.path) if part not in ("*", "??")]
        return len(self.labels), len(self.path), len(spelled)

    def matches(self, address: Address) -> bool:
        labels = address.host.removeprefix("www." * (self.labels[0] == "*")).split(".")
        ending = labels[-len(self.labels) :]
        if len(labels) < len(self.labels) or len(address.path) < len(self.path):
            return False
        if not all(map(fnmatchcase, (*ending, *address.path), (*self.labels, *self.path))):
            return False
        # Where a country has not reserved such a name, anyone could have bought it.
        suffix = ".".join(ending)
        return self.labels[-1] != "??" or site_of(f"x.{suffix}") != suffix


def _checked(written: str) -> str:
    Pattern.of(written.strip())
    return written.strip()


_Patterns = Annotated[
    tuple[Annotated[str, AfterValidator(_checked)], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


class Judgement(Authored):
    score: Score
    reason: Words
    evidence: Annotated[
        EvidenceTier | None,
        BeforeValidator(lambda given: given.upper() if isinstance(given, str) else given),
    ] = None


class Rule(Judgement):
    match: _Patterns = Field(min_length=1)


class Sign(Judgement):
    """What a part of an address suggests, on any site or only on those that are `rated` so."""

    rated: tuple[Score, EvidenceTier] | None = None
    subdomains: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    def shown_by(self, address: Address) -> bool:
        return bool(set(self.subdomains) & set(address.subdomains)) or any(
            fnmatchcase(part, glob) for part in address.path[:2] for glob in self.paths
        )


class ProjectRules(Authored):
    format: int = FORMAT
    rule: tuple[Rule, ...] = ()


class ShippedRules(ProjectRules):
    """A `limit` lowers a rating. A `hint` rates a site that no rule names."""

    limit: tuple[Sign, ...]
    hint: tuple[Sign, ...]


class RuleIndex:
    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self._by_ending: dict[str, list[tuple[Pattern, Rule]]] = {}
        for rule in reversed(rules):  # of two that are as precise, the later one wins
            for pattern in map(Pattern.of, rule.match):
                key = ".".join(pattern.labels[-2:]).removeprefix("*.")
                self._by_ending.setdefault(key, []).append((pattern, rule))

    def best(self, address: Address) -> tuple[Pattern, Rule] | None:
        *_, second, last = "", *address.host.split(".")
        found = [
            each
            for key in (f"{second}.{last}", f"{second}.??", last)
            for each in self._by_ending.get(key, ())
            if each[0].matches(address)
        ]
        return max(found, key=lambda each: each[0].precision, default=None)


def shipped_rules() -> ShippedRules:
    return TomlFile.read(Path(__file__).with_name("rules.toml"), "bad_rules").parse(ShippedRules)


def project_rules(path: Path) -> tuple[Rule, ...]:
    if not path.exists():
        return ()
    file = TomlFile.read(path, "bad_rules")
    # Before the rest, since a later format may have keys that this one refuses.
    if declared := re.search(r"^format\s*=\s*(\d{1,9})\b", file.text, re.M):
        formats.require_readable(int(declared[1]), FORMAT, path)
    return file.parse(ProjectRules).rule
