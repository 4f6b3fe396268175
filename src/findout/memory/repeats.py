"""Whether a plan repeats a dead end. To name one in order to keep clear of it is no repeat."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from findout.memory.dead_ends import Entry, read_dead_ends
from findout.memory.likeness import says_the_same
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.store.workspace import Store

_TAKE_UP = (
    r"(?:us|reus|stor|sav|writ|encod|introduc|choos|mov|retri|tri)(?:e[sd]?|ing)"
    r"|(?:re)?(?:try|visit|peat|turn)(?:s|ing)?|(?:adopt|add|keep|pack|convert|implement|import"
    r"|call|build|rely|apply|switch|cast|do)(?:e?s|ing)?"
)
# After one of these, what follows is taken up: "avoid overflow by using X".
_TURN = r"but|by|so|then|instead|because|since|via|through|thanks|favou?r|prefer|only|except"
_WORD = rf"(?!(?:{_TURN})\b|(?:and|or) (?:{_TAKE_UP})\b)[^\s,;]+"
_NOUN = rf"(?!(?:with|(?:in)?to|for|in|as|when|while|{_TAKE_UP})\b){_WORD}"
_POINTING = (
    r"(?:(?:the|an?|any|all|every|known|old|earlier|refuted|dead[ -]ends?:?|(?:use|uses) of"
    r"|(?:approach|idea|mistake)(?: in| of| from)?) ){0,4}"
)
_LISTING = r"(?:and|or|nor|such as|like|e\.g\.,?|including) |(?=\()"
_SHUNS = (
    r"avoid(?:s|ed|ing)?|without|instead of|rather than|in place of|unlike|away from|clear of"
    r"|(?:remov|replac|eliminat|exclud)(?:e|es|ing)|drop(?:s|ping)?|(?:abandon|reject)(?:s|ing)?"
    r"|stop(?:s|ping)?|rid of|(?:switch|mov|chang|migrat)\w* from"
    r"|out of scope|rules? out|better than"
)
_SHUNNED_AFTER = re.compile(
    rf"(?:\b(?:{_SHUNS}):? {_POINTING}(?:[\w`-]+ )?{_POINTING}"
    rf"|(?<!^to )\b(?:{_SHUNS}):? (?:{_NOUN},? ){{0,8}}?(?:{_NOUN}, |{_LISTING}){_POINTING}"
    rf"|(?:\b(?:not|never|{_SHUNS})|n't) (?:to |ever |be )?(?:{_TAKE_UP}) (?:{_WORD} ){{0,7}}"
    r"|\b(?:no|not|never|nor|neither) (?:(?:the|an?|any|more|as|in|with) )?"
    r"|(?:^|: )! ?(?:git )?grep (?:-\S+ )*)[^\s,;]*$"
)
_SHUNNED_BEFORE = re.compile(
    rf"[^\s,;]*,? (?:{_NOUN} ){{0,4}}(?:failed|fails|(?:did|does) not work|not in\b|dead[ -]end"
    r"|(?:is|are|was|were|be|been) (?:refuted|falsified|avoided|removed|replaced|dropped|gone"
    r"|ruled out|rejected|forbidden|(?:not|never|no longer) used)|(?:not|never) be used)"
    r"|.*\b(?:avoid|drop|remove|(?:not|n't) use) it\W*$"
)
_ONCE_MORE = re.compile(
    r"\b(?:but|anyway|nevertheless|this time|(?<!not )(?<!n't )(?:use|try|retry) it)\b"
)
_LEAD_IN = re.compile(rf"(?:{_SHUNS}|do not use|not used)\W*$|^\W*(?:known )?dead[ _-]ends\W*$")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_STARTS_ANEW = re.compile(rf"{_BULLET.pattern}|\s*(?:#|\||---|[\w-]+:(?:\s|$))")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?;])(?<!: !)(?<!^!)(?<!\be\.g\.)(?<!\bi\.e\.) ")
_LABEL = re.compile(r"(?i)^\W*(?:hypothesis|predicted.outcome|task \d+|approach|title)\W+")
_LONGEST_CLAIM, _NEAR = 4100, 200


class Repeat(Record):
    """`sentence` is the plan's own."""

    slug: str
    how: Literal["reworded", "slug_citation", "forbidden_term"]
    sentence: str
    why: str

    def __str__(self) -> str:
        return f'"{self.sentence}" repeats the dead end {self.slug} ({self.why})'


