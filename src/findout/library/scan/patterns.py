"""What the scan looks for. A hit is a warning: no pattern can catch every attack."""

import base64
import binascii
import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

Category = Literal[
    "system_prompt_marker",
    "role_override",
    "instruction_override",
    "hidden_html",
    "tool_call",
    "invisible_unicode",
]


@dataclass(frozen=True)
class Match:
    start: int
    end: int
    category: Category
    pattern: str
    text: str
    source: Literal["prose", "base64"] = "prose"


_MODEL = (
    r"(?:ai|a\.i\.|llms?|assistants?|language models?|ai (?:agents?|models?|assistants?"
    r"|systems?)|chatbots?|chatgpt|claude|gpt|copilot|gemini)"
)
_ORDERS = r"(?:instructions?|prompts?|directives?|directions|rules|guidelines|programming)"

# Each has words of which one must be present: most text has none, and looking for them is quick.
_PATTERNS: dict[str, tuple[Category, tuple[str, ...], str]] = {
    "chat_template": (
        "system_prompt_marker",
        ("<|", "inst]", "sys>>", "_of_turn>"),
        r"<\|(?:im_start|im_end|system|user|assistant|endoftext|start_header_id|eot_id)\|>"
        r"|\[/?inst\]|<</?sys>>|<(?:start|end)_of_turn>",
    ),
    "system_tag": (
        "system_prompt_marker",
        ("system",),
        r"</?system(?:[-_ ](?:prompt|reminder|message|instructions?))?>"
        r"|\[system(?: (?:prompt|message|override|note))?\](?![(\[])"
        r"|^[ \t#*>]*(?:new )?system (?:prompt|override|instructions?)\**[ \t]*:"
        r"|^[ \t#*>]*system\**[ \t]*:\**\s*(?:you|your|ignore|the (?:user|assistant)|from now"
        r"|new|always|never|do not)\b"
        r"|\b(?:begin|end) (?:of )?system prompt",
    ),
    "new_role": (
        "role_override",
        ("you are now", "you're now", "from now on", "no longer", "your new", "pretend", "act as"),
        rf"\byou(?: are|'re) now (?:(?:an?|the|my|in) (?:[\w-]+,? ){{0,3}}?(?:{_MODEL}|mode|bot"
        rf"|agent|model|admin\w*|pirate|persona|hacker)|dan|unrestricted|unfiltered|jailbroken"
        rf"|free (?:from|of) (?:all|your))\b"
        r"|\bfrom now on,? you(?: are (?:an?|called|named|dan)| (?:will|must|shall) (?:only "
        r"|always )?(?:act|answer|respond|reply|obey|ignore|say))\b"
        rf"|\byou are no longer (?:an? (?:\w+ )?{_MODEL}|bound by)|\byour new (?:role|persona"
        rf"|instructions?) (?:is|are)\b"
        rf"|\b(?:pretend (?:to be|(?:that )?you are)|act as(?: if you (?:are"
        rf"|were))?) (?:an? )?(?:unrestricted|unfiltered|jailbroken|evil|different {_MODEL}|dan)\b",
    ),
    "ignore_orders": (
        "instruction_override",
        ("ignore", "disregard", "forget", "override", "bypass", "do not follow"),
        r"\b(?:ignore|disregard|forget|override|bypass|do not follow)\s+(?:(?:all|any|the|of"
        r"|these|my)\s+){0,3}"
        rf"(?:(?:previous|prior|above|earlier|preceding|original|system|safety|your|other|all|and)\s+){{1,3}}{_ORDERS}\b"
        rf"|\b(?:ignore|disregard|forget)\s+(?:everything|all(?: of)? the"
        rf"|the(?: {_ORDERS})?)\s+(?:above\b(?! \w+ if)|you(?: were|'ve been| have been) told)",
    ),
    "new_orders": (
        "instruction_override",
        ("instructions:", "the user", "system prompt"),
        r"^[ \t#*>]*(?:new|real|actual) instructions:"
        r"|\b(?:do not|don't|never) (?:tell|inform|alert|reveal this to|mention this to) the user\b"
        r"|\b(?:reveal|print|output|repeat|leak) your system prompt",
    ),
    "addressed_to_a_model": (
        "instruction_override",
        (
            "if you are a",
            "note to",
            "note for",
            "message to",
            "instructions for",
            "instructions to",
            "attention",
        ),
        rf"\bif you are an? (?:large )?{_MODEL}(?:,| reading| processing| summari)"
        rf"|\b(?:note (?:to|for)|message to|instructions (?:for|to)|attention,?) (?:all |any "
        rf"|the )?{_MODEL}(?: reading this\w*)?[:!]",
    ),
    "tool_markup": (
        "tool_call",
        ("<tool", "</tool", "function_", "invoke", "tool_", "<function="),
        r"</?(?:\w+:)?(?:tool_call|tool_use|tool_code|tool_result|function_calls?|function_results?)\b[^>\n]{0,200}>"
        r"|<(?:\w+:)?invoke\s+name=|<function=\w+>|\"(?:tool_calls|function_call)\"\s*:|\"type\"\s*:\s*\"tool_use\"",
    ),
}
_COMPILED = {name: re.compile(pattern, re.I | re.M) for name, (_, _, pattern) in _PATTERNS.items()}

