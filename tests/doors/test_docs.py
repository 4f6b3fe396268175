import re
from urllib.parse import unquote

from markdown_it import MarkdownIt

from support.tutorials import DOCS

PAGES = [DOCS.parent / "README.md", *DOCS.rglob("*.md")]


def parsed(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links_in(page):
    inline = (child for token in parsed(page) for child in token.children or ())
    targets = (each.attrGet("href") or each.attrGet("src") for each in inline)
    return [unquote(target) for target in targets if target and "://" not in target]


def anchors_in(page):
    tokens = parsed(page)
    titles = (
        tokens[at + 1].content for at, each in enumerate(tokens) if each.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere_and_every_page_is_linked_to():
    broken, reached = [], {PAGES[0]}
    for page in PAGES:
        for link in links_in(page):
            name, _, anchor = link.partition("#")
            reached.add(target := (page.parent / name).resolve() if name else page)
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken
    assert not set(PAGES) - reached
