"""From bytes to a source that is ready to store: read, scanned, and with its links found."""

import hashlib
import posixpath
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urljoin

from findout.library.passages import Analysed, analyse
from findout.library.readers import formats
from findout.library.readers.reading import Raw, Reading
from findout.library.scan import patterns
from findout.library.snapshots import Extent, Flag, Kind, Snapshot, digest_of, id_for
from findout.store.clock import now
from findout.store.text import one_line, shorten
from findout.web.identifiers import doi_of, key_of, references_in
from findout.web.publication import Publication

_MOST_FLAGS = 500
_MOST_LINKS = 5000


@dataclass
class Draft:
    reading: Reading
    raw_sha256: str
    flags: list[Flag]
    passages: list[Analysed]
    origin: str = ""
    kind: Kind = "local"
    extent: Extent = "full"
    read_from: str | None = None
    retracted: bool | None = None
    cites: list[str] = field(default_factory=list)

    def snapshot(self, version: int, previous: str | None) -> Snapshot:
        reading, text_sha256 = self.reading, digest_of(self.reading.text)
        fields: dict[str, Any] = {
            name: getattr(self, name)
            for name in ("origin", "kind", "extent", "read_from", "retracted", "raw_sha256")
        }
        return Snapshot(
            **fields,
            id=id_for(self.origin, self.kind, version, text_sha256),
            title=reading.title,
            state="supplied" if self.kind == "supplied" else "verified",
            version=version,
            previous=previous,
            authors=tuple(shorten(one_line(name), 200) for name in reading.authors[:200]),
            date=reading.date,
            doi=reading.doi or doi_of(self.origin),
            publication=reading.publication,
            read_as=reading.format,
            read_at=now(),
            text_sha256=text_sha256,
            characters=len(reading.text),
            notes=tuple(reading.notes),
            flags=tuple(self.flags),
            pages=tuple(reading.pages),
            links=self._links(),
            text=reading.text,
        )

    def _links(self) -> tuple[tuple[int, str], ...]:
        written = [
            *references_in(self.reading.text, wrapped=bool(self.reading.pages)),
            *self.reading.links,
        ]
        keys = [(at, self._key(target)) for at, target in sorted(written)] + [
            (0, key) for key in self.cites
        ]
        return tuple(dict.fromkeys((at, key) for at, key in keys if key))[:_MOST_LINKS]

    def _key(self, target: str) -> str | None:
        if (key := key_of(target)) or ":" in target.partition("/")[0]:
            return key
        if "://" not in self.origin:
            path = posixpath.join(posixpath.dirname(self.origin), unquote(target.partition("#")[0]))
            return f"file:{posixpath.normpath(path)}"
        try:
            return key_of(urljoin(self.read_from or self.origin, target))
        except ValueError:
            return None


def draft_of(raw: Raw) -> Draft:
    """This is the slow part, and may run in another process."""
    return draft_from(formats.read(raw), raw.content)


def draft_from(reading: Reading, content: bytes) -> Draft:
    text = reading.text
    flags = [
        Flag(category=match.category, match=_shown(match.text), start=match.start, end=match.end)
        for match in patterns.find(text)
    ]
    for hidden in filter(patterns.is_directive, dict.fromkeys(reading.hidden)):
        at = text.find(hidden[:40])
        place = {"start": at, "end": at + len(hidden)} if at >= 0 else {}
        flags.append(Flag(category="hidden_html", match=_shown(hidden), **place))
    if len(flags) > _MOST_FLAGS:  # or the last of them would go unmarked
        rest = Flag(
            category=flags[_MOST_FLAGS].category, match="and many more", start=0, end=len(text)
        )
        flags = [*flags[:_MOST_FLAGS], rest]
    if patterns.find(
        reading.title
    ):  # a title is shown beside every passage, with no mark of its own
        flags.append(Flag(category="instruction_override", match=_shown(reading.title)))
        reading.title = "(a title that the scan flagged)"
    _drop_flagged_details(reading, flags)
    reading.title, reading.hidden = shorten(one_line(reading.title), 300), []
    return Draft(
        reading,
        hashlib.sha256(content).hexdigest(),
        flags,
        analyse(reading.title, text, reading.pages),
    )


def _drop_flagged_details(reading: Reading, flags: list[Flag]) -> None:
    """Authors and the place of publication go into citations, with no mark of their own."""
    place = reading.publication or Publication()
    written = [value for _, value in place if isinstance(value, str)]
    if found := patterns.find("\n".join([*reading.authors[:200], *written])):
        flags.append(Flag(category=found[0].category, match=_shown(found[0].text)))
        reading.authors, reading.publication = (), None


def _shown(text: str) -> str:
    return shorten(one_line(text), 100)