def repeats_in(text: str, dead_ends: Sequence[Entry]) -> list[Repeat]:
    """`text` is the whole plan, with any front matter."""
    blocks = _blocks(text) if dead_ends else []
    sentences = [each for block in blocks for each in _BETWEEN_SENTENCES.split(block)]
    claims = {claim: each for each in (*blocks, *sentences) for claim in _claims(each)}
    found = (next(_repeats(each, claims, sentences), None) for each in dead_ends)
    return [each for each in found if each]


def require_no_dead_end(store: Store, plan: str, text: str) -> None:
    """`plan` names it in the error. Only a dead end that a person has retired is let through."""
    for repeat in repeats_in(text, read_dead_ends(store)):
        retire = store.command("dead-end", "retire", repeat.slug)
        raise FindoutError(
            "dead_end",
            f"Plan {plan} is refused: {repeat}.",
            f"Change its approach. If that no longer holds, a person can run `{retire} --reason "
            "WHY`.",
        )


def _repeats(dead_end: Entry, claims: dict[str, str], sentences: Sequence[str]) -> Iterator[Repeat]:
    terms = filter(None, (one_line(term).casefold() for term in dead_end.forbidden_terms))
    forbidden = "|".join(map(re.escape, terms))
    cited = rf"(?<![a-z0-9-]){re.escape(dead_end.slug.casefold())}(?![a-z0-9-])"
    why = shorten(one_line("; ".join((dead_end.approach, *dead_end.evidence))), 400)
    found = {
        "reworded": (each for c, each in claims.items() if says_the_same(dead_end.approach, c)),
        "slug_citation": (each for each in sentences if _takes_up(each, cited)),
        "forbidden_term": (each for each in sentences if forbidden and _takes_up(each, forbidden)),
    }
    for how, repeating in found.items():
        for sentence in repeating:
            about = {"slug": dead_end.slug, "sentence": shorten(sentence, 300), "why": why}
            yield Repeat.model_validate({"how": how, **about})


def _takes_up(sentence: str, pattern: str) -> bool:
    said = sentence.casefold().replace("\u2019", "'")
    for mention in re.finditer(pattern, said):
        before = said[max(0, mention.start() - _NEAR) : mention.start()]
        after = said[mention.end() : mention.end() + _NEAR]
        is_past = _SHUNNED_BEFORE.match(after) and not _ONCE_MORE.search(after)
        if not (is_past or _SHUNNED_AFTER.search(before)):
            return True
    return False


def _claims(sentence: str) -> set[str]:
    """It, and it without a label, a leading "use" or a trailing reason."""
    if len(sentence) > _LONGEST_CLAIM:
        return set()
    whole = _LABEL.sub("", sentence).strip("\"' ").replace("''", "'").replace('\\"', '"')
    main = re.split(r",? (?:because|since|so that)\b", whole)[0]
    return {whole, main, re.sub(rf"(?i)^(?:{_TAKE_UP}) ", "", main)} - {""}


def _blocks(text: str) -> list[str]:
    """Wrapped lines are joined. An item of a list of things to avoid is marked as such."""
    blocks, lead_in = [""], ""
    text = re.sub(r"(?m)^phase:.*", "", text, count=1)  # its folder's name, which it did not choose
    for line in re.sub(r"</?[a-z_]+(?: [a-z_]+=[^<>\n]*)?>", "\n\n", text).split("\n"):
        bullet = _BULLET.match(line)
        if line.strip() and not bullet and not line[0].isspace():
            lead_in = "Avoid: " if _LEAD_IN.search(line.casefold()[-_NEAR:]) else ""
        if bullet:
            blocks.append(lead_in + line[bullet.end() :])
        elif not line.strip() or _STARTS_ANEW.match(line) or blocks[-1].startswith("#"):
            blocks.append(line)
        else:
            blocks[-1] += f" {line}"
    return list(filter(None, map(one_line, blocks)))
