"""Finding the metric in what a script printed, without ever settling for a wrong number."""

import json
import re
from typing import Any

from findout.lab.contract import BUILT_IN_METRICS, Contract
from findout.lab.rules.base import is_usable
from findout.store.records import did_you_mean
from findout.store.text import one_line, shorten

MARKER = "__RESULT__"

_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|infinity)\b)", re.I)
# Reading only the start of 0,93 or 1:30 or 45/50 or 2m30s or 1 234 would give a wrong number.
_MORE_OF_THE_NUMBER = re.compile(
    r"(?:[,.:/_']|[a-z]{1,3})\d|(?<!\.\d)(?<!\.\d\d)(?<!\.\d{3})(?<!\d{4}) \d{3}(?![\d.])"
)
_UNIT = re.compile(
    r" ?(%|(?:[num\u00b5\u03bc]?s|(?:milli|micro)?sec(?:ond)?|min(?:ute)?|h(?:ou)?r?"
    r"|[kKMGT]i?[bB]?|B)(?=s?\b(?! ?[:=])))"
)
# How PyTorch and NumPy print one number.
_WRAPPED = re.compile(r"(?:tensor|np\.(?:float|int)\d+)\(([^\s,()\[\]]+)(?:\)|, [a-z_]+=)")
_PLAIN_QUALIFIERS = ("", "final", "last", "info")


class Unusable(Exception):
    def __init__(self, cause: str, why: str) -> None:
        self.cause, self.why = cause, why


def last_marked(text: str) -> dict[str, Any]:
    at = text.rfind(MARKER)
    if at < 0:
        return {}
    # From the line's first marker: a later one is inside the JSON, in a string.
    rest = text[text.index(MARKER, text.rfind("\n", 0, at) + 1) + len(MARKER) :].lstrip(" \t:=")
    try:
        result, _ = json.JSONDecoder().raw_decode(rest.lstrip())
    except (ValueError, RecursionError):
        result = None
    if not isinstance(result, dict):
        shown = shorten(one_line(rest[:200].partition("\n")[0]), 80)
        raise Unusable("bad_result", f"{MARKER} is not followed by a JSON object: {shown}")
    return result


def last_labelled(text: str, key: str) -> str | None:
    """What follows the last `key:`. With a word before it, as in `best key:`, it is another
    quantity, which counts only if it is the one that there is."""
    ends = _label_ends(text, key)
    if "" not in ends and len(ends) > 1:
        names = " and ".join(f"`{qualifier} {key}`" for qualifier in list(ends)[:2])
        raise Unusable("no_metric", f"it printed both {names}; name one of them in full")
    end = ends.get("", next(iter(ends.values()), None))
    return None if end is None else text[end:].partition("\n")[0].strip()


def passed_over(text: str, key: str) -> str:
    """The last line with `word key:`, if it comes after the line that `last_labelled` reads."""
    ends = _label_ends(text, key)
    if "" not in ends or "\n" not in text[ends[""] : (last := max(ends.values()))]:
        return ""
    start = max(text.rfind("\n", 0, last) + 1, last - 60)
    return shorten(one_line(text[start:].partition("\n")[0]), 100)


def _label_ends(text: str, key: str) -> dict[str, int]:
    """Where the last `key:` ends, for each word that stands before one."""
    ends: dict[str, int] = {}
    for match in re.finditer(rf"{re.escape(key)}['\"]?[ \t]*[:=][ \t\xa0]*(?=\S)", text):
        before = text[max(0, match.start() - 30) : match.start()]
        if not re.search(r"[\w./-]\Z", before):
            word = re.search(r"(?<![\w.])([^\W\d_]+) \Z", before)
            qualifier = word[1].lower() if word else ""
            ends["" if qualifier in _PLAIN_QUALIFIERS else qualifier] = match.end()
    return ends


def times_reported(text: str, contract: Contract) -> tuple[int, int]:
    """The marked results, and the other places that the metric could have been read from."""
    if contract.built_in or (not contract.pattern and contract.metric in last_marked(text)):
        return text.count(MARKER), 0
    labelled = contract.pattern or rf"(?<![\w./-]){re.escape(contract.metric)}['\"]?[ \t]*[:=]"
    return text.count(MARKER), len(re.findall(labelled, text, re.MULTILINE))


def metric_in(
    text: str, marked: dict[str, Any], contract: Contract, stderr: str
) -> tuple[float, str]:
    """Its value, and the unit that was printed after it."""
    name = contract.metric
    if contract.pattern:
        if matches := re.findall(contract.pattern, text, re.MULTILINE):
            return number_in(matches[-1], name)
        raise Unusable("no_metric", "nothing on its standard output matches the contract's pattern")
    if name in marked:
        return number_in(marked[name], name)
    if (said := last_labelled(text, name)) is not None:
        return number_in(said, name)
    hint = " on standard output, only on standard error" if name in stderr else ""
    printed = [*marked, *re.findall(r"(\w{1,60})\s?[:=]", text[-2000:])]
    if not hint and (meant := did_you_mean(name, [*printed, *BUILT_IN_METRICS])):
        raise Unusable("no_metric", f"it printed no {name}{meant}")
    other_way = "run it as sh -c '... 2>&1'" if hint else "give the contract a `pattern`"
    raise Unusable(
        "no_metric",
        f'it printed no {name}{hint}; print `{name}: 1.5` or {MARKER} {{"{name}": 1.5}}, '
        f"or {other_way}",
    )


def number_in(said: object, name: str) -> tuple[float, str]:
    value, unit = said, None
    if isinstance(said, str):
        text = said.strip().replace("\u2212", "-")
        if wrapped := _WRAPPED.match(text):
            text = wrapped[1]
        match = _NUMBER.match(text)
        if match and not _MORE_OF_THE_NUMBER.match(text, match.end()):
            value, unit = float(match[0]), _UNIT.match(text, match.end())
    if not isinstance(value, int | float):
        shown = shorten(one_line(repr(said)[:200]), 60)
        raise Unusable("not_a_number", f"{name} was {shown}, which is not a plain number")
    if not is_usable(value):
        raise Unusable("not_a_number", f"{name} was {'NaN' if value != value else 'infinite'}")
    return float(value), unit[1] if unit else ""
