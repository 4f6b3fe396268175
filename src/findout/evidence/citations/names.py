"""Authors' names, from the ways in which pages and people write them."""

import re
from collections.abc import Iterable

from findout.web.publication import Name

_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|II|III|IV")
_TITLES = re.compile(
    r"^(?:(?:\w+ )?(?i:by):? |(?:Dr|Prof|Mr|Mrs|Ms)\.? )+"
    r"|,? (?:Ph\.? ?D|M\.D|MPH|MSc|MBA)\.?(?=,|$)|, (?:MD|RN)(?=,|$)|,? et al\.?$"
)
_ORGANISATION = re.compile(
    r"\d|[@/()]|\.(?:com|org|net|io)\b|\b(?:the|of|for|on|inc|ltd|llc|gmbh|corp|corporation|company"
    r"|team|staff|editors?|editorial|desk|news|press|media|times|journal|magazine|blog|group|labs?"
    r"|research|foundation|institute|university|college|society|association|academy|council"
    r"|organi[sz]ation|committee|commission|consortium|collaboration|agency|administration|bureau"
    r"|department|ministry|office|cent(?:er|re)s?|services?|project|network|community|nations"
    r"|contributors|developers|authors|bank|fund|clinic|union|government|technologies|ai"
    r"|international|business|reporter|correspondent|writer)\b",
    re.I,
)
_PARTICLES = "van von de del della der den des di da do dos das du la le ten ter bin ibn al el zu"
_INITIALS = re.compile(r"(?:[^\W\d_a-z]\.?[ -]?){1,3}")
_NOBODY = ("", "admin", "administrator", "anonymous", "unknown", "unknown author", "n/a", "none")


def names_in(bylines: Iterable[str], site: str = "") -> tuple[Name, ...]:
    """Each byline may hold several names. One that is the `site`'s own name is not a person's."""
    names: list[Name] = []
    for byline in bylines:
        for part in _TITLES.sub("", " ".join(byline.split())).split(";"):
            part = re.sub(r"^(?:and|&) ", "", part.strip(" ,"))
            part = re.sub(r"(?<=[a-z]{4})\. | \| ", ", ", part)  # before an employer's name
            if part.lower() == site.lower() or part.lower() in _NOBODY:
                names += [Name(family=part)] * (part.lower() not in _NOBODY)
            else:
                names += _split(part)
    return tuple(dict.fromkeys(names))


def _split(written: str) -> list[Name]:
    groups = re.split(r",? (?:and|&) ", written)
    if _is_organisation(groups[0].partition(",")[0]) or (
        len(groups) > 1 and not all(" " in group for group in groups)
    ):
        return [Name(family=written)]
    names: list[Name] = []
    for group in groups:
        parts = [part.strip() for part in group.split(",") if part.strip()]
        while parts:
            first = parts.pop(0)
            if _SUFFIX.fullmatch(first) and names:
                names[-1] = names[-1].model_copy(update={"suffix": first})
            elif names and _is_organisation(first):  # "A Writer, The Daily Paper"
                return names
            elif parts and _is_family_then_given(first, parts[0]):
                names.append(Name(family=first, given=parts.pop(0)))
            else:
                names.append(_in_reading_order(first))
    return names


def _is_organisation(text: str) -> bool:
    # Ai is a name too.
    return any(match[0] != "Ai" for match in _ORGANISATION.finditer(text))


def _is_family_then_given(first: str, second: str) -> bool:
    if _SUFFIX.fullmatch(second) or _is_organisation(second):
        return False
    words = [word for word in first.split() if word.lower() not in _PARTICLES.split()]
    return (
        len(words) <= 1
        or " " not in second
        or (bool(_INITIALS.fullmatch(second.split()[-1])) and not _INITIALS.fullmatch(words[-1]))
    )


def _in_reading_order(written: str) -> Name:
    words = written.split()
    if written.isupper() and len(words) > 1 and max(map(len, words)) > 4:
        words = [word if _SUFFIX.fullmatch(word) else word.title() for word in words]
    suffix = words.pop() if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else ""
    if not 2 <= len(words) <= 6 or written.lower() == written.upper():  # a script with no case
        return Name(family=written)
    if _INITIALS.fullmatch(words[-1]) and words[-1].isupper() and not words[0].isupper():
        initials = " ".join(f"{letter}." for letter in words[-1] if letter.isalpha())
        return Name(family=" ".join(words[:-1]), given=initials, suffix=suffix)  # "Smith JK"
    particles = _PARTICLES.split()
    at = next((at for at, word in enumerate(words[1:-1], 1) if word.lower() in particles), -1)
    return Name(family=" ".join(words[at:]), given=" ".join(words[:at]), suffix=suffix)


def particle_and_family(name: Name) -> tuple[str, str]:
    """Of "van den Berg", "van den" and "Berg"."""
    words = name.family.split()
    at = next((at for at, word in enumerate(words) if not word.islower()), 0) if name.given else 0
    return " ".join(words[:at]), " ".join(words[at:])


def dotted(given: str) -> str:
    """Of "Jane Q" and "J.R.", "Jane Q." and "J. R."."""
    spaced = re.sub(r"\.(?=\w)", ". ", given)
    return re.sub(r"(?<!\S)(\w)(?!\S)", lambda m: m[0] + "." * m[0].isupper(), spaced)


def initials(given: str) -> str:
    """Of "Jean-Luc Bo", "J.-L. B."."""

    def of_word(word: str) -> str:
        if word.islower() and len(word) > 1:
            return word
        first, *rest = filter(None, word.split("-"))
        return "-".join(f"{part[0]}." for part in (first, *(p for p in rest if not p.islower())))

    words = re.sub(r"\.(?!-)", " ", given).replace(".", "").split()
    return " ".join(of_word(word) for word in words if word.strip("-"))
