"""One list from several providers' lists: each work once, the relevant and trustworthy first."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from findout.web.identifiers import doi_of, key_or_self
from findout.web.quality.rating import Rater
from findout.web.search.results import ENGINES, Listing, Result
from findout.web.search.words import share_present

# Reciprocal rank fusion. With this, the tenth place counts for two thirds of the first.
_RANK_OFFSET = 20
# A catalogue lists its nearest entries whatever the query, so its word counts for less, and only
# as far as the entry holds the query's words.
_CATALOGUE_WEIGHT, _LEAST_SHARE = 0.7, 0.3
_DOI_IN_PATH = re.compile(r"/doi/(?:(?:abs|full|e?pdf)/)?(10\.\d{4,9}/[^?#]+)")


@dataclass(frozen=True)
class _Vote:
    provider: str
    listing: Listing
    weight: float


def keys_of(listing: Listing) -> set[str]:
    """Two listings that share one are the same work."""
    url = re.sub(r"(?<=//)((?:[a-z-]+\.)?)m(?:obile)?\.(?=[^/]+\.)", r"\1", listing.url)
    in_path = _DOI_IN_PATH.search(unquote(url))
    names = (url, listing.doi, in_path and doi_of(in_path[1]))
    return {key_or_self(name) for name in names if name}


def merged(
    query: str, by_provider: Mapping[str, list[Listing]], rater: Rater, most: int
) -> list[Result]:
    groups: list[tuple[set[str], list[_Vote]]] = []
    for provider, listings in by_provider.items():
        for rank, listing in enumerate(listings):
            keys, vote = keys_of(listing), _vote(query, provider, rank, listing)
            same = [group for group in groups if group[0] & keys]
            groups = [group for group in groups if not group[0] & keys]
            votes = [*(earlier for group in same for earlier in group[1]), vote]
            groups.append((keys.union(*(group[0] for group in same)), votes))
    rated = [(_result(votes, rater), _relevance(votes)) for _, votes in groups]
    rated.sort(key=lambda each: (-each[0].score * each[1], each[0].url))
    return [result for result, _ in rated[:most]]


def _vote(query: str, provider: str, rank: int, listing: Listing) -> _Vote:
    weight = 1.0
    if provider not in ENGINES:
        share = share_present(query, f"{listing.title} {listing.snippet}")
        weight = _CATALOGUE_WEIGHT * max(share, _LEAST_SHARE) ** 2
    return _Vote(provider, listing, weight / (_RANK_OFFSET + rank))


def _relevance(votes: list[_Vote]) -> float:
    """A provider that lists a page twice has still only one vote."""
    providers = {vote.provider for vote in votes}
    return sum(max(v.weight for v in votes if v.provider == name) for name in sorted(providers))


def _result(votes: list[_Vote], rater: Rater) -> Result:
    listings = [vote.listing for vote in votes]
    # The copy that has been read comes first: its id must not go with another copy's address.
    shown = min(listings, key=lambda each: each.source is None)
    fields = {
        name: next(filter(None, (getattr(each, name) for each in (shown, *listings))), value)
        for name, value in shown
    }
    rating = rater.rate(shown.url, retracted=fields["retracted"])
    providers = list(dict.fromkeys(vote.provider for vote in votes))
    return Result(
        **fields,
        **rating.model_dump(include={"score", "tier", "evidence", "reason"}),
        provider=providers[0],
        providers=providers,
    )
