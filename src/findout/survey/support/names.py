"""Addresses, authorities and grades that a statement names and its sources do not."""

import re
from collections.abc import Iterator, Sequence

from findout.evidence.grades import GRADES
from findout.library.snapshots import Source
from findout.web.sites import has_public_suffix

# What a Markdown viewer links, or a reader would type in, though it has no scheme.
_ADDRESS = re.compile(
    r"(?<![\w+.-])[a-z][a-z+.-]*://\S*\w|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w|\bwww\.[\w.-]*\w"
    r"|(?<![\w.-])(?:[a-z\d-]+\.)+[a-z]{2,}/[\w/-]+"
    r"|(?<![\w.-])(?P<host>(?:[\w-]+\.)+[^\W\d_][\w-]*\w)",
    re.I,
)
_NAME = r"[A-Z\u00c0-\u00de][\w-]+(?: (?:& )?[A-Z][\w-]+){0,4}"
_AUTHOR = re.compile(
    rf"\b([A-Z\u00c0-\u00de][\w-]+)(?= et al\b| and (?:colleagues|co-?workers)\b)"
    rf"|\(({_NAME})(?: and {_NAME})?, (?:19|20)\d\d[a-z]?\)"
)
_AUTHORITY = re.compile(
    r"(?:\b(?:[Aa]ccording to|says|said|(?:published|writing) in|(?:published|reported|confirmed) "
    rf"by|[Ss]ource:)|\bet al\.?,) (?:the )?(?:journal )?({_NAME})"
)
_MARKS = "|".join((*GRADES, "VERIFIED", "RETRACTED"))
_GRADE = re.compile(
    rf"\b(?:{_MARKS})\b|(?i:^\W*(?:{_MARKS})(?= ?[:\u2014]| [\u2013-] )|[(\[](?:{_MARKS})[)\]])"
)
_OPENING = 2000


def uses(context: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", context))


def unquoted_addresses(text: str, quoted: str, context: str) -> Iterator[str]:
    for match in _ADDRESS.finditer(text):
        if match["host"] and not has_public_suffix(match["host"]):
            continue
        # With a capital it may be a name, such as ASP.NET.
        is_name = match[0][0].isupper() and uses(context, match[0])
        if not is_name and not uses(quoted.lower(), match[0].lower()):
            yield match[0]


def unknown_authorities(
    text: str, quoted: str, context: str, sources: Sequence[Source]
) -> Iterator[str]:
    """Who is said to have said it. An author who is only in a list of references does not count."""
    bylines = " ".join(map(_byline, sources)).casefold()

    def is_named(name: str, where: str) -> bool:
        spelled_out = r"\b" + r"\w+ (?:[a-z]{2,3} )?".join(map(re.escape, name))
        return (
            uses(bylines, name.casefold())
            or uses(where, name)
            or uses(where, name.upper())
            or bool(name.isupper() and re.search(spelled_out, where))
        )

    for match in _AUTHOR.finditer(text):
        name = match[1] or match[2]
        is_discussed = uses(context, f"{name} et al") or uses(context, f"{name} and colleagues")
        if not is_discussed and not is_named(name, f"{quoted} {context[:_OPENING]}"):
            yield name
    for name in _AUTHORITY.findall(text):
        forms = name, name.split()[-1], "".join(word[0] for word in name.split()) * (" " in name)
        if not any(is_named(each, f"{quoted} {context}") for each in forms if each):
            yield name


def unquoted_grades(text: str, quoted: str) -> list[str]:
    """Only code gives a grade, so no other words may pass for one."""
    return [each for each in _GRADE.findall(text) if each not in quoted]


def _byline(source: Source) -> str:
    published = source.publication
    places = (published.container, published.publisher) if published else ()
    return " ".join((source.title, source.origin, *source.authors, *places))
