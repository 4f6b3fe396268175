"""A page as one HTML file, which may load nothing and run nothing but its own script."""

import base64
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import jinja2
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from markupsafe import Markup, escape

from findout.decision.tables import number
from findout.lab.verdict import figure
from findout.report.page import Page
from findout.report.prose import prose
from findout.report.shelf import grades_of
from findout.report.view import anchor, place
from findout.store import digests
from findout.store.clock import today
from findout.store.files import write_atomic
from findout.store.markdown import unescape
from findout.store.text import count, shorten, visible
from findout.store.workspace import per_user_folder

_STYLES = ("base", "charts", "evidence", "print")
_SCRIPTS = ("reading", "weights")
_ADDRESS = re.compile(r"https?://[^\s/\\]+(?:/\S*)?", re.IGNORECASE)


class _Compiled(BytecodeCache):
    """Compiling the templates takes longer than filling them, so the user's folder keeps them.

    Jinja compares a template's text. What else shapes its code is here: this file, and Jinja.
    """

    def __init__(self) -> None:
        self._folder = per_user_folder() / "cache" / "templates"
        self._maker = f"{jinja2.__version__} {digests.of_file(Path(__file__))}".encode()

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            digest, _, code = (self._folder / bucket.key).read_bytes().partition(b"\n")
            if digest == self._digest_of(code):
                bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = bucket.bytecode_to_string()
        with suppress(OSError):
            write_atomic(self._folder / bucket.key, self._digest_of(code) + b"\n" + code)

    def _digest_of(self, code: bytes) -> bytes:
        return hashlib.sha256(self._maker + code).hexdigest().encode()


def render(page: Page) -> str:
    environment = Environment(
        loader=PackageLoader("findout.report"),
        bytecode_cache=_Compiled(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown_in(page.shelf.store.root),
    )
    environment.filters |= {
        "figure": figure,
        "number": number,
        "prose": prose,
        "place": place,
        "unescape": unescape,
        "shorten": shorten,
        "counted": count,
        "grades": grades_of,
        "verbatim": lambda text: escape(visible(text)),
    }
    environment.tests["web_address"] = lambda text: bool(_ADDRESS.fullmatch(text or ""))
    environment.globals |= {"page": page, "anchor": anchor}
    style, script = _static(_STYLES, "css"), _static(_SCRIPTS, "js")
    policy = (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    return environment.get_template("page.html").render(
        style=Markup(style), script=Markup(script), policy=Markup(policy), today=today()
    )


def _shown_in(root: Path) -> Callable[[object], object]:
    """A page gets sent around, so paths are given from the workspace, or from the home folder."""
    short = {f"{root}/": "", str(root): "."}
    short |= {f"{Path.home()}/": "~/"}
    places = (re.escape(each) for each in short if each.strip("/"))
    pattern = re.compile(rf"(?<![\w./~-])(?:{'|'.join(places)})(?:(?<=/)|(?![\w-]))")

    def shown(value: object) -> object:
        if isinstance(value, Markup) or not isinstance(value, str):
            return value
        return visible(pattern.sub(lambda match: short[match[0]], value))

    return shown


def _static(names: tuple[str, ...], ending: str) -> str:
    folder = files("findout.report") / "static"
    return "\n".join((folder / f"{name}.{ending}").read_text("utf-8") for name in names)


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
