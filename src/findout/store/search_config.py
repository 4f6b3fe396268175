"""The `search` block of the config."""

from typing import Literal

from pydantic import Field

from findout.store.records import Record

ProviderName = Literal["tavily", "brave", "searxng", "arxiv", "openalex", "wikipedia", "library"]


class Search(Record):
    providers: tuple[ProviderName, ...] | None = Field(
        default=None,
        min_length=1,
        description="The providers to search. Default: all that are set up or need no key.",
    )
    language: str = Field(
        default="en",
        pattern=r"^[a-z]{2,8}(-[a-z]{1,10}){0,2}$",
        description="Which language's Wikipedia to search.",
    )
    timeout_seconds: float = Field(
        default=20, gt=0, le=300, description="How long a search provider may take to answer."
    )
    cache_hours: float = Field(
        default=24, ge=0, description="How long a provider's results are reused; 0 for never."
    )
