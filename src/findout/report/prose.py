"""Markdown from a workspace's files as HTML. It gets emphasis, lists, code and tables, and never a
link, a picture or HTML of its own."""

from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from findout.store.text import visible

_ALLOWED = ("emphasis", "backticks", "escape", "list", "blockquote", "fence", "heading", "table")


def prose(text: str, cite: Callable[[str], Markup] = escape, top_heading: int = 4) -> Markup:
    """`cite` turns each run of plain text into HTML. No heading is above `top_heading`."""
    parser = _parser()
    tokens = parser.parse(visible(text))
    for token in tokens:
        token.attrs, token.info = {}, ""  # such as a column's style, or a fence's language
        if token.type.startswith("heading"):
            token.tag = f"h{max(top_heading, int(token.tag[1]))}"
        for child in token.children or ():
            if child.type == "text":
                child.type, child.content = "html_inline", str(cite(child.content))
    return Markup(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("zero").enable(_ALLOWED)
