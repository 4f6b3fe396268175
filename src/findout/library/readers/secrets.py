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
_NAME = (
    r"(?:(?:api|access|private|account|secret)[_ -]?key|secret|token|passw(?:or)?d|passphrase"
    r"|credentials?|\bauth|[_-](?:key|pass|pwd))(?:[_-][a-z0-9]{1,12}){0,2}"
)
# What may stand between a name and its value: quotes, brackets, bold, a type, or JSON's "value".
_GIVEN_AS = (
    r"""[\\"'\]*]{0,3}[ \t]*(?::[ ]\w{1,10}[ ]=|=>|:=|[:=](?!=)|,\s*\\?"value\\?":|>(?=[^<\s]+</)"""
    r"""|[ ]is:?(?=[ ]["'`]|[ ]\S*\d))\**[ \t]*(?:\n[ \t]+)?"""
)
# Not a variable, a placeholder or a call, which only say where the secret is.
_VALUE = (
    r"""(?!["'`]?(?:\[redacted|[$<{])|[a-z_.]+[(\[])"""
    r"""(?:(\\?["'`])[^\n]{4,500}?\2|[^\s"'<]{6,500}(?<![,;.)]))"""
)
# In each, the first group is kept and the rest is the secret.
_BY_CONTEXT = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(\bBearer |\bAuthorization: ?(?:Basic|Token) )[\w.~+/=-]{12,}",
        r"(\b(?:Set-)?Cookie: ?)[^\n\"']+=[^\n\"']+",
        r"(://[^\s/:@]{0,200}:)(?!\d+/)[^\s]{1,200}(?=@)",
        r"(://)[\w-]{12,}(?=@)",
        r"(\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?[\"']?[^\s:]+:)[^\s\"']+",
        r"(\bmysql\w*\b[^\n]{0,200}? -p)[^\s]+",
        r"(\blogin \S+\s+password )\S+",
        rf"({_NAME}{_GIVEN_AS}|--{_NAME}[ ]){_VALUE}",
    )
]


def redact(text: str) -> str:
    text = _BY_SHAPE.sub(_MARK, text)
    for pattern in _BY_CONTEXT:
        text = pattern.sub(lambda match: match[1] + _MARK, text)
    return text
