"""What OpenAlex knows of a paper: its abstract, and where an open copy is."""

from typing import Any
from urllib.parse import quote

from findout.web.fetch import Fetcher
from findout.web.works import Work, base_url, json_or_none, plain, understood


def openalex_work(fetcher: Fetcher, doi: str) -> Work | None:
    fields = "title,open_access,abstract_inverted_index"
    with understood("OpenAlex"):
        record = json_or_none(
            fetcher, f"{base_url('openalex')}/works/doi:{quote(doi)}?select={fields}"
        )
        if record is None:
            return None
        open_copy = (record.get("open_access") or {}).get("oa_url")
        return Work(
            title=plain(record.get("title") or ""),
            abstract=openalex_abstract(record),
            text_urls=[open_copy] if open_copy else [],
        )


def openalex_abstract(record: dict[str, Any]) -> str:
    positions = record.get("abstract_inverted_index") or {}
    words = sorted((at, word) for word, places in positions.items() for at in places)
    return " ".join(word for _, word in words)
