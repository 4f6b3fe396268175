"""The URL guard: a fetch may reach the public internet, and nothing nearer."""

import ipaddress
import os
import re
import socket
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from findout.store.errors import FindoutError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Resolver = Callable[[str], list[str]]

_DEFAULT_PORTS = {"http": 80, "https": 443}
_LONGEST_URL = 8000
_LOCAL_NAME = re.compile(r"(?:.*\.)?(?:localhost|localdomain|local|internal|home\.arpa)|[^.]*")
# Not public, though Python's `is_global` says so in some or all versions.
_ALSO_REFUSED = [
    ipaddress.ip_network(network) for network in ("192.0.0.0/24", "168.63.129.16/32", "fec0::/10")
]
_SECRET_IN_QUERY = re.compile(
    r"([?&](?:[\w-]*(?:token|secret|password|signature|api_?key)|key|sig)=)[^&#\s]{8,}", re.I
)
_PUBLIC_IPV6 = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Target:
    """A URL that has passed. Connect to `addresses` only; it is empty if a proxy resolves."""

    scheme: str
    host: str
    port: int
    path: str
    addresses: tuple[str, ...]

    def authority(self, host: str | None = None) -> str:
        host = host or self.host
        port = "" if self.port == _DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return (f"[{host}]" if ":" in host else host) + port

    def url(self, host: str | None = None) -> str:
        return f"{self.scheme}://{self.authority(host)}{self.path}"


def system_resolver(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def check_url(
    url: str, resolve: Resolver, *, trusted: Iterable[str] = (), proxied: Callable[[Target], bool]
) -> Target:
    target = _parse(url)
    exempt = _is_exempt(target, [*os.environ.get("FINDOUT_ALLOW_HOSTS", "").split(","), *trusted])
    literal = _literal(target.host)
    if literal is None and not exempt and _LOCAL_NAME.fullmatch(target.host):
        raise _refused(target, "a local name")
    try:
        addresses = [literal] if literal else [_address(found) for found in resolve(target.host)]
    except OSError as error:
        addresses, cause = [], error.strerror or str(error)
    else:
        cause = "it has no address"
    if not addresses and not proxied(target):
        raise FindoutError(
            "fetch_failed",
            f"The name {target.host} could not be resolved: {cause}.",
            "Check the address and your connection.",
        )
    for address in addresses:
        if not exempt and not _is_public(address):
            raise _refused(
                target,
                "a loopback, private or special address"
                + f" ({address})" * (str(address) != target.host),
            )
    return Target(target.scheme, target.host, target.port, target.path, tuple(map(str, addresses)))


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=//)[^/?#]*@", "", url, count=1)


def without_secrets(url: str) -> str:
    """As it may be stored and shown: with no login, and no key or token in its query."""
    return _SECRET_IN_QUERY.sub(r"\1redacted", without_credentials(url))


def _parse(url: str) -> Target:
    def bad(cause: str, next: str = "Check the address.") -> FindoutError:
        return FindoutError("url_refused", f"The URL is refused: {cause}.", next)

    if len(url) > _LONGEST_URL:
        raise bad(f"it is too long, at over {_LONGEST_URL:,} characters")
    if re.search(r"[\x00-\x1f\x7f]", url):
        raise bad("it holds a control character")
    try:
        parts = urlsplit(url)
        if parts.scheme not in _DEFAULT_PORTS:
            raise bad("only http and https are fetched", "Give a local file by its path.")
        if "@" in parts.netloc:
            raise bad("it holds credentials", "Save the page, and ingest the file with --origin.")
        host = unicodedata.normalize("NFKC", unquote(parts.hostname or ""))
        if ":" not in host:
            host = host.encode("idna").decode().lower().removesuffix(".")
        port = _DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
    except ValueError:
        raise bad("its host or port is malformed") from None
    if not re.fullmatch(r"[a-z0-9_.-]+", host) and _literal(host) is None:
        raise bad("its host is malformed")
    return Target(
        parts.scheme,
        host,
        port,
        (parts.path or "/") + (f"?{parts.query}" if parts.query else ""),
        (),
    )


def _address(text: str) -> Address:
    return ipaddress.ip_address(text.partition("%")[0])


def _literal(host: str) -> Address | None:
    with suppress(ValueError):
        return _address(host) if ":" in host else ipaddress.IPv4Address(host)
    with suppress(OSError, ValueError):  # 2130706433, 0x7f.1 and 0177.0.0.1 are addresses too
        return ipaddress.IPv4Address(socket.inet_aton(host))
    return None


def _is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return _is_public(ipaddress.IPv4Address(int(address) & 0xFFFFFFFF))
        if inner := address.ipv4_mapped or address.sixtofour:
            return _is_public(inner)
        if address not in _PUBLIC_IPV6 or address.teredo:
            return False
    special = address.is_multicast or any(address in network for network in _ALSO_REFUSED)
    return address.is_global and not special


def _is_exempt(target: Target, entries: list[str]) -> bool:
    names = {target.host, f"[{target.host}]"}
    allowed = names | {f"{name}:{target.port}" for name in names if ":" not in name or "[" in name}
    return any(entry.strip().lower() in allowed for entry in entries)


def _refused(target: Target, what: str) -> FindoutError:
    return FindoutError(
        "url_refused",
        f"The URL guard refuses {target.host}: it is {what}.",
        f"If you mean it, set FINDOUT_ALLOW_HOSTS={target.authority()}.",
    )
