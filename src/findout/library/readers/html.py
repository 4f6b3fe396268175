"""Web pages: the main text, without the furniture, and never a wall in its place."""

import re
import warnings
from urllib.parse import urljoin

from lxml.html import HtmlElement

from findout.library.readers.html_metadata import add_metadata
from findout.library.readers.markup import keep_meaning
from findout.library.readers.plain import text_of
from findout.library.readers.reading import CUT_SHORT, Raw, Reading, unreadable
from findout.library.scan.patterns import HIDING_STYLE

with warnings.catch_warnings(action="ignore"):  # about SOCKS, for a downloader that is not used
    import trafilatura
    from trafilatura.utils import load_html

_SUPPLY = "Open it in your browser, save the page, and ingest that file with --origin URL."
# A wall is short. A longer page that uses these words is about walls.
_LONGEST_WALL = 1000
_CHALLENGE_TITLE = re.compile(
    r"(just a moment|one moment|attention required|access denied"
    r"|access to this page has been denied"
    r"|are you a (robot|human)|robot check|human verification|security check|bot verification"
    r"|captcha"
    r"|pardon our interruption|checking your browser|making sure you.re not a bot|client challenge"
    r"|ddos-guard|request rejected)(, please)?\W*(\| .*)?",
    re.I,
)
_BOT_CHECK = re.compile(
    r"(verify|verifying|confirm|prove|making sure) (that )?you( are|.re) (a )?(human"
    r"|not a (ro)?bot)"
    r"|checking (your browser|if the site connection)|unusual traffic from your"
    r"|(complete|solve) the (captcha|security check|challenge)|press (&|and) hold"
    r"|enable javascript and cookies|needs to review the security of your connection",
    re.I,
)
_LOGIN_WALL = re.compile(
    r"(sign|log) ?(in|up)( or \w+( an account)?)? to (continue|read|view|see|access|keep)"
    r"|subscribe (now )?to (continue|read|keep|unlock|access)|please (sign|log) ?in"
    r"|must be (signed|logged) in"
    r"|(subscribers|members) only|only (available )?(to|for) (subscribers|members)|login required",
    re.I,
)
_SCRIPT_SHELL = re.compile(
    r"enable javascript|javascript is (required|disabled|not (enabled|available))"
    r"|requires javascript"
    r"|without javascript|^\W*loading\W*$",
    re.I,
)
_LOGIN_TITLE = re.compile(r"(sign|log)[ -]?(in|on)( to \w+|\s*[-|\u2013\u00b7:].*)?", re.I)
_ERROR_TITLE = re.compile(
    r"(error )?([45]\d\d\W*)?((page |file )?not found|service (temporarily )?unavailable|forbidden"
    r"|bad gateway|internal server error|too many requests|redirecting|[45]0\d)\W*(\| .*)?",
    re.I,
)
_COOKIE_WALL = re.compile(
    r"accept all cookies|(does not|doesn.t) accept cookies|(please )?enable cookies"
    r"|we (and our partners )?use cookies",
    re.I,
)
_HIDING = re.compile(HIDING_STYLE, re.I)
_MOST_LINKS = 2000
_LONGEST_GAP = 200
_LONG_GAP = re.compile(rf"(\s{{{_LONGEST_GAP}}})\s+")


