"""DOIs, arXiv ids and URLs in the forms that people write them."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_DOI = r"10\.\d{4,9}/[^\s\"<>]+"
_ARXIV = r"(?:\d{4}\.\d{4,5}|[a-z]+(?:-[a-z]+)?(?:\.[a-z-]{2,9})?/\d{7})(?:v\d+)?"
_ARXIV_PREFIX = (
    r"arxiv: ?|10\.48550/arxiv\."
    r"|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html|src|e-print|format|ps)/"
)
_DOI_PREFIX = r"doi: ?|(?:https?://)?(?:dx\.|www\.)?doi\.org/"
_ARCHIVED = re.compile(r"https?://(?:web\.)?archive\.org/web/[^/]+/(?:(https?):/+)?(.+)", re.I)
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|mc_cid|mc_eid")


def doi_of(text: str) -> str | None:
    """If the whole text is a DOI. They are the same in any case."""
    text = text.strip()
    if re.match(r"(?:https?://)?[a-z.]*doi\.org/", text, re.I):
        text = unquote(re.sub(r"[?#].*", "", text))
    match = re.fullmatch(rf"(?:{_DOI_PREFIX})?(10\.\d{{4,9}}/\S+)", text, re.I)
    return match[1].lower() if match else None


def doi_in(url: str) -> str | None:
    """Also one that a publisher's address holds, which may well be only a part of it."""
    found = re.search(r"[/=](10\.\d{4,9}/[^\s?#&]+)", unquote(url.partition("#")[0]))
    view = r"(?:v\d+)?(?:[./](?:full|abstract|meta|e?pdf|html?|fulltext|full-text))*/?$"
    return doi_of(url) or (found and re.sub(view, "", found[1].lower(), count=1)) or None


def arxiv_id_of(text: str) -> str | None:
    """If the whole text names an arXiv paper. A version is kept."""
    match = re.fullmatch(
        rf"(?:{_ARXIV_PREFIX})?({_ARXIV})(?:\.pdf)?/?(?:[?#].*| \[[\w.-]+\])?",
        doi_of(text) or text.strip(),
        re.I,
    )
    return re.sub(r"\.[a-z-]+/", "/", match[1].lower()) if match else None


def unversioned(arxiv_id: str) -> str:
    return re.sub(r"v\d+$", "", arxiv_id)


def url_of(origin: str) -> str:
    """The usual address of a DOI or an arXiv id. Anything else stays as it is."""
    origin = origin.strip()
    if arxiv_id := arxiv_id_of(origin):
        return f"https://arxiv.org/abs/{arxiv_id}"
    return f"https://doi.org/{doi}" if (doi := doi_of(origin)) else origin


def unarchived(url: str) -> str:
    """The page of which the Wayback Machine has this copy. Anything else stays as it is."""
    while archived := _ARCHIVED.fullmatch(url):
        url = f"{archived[1] or 'http'}://{archived[2]}"
    return url


def trimmed(reference: str) -> str:
    """Without the punctuation of the sentence around it."""
    while True:
        bare = reference.rstrip(".,;:!?'*_\u201d\u2019")
        for opening, closing in ("()", "[]", "{}"):
            if bare.endswith(closing) and bare.count(closing) > bare.count(opening):
                bare = bare[:-1]
        if bare == reference:
            return bare
        reference = bare


def references_in(text: str, *, wrapped: bool = False) -> list[tuple[int, str]]:
    """Each URL, DOI and arXiv id in running text, with its place. In `wrapped` text, such as a
    PDF's, a DOI may run over a line's end."""
    if wrapped:  # the line end moves behind the DOI, so that places hold
        text = re.sub(r"(10\.\d{4,9}/(?:\S*[./-])?)\n(?!\d+\.\s)([\da-z]\S*)", r"\1\2\n", text)
    if not ("://" in text or "10." in text or "iv:" in text):
        return []
    pattern = (
        rf"https?://[^\s\"<>\]\u3000-\u303f\uff00-\uffef]{{1,2000}}|\b{_DOI}|\bar[xX]iv: ?{_ARXIV}"
    )
    return [
        (match.start(), trimmed(match[0][:2000].partition("](")[0]))
        for match in re.finditer(pattern, text)
    ]


def key_or_self(reference: str) -> str:
    return key_of(reference) or reference


def key_of(reference: str) -> str | None:
    """The same for two ways of naming one work or page."""
    if arxiv := arxiv_id_of(reference):
        return "arxiv:" + unversioned(arxiv)
    if doi := doi_of(reference):
        return f"doi:{doi}"
    try:
        parts = urlsplit(reference)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.netloc:
        return None
    host = re.sub(r"^(?:.*@)?(?:www\.)?|:(?:80|443)$", "", parts.netloc.lower())
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
    return f"url:{host}{unquote(parts.path).rstrip('/')}" + (f"?{query}" if query else "")
