"""Markup that changes what the text says, and would be lost with the tags."""

import re

from lxml.html import HtmlElement

_RAISED = str.maketrans(
    "0123456789+-\u2212\u2013",
    "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207a\u207b\u207b\u207b",
)


def keep_meaning(tree: HtmlElement) -> None:
    """An exponent stays raised, a formula stays, and what is struck out goes."""
    for element in list(tree.iter("sup", "math", "s", "del", "strike")):
        text = element.text_content().strip()
        if element.tag == "math":
            spelled = element.get("alttext") or "".join(element.xpath(".//annotation/text()")[:1])
            _replace(element, spelled or text)
        elif element.tag != "sup":
            _replace(element, "")
        elif re.fullmatch("[-+\u2212\u2013]?[0-9]+", text):
            _replace(element, text.translate(_RAISED))


def _replace(element: HtmlElement, text: str) -> None:
    element.tail = text + (element.tail or "")
    element.drop_tree()