def read_html(raw: Raw) -> Reading:
    declared = re.search(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", raw.content[:8192], re.I)
    markup, _ = text_of(raw, declared[1].decode() if declared else None)
    whole = (
        markup
        if re.search("<html", markup[:20_000], re.I)
        else f"<html><body>{markup}</body></html>"
    )
    tree = load_html(whole)
    if tree is None:
        raise unreadable("empty", "It is an empty page", "Check the address.")
    reading = Reading("", "html")
    add_metadata(reading, tree, raw.name)
    keep_meaning(tree)
    anchors = _anchors(tree, raw.name)
    reading.hidden = _hidden(tree, markup)
    page_title = " ".join((tree.findtext(".//title") or "").split())
    asks_for_password = bool(tree.xpath("//input[@type='password']"))
    _drop_code(tree)
    _shorten_gaps(tree)
    reading.text = trafilatura.extract(tree, include_comments=False) or ""
    _refuse_walls(reading.text, page_title, asks_for_password, "<script" in markup)
    if _LOGIN_WALL.search(reading.text[-300:]):
        reading.notes.append(CUT_SHORT)
    # Only the links of the main text are citations: the rest are menus.
    for context, target in anchors:
        if (at := reading.text.find(context)) >= 0:
            reading.links.append((at, target))
    return reading


def _drop_code(tree: HtmlElement) -> None:
    """Most of a page, which trafilatura would copy several times. It does read linked data."""
    for element in tree.iter("script", "style"):
        if element.get("type") != "application/ld+json":
            element.text = None


def _shorten_gaps(tree: HtmlElement) -> None:
    """trafilatura's time grows with the square of a run of white space."""
    for text in tree.xpath(f"//text()[string-length() > {_LONGEST_GAP}]"):
        if (shorter := _LONG_GAP.sub(r"\1", text)) != text:
            # lxml reads control characters, but takes none back.
            shorter = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", shorter)
            setattr(text.getparent(), "tail" if text.is_tail else "text", shorter)


def _refuse_walls(text: str, title: str, asks_for_password: bool, has_scripts: bool) -> None:
    if len(text) > _LONGEST_WALL * (2 if _CHALLENGE_TITLE.fullmatch(title) else 1):
        return
    # An article quotes a wall's words. A wall says them.
    said = re.sub(r"[\"\u201c][^\"\u201d]{0,200}[\"\u201d]", "", text)
    if _CHALLENGE_TITLE.fullmatch(title) or (
        len(text) < _LONGEST_WALL / 2 and _BOT_CHECK.search(said)
    ):
        raise unreadable("bot_check", "It is a bot check, not the page", _SUPPLY)
    if (
        _LOGIN_TITLE.fullmatch(title)
        or (asks_for_password and len(text) < _LONGEST_WALL / 3)
        or (_LOGIN_WALL.search(said) and (asks_for_password or len(text) < _LONGEST_WALL * 0.6))
    ):
        raise unreadable("login_wall", "It is a login wall or paywall, not the page", _SUPPLY)
    if _ERROR_TITLE.fullmatch(title):
        raise unreadable("error_page", f"It is an error or redirect page ({title[:60]!r})", _SUPPLY)
    if len(text) < _LONGEST_WALL * 0.6 and _COOKIE_WALL.search(said):
        raise unreadable("login_wall", "It is a cookie notice, not the page", _SUPPLY)
    if (not text.strip() and has_scripts) or (
        len(text) < _LONGEST_WALL / 3 and _SCRIPT_SHELL.search(said)
    ):
        raise unreadable(
            "empty", "It is an empty page, whose text would be made by JavaScript", _SUPPLY
        )
    if not text.strip() or text.strip() == title:
        raise unreadable("empty", "It is an empty page, with no text", "Check the address.")


def _anchors(tree: HtmlElement, base: str) -> list[tuple[str, str]]:
    """Each link in prose or in a list of references: words by which to find it, and its target."""
    found = []
    inside = "self::p or self::li or self::blockquote or self::cite or self::dd or self::td"
    outside = "ancestor::nav or ancestor::footer or ancestor::aside"
    for anchor in tree.xpath(f"//a[@href][ancestor::*[position() < 4][{inside}]][not({outside})]")[
        :_MOST_LINKS
    ]:
        target, words = anchor.get("href").strip(), " ".join(anchor.text_content().split())
        context = " ".join(f"{anchor.text_content()}{(anchor.tail or '')[:30]}".split())
        if len(context) < 20:
            context = " ".join(anchor.getparent().text_content()[:60].split())
        if words and len(context) >= 12 and not re.match(r"#|$|javascript:|mailto:", target):
            try:
                found.append((context, urljoin(base, target) if "://" in base else target))
            except ValueError:
                continue
    return found


def _hidden(tree: HtmlElement, markup: str) -> list[str]:
    styled = (
        each
        for each in tree.xpath("//*[@style or @hidden]")
        if "hidden" in each.attrib or _HIDING.search(each.get("style"))
    )
    texts = [
        " ".join(each.xpath(".//text()[not(parent::script or parent::style)]")) for each in styled
    ]
    texts += [part.partition("-->")[0] for part in markup.split("<!--")[1:]]
    return [" ".join(text[:2000].split()) for text in texts if text.count(" ") >= 3]
