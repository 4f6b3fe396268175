"""Crossref's records, made up in the documented form: no recording has a retraction."""

import json

DOI = "10.1000/tides"


def record(*notices, doi=DOI, title="Tide gauges", **fields):
    return {
        "DOI": doi,
        "type": "journal-article",
        "title": [title],
        "container-title": ["Journal of Examples"],
        "author": [{"given": "Jane", "family": "Doe Roe"}],
        "issued": {"date-parts": [[2019, 3]]},
        "updated-by": [{"type": kind, "DOI": f"{doi}.notice"} for kind in notices],
        **fields,
    }


def serve(site, message, status=200):
    """In place of any earlier reply."""
    path = f"/crossref/works/{message['DOI']}"
    site.pages.pop(path, None)
    site.add(path, json.dumps({"message": message}), status=status, Retry_After=3600)
