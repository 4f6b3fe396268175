"""Blanking credentials, by their shape or by the name that they are given to."""

import re

_MARK = "[redacted]"
_BY_SHAPE = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z)"
    r"|(?:(?<![A-Za-z0-9])|(?<=\\n))(?:"
    r"(?:sk|pk|rk|tvly|xai|pplx|glpat|pypi|xox[a-z]|xapp)-[\w-]{16,}"
    r"|(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|[sr]k_(?:live|test)|dop_v1)_\w{16,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|hooks\.slack\.com/services/[\w/]+)",
    re.S,
)
_NAMES = (
    r"(?:api[_ -]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d"
    r"|passphrase|credentials?|[_-](?:key|pass|pwd))"
)
_BY_NAME = re.compile(
    rf"({_NAMES}\\?[\"']?[ \t]*[:=][ \t]*|--{_NAMES}[ ]|password is )"
    r"(?:(\\?[\"'])(?!\[redacted)[^\"'\n]{4,500}?\2|(?!\[redacted|[$<{])[^\s\"',;&()]{6,}(?![^\s\"',;&)]))",
    re.I,
)
_IN_HEADER = re.compile(
    r"(\bBearer |\bAuthorization: ?(?:Basic|Token) |\bCookie: ?)[\w.~+/=-]{12,}", re.I
)
_IN_URL = re.compile(r"(://[^\s/:@]{0,200}:)[^\s/]{1,200}(?=@)")


def redact(text: str) -> str:
    text = _BY_SHAPE.sub(_MARK, text)
    for pattern in (_IN_HEADER, _IN_URL, _BY_NAME):
        text = pattern.sub(lambda match: match[1] + _MARK, text)
    return text
