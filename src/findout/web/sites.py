"""Which site a URL belongs to, by the public suffix list that ships with its package."""

import ipaddress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


def host_of(url: str) -> str | None:
    """In lower case and ASCII, without a port or a final dot."""
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
        return (host if host.isascii() else host.encode("idna").decode()) or None
    except ValueError:
        return None


@cache
def site_of(host: str) -> str:
    """The registrable domain. An IP address or a one-word host is a site of its own."""
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        return str(_suffixes().privatesuffix(host) or host)


def has_public_suffix(name: str) -> bool:
    """Whether it could be a host on the web, as `example.xyz` could and `Node.js` could not."""
    return _suffixes().publicsuffix(name.lower(), accept_unknown=False) is not None


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
