"""The environment variables that a harness has to be told to pass to the server, by name only."""

from typing import Any

from findout.web.search.choice import VARIABLES

_OWN = ("FINDOUT_HOME", "XDG_DATA_HOME", "FINDOUT_CONTACT", "FINDOUT_ALLOW_HOSTS")
_LOOKUP = ("FINDOUT_CROSSREF_URL", "FINDOUT_DOI_URL")
_CONTAINERS = ("DOCKER_HOST", "CONTAINER_HOST", "XDG_RUNTIME_DIR", "TMPDIR")
_NETWORK = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy")


def passed_variables(harness: str) -> dict[str, Any]:
    """Codex passes on only a few variables, and Gemini none that looks like a key."""
    if harness == "codex":
        return {"env_vars": [*VARIABLES, *_LOOKUP, *_OWN, *_CONTAINERS, *_NETWORK]}
    if harness == "gemini":
        return {"env": {name: f"${{{name}}}" for name in VARIABLES if name.endswith("_KEY")}}
    return {}
