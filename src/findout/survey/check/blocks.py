"""A report's paragraphs, headings and table rows, as plain text with the places of their links."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_PASTED = re.compile(r"(\s*)(`{3,})(?:markdown|md)[ \t]*(\n.*\n)\2\s*", re.S | re.I)
# What starts a heading, a quotation or an item. A pasted one is followed by a no-break space.
_MARKS = re.compile(r"(?m)^[#>*+\d.) \xa0-]++")
# As link definitions, these would vanish, and [1][2] would be one link to the second.
_DEFINITION = re.compile(r"^[ \t]*(\[(?:\^[^\]\s]{1,60}|\d{1,3})\]):[ \t]*", re.M)
_ANCHOR = re.compile(
    r"<a\s[^<>]{0,300}?href=[\"']([^\"'<>]{1,2000})[\"'][^<>]{0,300}>(.{0,500}?)</a>", re.I | re.S
)
# Some tools hide the markers of sources that they did not use.
_HIDDEN = re.compile(r"<span style=.display: ?none;?.>[^<>]{0,5000}</span>")
_RAISED = re.compile(r"<sup(?:\s[^<>]{0,200})?>\s*([\d,\s\u2013-]{1,40})</sup>", re.I)
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|em|strong|span|div|sup|sub|small|cite|mark|ol|ul|li|details|summary|section"
    r"|blockquote|table|thead|tbody|tr|td|th|h[1-6]|img|hr|br)(?:\s[^<>]{0,2000})?/?>",
    re.I,
)


class Link(NamedTuple):
    start: int
    end: int
    target: str


@dataclass(frozen=True)
class Block:
    """`level` is a heading's level, or how deep in lists it is. `number` is its list item's."""

    kind: Literal["paragraph", "heading", "row", "quote"]
    line: int
    text: str
    links: list[Link] = field(default_factory=list)
    code: list[tuple[int, int]] = field(default_factory=list)
    level: int = 0
    number: int | None = None

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)

    def part(self, start: int, end: int) -> "Block":
        return replace(
            self,
            line=self.line_at(start),
            text=self.text[start:end],
            links=[Link(a - start, b - start, to) for a, b, to in self.links if start <= a < end],
            code=[(a - start, b - start) for a, b in self.code if start <= a < end],
            number=None if start else self.number,
        )

    def then(self, other: "Block", between: str) -> "Block":
        by = len(self.text) + len(between)
        return replace(
            self,
            text=self.text + between + other.text,
            links=[*self.links, *(Link(a + by, b + by, to) for a, b, to in other.links)],
            code=[*self.code, *((a + by, b + by) for a, b in other.code)],
        )


class _Parser(MarkdownIt):
    """Addresses stay as they were written, and none is dropped for its scheme."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


def blocks_of(markdown: str) -> Iterator[Block]:
    # An indented line is far more often a pasted paragraph than code.
    parser = _Parser("commonmark", {"html": False}).enable("table").disable("code")
    tokens = parser.parse(_as_plain_markdown(markdown))
    lists: list[tuple[str, int]] = []  # for each open list, its last item as written and as shown
    number, quoted, row = None, 0, None
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type.endswith("_list_open"):
            lists.append(("", 0))
        elif token.type.endswith("_list_close"):
            lists.pop()
        elif token.type == "list_item_open" and token.info:
            number = lists[-1][1] + 1 if token.info == lists[-1][0] else int(token.info)
            lists[-1] = token.info, number
        elif token.type.startswith("blockquote"):
            quoted += token.nesting
        elif token.type == "tr_close" and row:
            yield row
            row = None
        elif token.type == "inline" and before:
            block = replace(_flattened(token), level=len(lists), number=number)
            number = None
            if before.tag in ("td", "th"):
                row = row.then(block, " | ") if row else replace(block, kind="row")
            elif before.type == "heading_open":
                yield replace(block, kind="heading", level=int(before.tag[1]))
            else:
                yield replace(block, kind="quote") if quoted else block


def _as_plain_markdown(text: str) -> str:
    """Footnotes and HTML become lists and links. Every line keeps its number."""

    def line_ends(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n")

    def tag(match: re.Match[str]) -> str:
        name = re.split(r"[\s/>]", match[0][1:].lower())[0]
        return {"li": "- ", "br": " ", "td": " "}.get(name, "") + line_ends(match)

    text = _MARKS.sub(lambda match: match[0].replace("\xa0", " "), text)
    if pasted := _PASTED.fullmatch(text):
        text = pasted[1] + pasted[3]
    text = _HIDDEN.sub(line_ends, _FRONT_MATTER.sub(line_ends, text))
    text = re.sub(r"<!--(?:(?!<!--).){0,5000}?-->", line_ends, text, flags=re.S)
    text = _ANCHOR.sub(lambda match: f"[{match[2]}](<{html.unescape(match[1])}>)", text)
    text = re.sub(r"(?<=\d)<sup>(?=-?\d)", "^", text)  # a power, not a citation
    return _DEFINITION.sub(r"- \1 ", _TAG.sub(tag, _RAISED.sub(r"[\1]", text)))


def _flattened(inline: Token) -> Block:
    pieces: list[str] = []
    links, code = [], []
    size, opened = 0, (0, "")
    for token in inline.children or ():
        piece = "\n" if token.type.endswith("break") else token.content * (token.type != "image")
        if token.type == "link_open":
            opened = size, str(token.attrs["href"])
        elif token.type == "link_close":
            piece = "" if size > opened[0] else "link"  # around an image, it has no words
            links.append(Link(opened[0], size + len(piece), opened[1].strip()))
        elif token.type == "code_inline":
            code.append((size, size + len(piece)))
        pieces.append(piece)
        size += len(piece)
    return Block("paragraph", (inline.map or [0])[0] + 1, "".join(pieces), links, code)
