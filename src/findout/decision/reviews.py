"""`peer-review.md`: every review, oldest first, and the disputes that still stand."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from findout.evidence.finding import padded
from findout.evidence.listing import Row
from findout.store import digests
from findout.store.clock import today
from findout.store.markdown import plainly_spaced
from findout.store.records import Record
from findout.store.sections import section, within_section
from findout.store.text import one_line

FILE = "evaluations/peer-review.md"
ATTESTATIONS = ("ATTESTED", "DISPUTED", "SKIPPED")

_BY_A_MODEL = " (a model, asked by findout)"
_START = re.compile(r"(?im)^(?=# +Peer Review\b)")
_FIELD = re.compile(r"(?im)^[-* ]*(Reviewer|Date)[* ]*:[* ]*(.*)")
_ATTESTED = re.compile(r"(?im)^[-*] +\**([\w.-]+?)\**:\** *ATTESTED\b")
# research.md will not score while a line has the first form, so an answered one gets the second.
_DISPUTED = re.compile(r"\*\*([\w.-]+)\*\*:\s*(?:DISPUTED\b|disputed \(answered\))")
# However it is typed, under Attestations.
_TYPED_DISPUTE = re.compile(r"(?im)^(?=.*\bdisputed\b)\W*(?:finding\W*)?(\w[\w.]*)")
_CLAIMS = re.compile(r"(?m)^<!-- claims as attested: (.*) -->$")
_LAYOUT = re.compile(r"(?m)^(?:#.*|> \u26a0.*|> These will be.*|[-*] +\S+: *SKIPPED *)$")


class Review(Record):
    """`claims` are digests of the findings that it attested, as they read then."""

    reviewer: str
    date: str
    by_model: bool
    says_something: bool
    attested: list[str]
    disputed: list[str]
    claims: dict[str, str]
    text: str

    @property
    def counts(self) -> bool:
        return bool(self.reviewer) and self.says_something


class Dispute(Record):
    finding: str
    reviewer: str


def reviews_in(text: str) -> list[Review]:
    return [_review(block) for block in _START.split(plainly_spaced(text)) if block.strip()]


def claim_digest(row: Row) -> str:
    return digests.of_value(row.words.split())[:8]


def reworded_since_attested(reviews: Sequence[Review], rows: Mapping[str, Row]) -> list[str]:
    latest = {name: digest for each in reviews for name, digest in each.claims.items()}
    return [
        name for name, was in latest.items() if name in rows and claim_digest(rows[name]) != was
    ]


def standing_disputes(reviews: Sequence[Review], withdrawn: Collection[str]) -> list[Dispute]:
    found = (
        Dispute(finding=finding, reviewer=review.reviewer)
        for at, review in enumerate(reviews)
        for finding in review.disputed
        if not _is_answered(finding, reviews[at + 1 :], withdrawn)
    )
    return list({each.finding: each for each in found}.values())


def with_answers_marked(text: str, withdrawn: Collection[str]) -> str:
    """Only for readers of the file: whether a dispute stands is worked out afresh each time."""
    reviews = reviews_in(text)

    def marked(at: int) -> str:
        def line(match: re.Match[str]) -> str:
            is_answered = _is_answered(padded(match[1]), reviews[at + 1 :], withdrawn)
            named = re.sub(r"(?i)disputed( \(answered\))?$", "", match[0])
            if match[0].endswith(")") == is_answered:
                return match[0]
            return named + ("disputed (answered)" if is_answered else "DISPUTED")

        return _DISPUTED.sub(line, reviews[at].text)

    written = "".join(map(marked, range(len(reviews))))
    return text if written == "".join(each.text for each in reviews) else written


def review_text(
    reviewer: str,
    remarks: Sequence[str],
    attestations: Mapping[str, str],
    notes: str,
    claims: Mapping[str, str],
    *,
    by_model: bool = False,
) -> str:
    def parts() -> Iterator[str]:
        yield "# Peer Review"
        yield f"**Reviewer:** {one_line(reviewer)}{_BY_A_MODEL * by_model}\n**Date:** {today()}"
        yield "## Findings"
        yield "\n".join("- " + _inert(each.strip()).replace("\n", "\n  ") for each in remarks)
        if attestations:
            yield "## Attestations"
            yield "\n".join(f"- **{finding}**: {given}" for finding, given in attestations.items())
        if pairs := " ".join(f"{finding}={digest}" for finding, digest in claims.items()):
            yield f"<!-- claims as attested: {pairs} -->"
        if notes:
            yield f"## Notes\n\n{_inert(notes)}"

    return "\n\n".join(filter(None, parts())) + "\n"


def _inert(text: str) -> str:
    """A remark cannot start a review or a section, nor attest or dispute."""
    text = within_section(plainly_spaced(text))
    text = _DISPUTED.sub(lambda match: match[0].replace("**:", "**\\:"), text)
    return _START.sub(r"\\", text)


def _is_answered(finding: str, later: Sequence[Review], withdrawn: Collection[str]) -> bool:
    return finding in withdrawn or any(each.counts and finding in each.attested for each in later)


def _review(text: str) -> Review:
    head, heading, rest = text.partition("\n## ")
    listed = section(text, "Attestations")
    fields = {name.lower(): value.strip() for name, value in reversed(_FIELD.findall(head))}
    reviewer = fields.get("reviewer", "")
    # A model's opinion may advise, but neither raises a dispute nor answers one.
    by_model = reviewer.endswith(_BY_A_MODEL)
    attested = [] if by_model else _ATTESTED.findall(listed)
    disputed = [] if by_model else [*_DISPUTED.findall(text), *_TYPED_DISPUTE.findall(listed)]
    return Review(
        reviewer=reviewer,
        date=fields.get("date", ""),
        by_model=by_model,
        says_something=bool(
            re.search(r"[^\s\-*_]", _LAYOUT.sub("", _FIELD.sub("", head) + heading + rest))
        ),
        attested=list(map(padded, attested)),
        disputed=list(dict.fromkeys(map(padded, disputed))),
        claims=dict(re.findall(r"(\S+)=(\w+)", " ".join(_CLAIMS.findall(listed)))),
        text=text,
    )
