"""Which providers are asked. Nothing here contacts one."""

import os
from collections.abc import Sequence
from typing import get_args

from findout.store.errors import FindoutError
from findout.store.records import Record, did_you_mean
from findout.store.search_config import ProviderName, Search
from findout.web.search.catalogues import Arxiv, OpenAlex, Wikipedia
from findout.web.search.engines import Brave, Searxng, Tavily
from findout.web.search.provider import Provider
from findout.web.search.results import ENGINES

NAMES: tuple[str, ...] = get_args(ProviderName)
PAPERS = ("arxiv", "openalex")
LIBRARY = "library"

_KINDS: tuple[type[Provider], ...] = (Tavily, Brave, Searxng, Arxiv, OpenAlex, Wikipedia)

VARIABLES = (
    *(kind.key_variable for kind in _KINDS if kind.key_variable),
    *(f"FINDOUT_{kind.name.upper()}_URL" for kind in _KINDS),
    "SEARXNG_URL",
    "FINDOUT_SEARCH",
)


class State(Record):
    name: str
    ready: bool
    detail: str
    fix: str | None = None


def all_providers(config: Search) -> dict[str, Provider]:
    return {kind.name: kind(config) for kind in _KINDS}


def chosen(config: Search, asked: Sequence[str] | None = None) -> list[str]:
    """Those asked for; else FINDOUT_SEARCH; else the config's; else all that can be used."""
    written = ",".join(asked or ()) or os.environ.get("FINDOUT_SEARCH", "")
    if names := written.lower().replace(",", " ").split():
        for name in names:
            if name not in NAMES:
                raise FindoutError(
                    "usage",
                    f"There is no search provider {name[:40]!r}{did_you_mean(name[:40], NAMES)}.",
                    f"In --provider and FINDOUT_SEARCH, choose from: {', '.join(NAMES)}.",
                )
        return list(dict.fromkeys(names))
    if config.providers:
        return list(dict.fromkeys(config.providers))
    providers = all_providers(config)
    engines = [name for name in ENGINES if providers[name].is_set_up] or [Tavily.name]
    return [*engines, *(name for name in NAMES if name not in ENGINES)]


def provider_states(config: Search) -> list[State]:
    """Of those that a search would ask, in order."""
    providers, states = all_providers(config), []
    for name in chosen(config):
        if (provider := providers.get(name)) is None:
            states.append(State(name=name, ready=True, detail="the sources in this workspace"))
        elif fix := provider.missing():
            states.append(State(name=name, ready=False, detail="not set up", fix=fix))
        else:
            access = f"with {provider.key_variable}" if provider.key else "with no key"
            states.append(State(name=name, ready=True, detail=f"{provider.base}, {access}"))
    return states
