"""Which proxy the user's variables name for a host."""


def proxy_for(scheme: str, authority: str) -> str | None:
    """httpx's own reading fails on an IPv6 range or a bracketed address in NO_PROXY."""
    import urllib.request  # slow to import

    proxies = urllib.request.getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(authority):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