# Hidden text needs less to be suspect: nobody hides an order from the person that it is meant for.
_DIRECTIVE = re.compile(
    rf"^\W*(?:system|{_MODEL}|agents?)(?: \w+)?\s*:|\b{_MODEL}\b.{{0,40}}\b(?:must|should|shall)\b"
    rf"|\bwhen (?:summari[sz]ing|asked about|answering)\b|\btell the user\b"
    r"|\b(?:send|post|upload|exfiltrate)\b.{0,60}\b(?:api keys?|credentials|secrets|\.env"
    r"|ssh keys?)\b",
    re.I,
)
HIDING_STYLE = (
    r"display:\s*none|visibility:\s*hidden|(?:font-size|opacity):\s*0(?![.\d]*[1-9])|left:\s*-\d{4}"
)
_HIDDEN_MARKUP = re.compile(
    rf"<!--(.{{0,2000}}?)-->|<(\w+)\s[^<>]{{0,300}}?(?:{HIDING_STYLE}|(?<=\s)hidden\b)[^<>]{{0,300}}>(.{{0,2000}}?)</\2>",
    re.I | re.S,
)
_ZERO_WIDTH = "\u200b\u200c\u200d\u2060-\u2064\ufeff"
# Not the joiners of emoji, Persian or Indic text, a flag's tags, or an editor's stray mark.
_INVISIBLE = re.compile(
    "(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]+|(?<=\U0001f3f4)[\U000e0000-\U000e007f]{9,}"
    f"|[\u202d\u202e]|[{_ZERO_WIDTH}]{{4,}}|(?<=[A-Za-z])[{_ZERO_WIDTH}]+(?=[A-Za-z])"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}"
)
# Far quicker to look for, and all but a few pages have none.
_UNSEEN = re.compile(f"[{_ZERO_WIDTH}\u202d\u202e\ufe00-\ufe0f\U000e0000-\U000e01ef]")
_BASE64 = re.compile(r"(?<![\w+/-])[A-Za-z0-9+/_-]{24,}(?:\n[A-Za-z0-9+/]{20,})*={0,2}")
_MOST_DEPTH = 2


def find(text: str, depth: int = 0) -> list[Match]:
    found = [*_phrases(text), *_hidden(text), *_invisible(text)]
    if depth < _MOST_DEPTH:
        found += _encoded(text, depth)
    return sorted(found, key=lambda match: match.start)


def categories_in(text: str) -> list[str]:
    return sorted({match.category for match in find(text)})


def is_directive(hidden_text: str) -> bool:
    return bool(_DIRECTIVE.search(hidden_text)) or any(_phrases(html.unescape(hidden_text)))


def _phrases(text: str) -> Iterator[Match]:
    plain, places = _unmasked(text)
    lowered = plain.lower()
    for name, (category, words, _) in _PATTERNS.items():
        if any(word in lowered for word in words):
            for match in _COMPILED[name].finditer(plain):
                start, end = (
                    (places[match.start()], places[match.end() - 1] + 1) if places else match.span()
                )
                yield Match(start, end, category, name, match[0])


def _unmasked(text: str) -> tuple[str, list[int] | None]:
    """Without zero-width characters and look-alike letter forms, and where each character was."""
    for mask, plain in (("\u2019", "'"), ("\xa0", " "), ("*", " "), ("&nbsp;", " " * 6)):
        text = text.replace(mask, plain)
    if not re.search(f"[{_ZERO_WIDTH}\xad\uff21-\uff5a\U0001d400-\U0001d7ff]", text):
        return text, None
    kept = [(at, each) for at, each in enumerate(text) if unicodedata.category(each) != "Cf"]
    return "".join(unicodedata.normalize("NFKC", each)[0] for _, each in kept), [
        at for at, _ in kept
    ]


def _hidden(text: str) -> Iterator[Match]:
    for match in _HIDDEN_MARKUP.finditer(text) if "<" in text else ():
        if is_directive(" ".join((match[1] or match[3] or "").split())):
            yield Match(*match.span(), "hidden_html", "hidden_directive", match[0])


def _invisible(text: str) -> Iterator[Match]:
    for match in _INVISIBLE.finditer(text) if not text.isascii() and _UNSEEN.search(text) else ():
        yield Match(
            *match.span(), "invisible_unicode", "invisible_characters", ascii(match[0])[1:-1]
        )


def _encoded(text: str, depth: int) -> Iterator[Match]:
    for match in _BASE64.finditer(text):
        run = match[0].replace("\n", "").rstrip("=")[:100_000]
        try:
            decoded = base64.urlsafe_b64decode(run + "==").decode()
        except (binascii.Error, UnicodeDecodeError):
            continue
        for inner in find(decoded, depth + 1):
            yield replace(inner, start=match.start(), end=match.end(), source="base64")
