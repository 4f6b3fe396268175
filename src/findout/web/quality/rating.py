"""Rating an address. What a page says of itself has no part in it, so a page cannot raise it."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from findout.store.records import Record
from findout.store.text import one_line
from findout.store.workspace import Store
from findout.web.identifiers import arxiv_id_of, doi_of, unarchived, url_of
from findout.web.quality.rules import (
    Address,
    EvidenceTier,
    Judgement,
    Rule,
    RuleIndex,
    Score,
    ShippedRules,
    project_rules,
    shipped_rules,
)

Tier = Literal["Primary", "Authoritative", "Quality", "General", "Low"]

TIERS: dict[Score, Tier] = {10: "Primary", 9: "Authoritative", 7: "Quality", 5: "General", 3: "Low"}
RULES_FILE = ".research/source-quality.toml"

_USUAL_EVIDENCE: dict[Score, EvidenceTier] = {10: "PRIMARY", 9: "EXPERT"}


class Rating(Record):
    """`evidence` is the tier that a finding's source takes. `retracted` is None if not checked."""

    origin: str
    score: Score
    tier: Tier
    evidence: EvidenceTier
    reason: str
    retracted: bool | None = None

    @property
    def summary(self) -> str:
        return f"{self.tier} ({self.score}): {self.reason}"


class Rater:
    """Keep one for many ratings. It never touches the network."""

    def __init__(self, own_rules: Sequence[Rule] = ()) -> None:
        self._own = RuleIndex(tuple(own_rules))

    @classmethod
    def of(cls, store: Store) -> "Rater":
        return cls(project_rules(store.root / RULES_FILE))

    def rate(
        self, origin: str, *, retracted: bool | None = None, read_from: str | None = None
    ) -> Rating:
        """`origin` is a URL, a DOI, an arXiv id or a local path. If it redirected to `read_from`,
        that is whose words were read."""
        is_work = doi_of(origin) or arxiv_id_of(origin)
        judged = self._judge(url_of(origin if is_work else read_from or origin))
        if retracted:
            judged = Judgement(score=3, reason="RETRACTED, by its DOI record")
        return Rating(
            origin=origin,
            score=judged.score,
            tier=TIERS[judged.score],
            evidence=judged.evidence or _USUAL_EVIDENCE.get(judged.score, "SECONDARY"),
            reason=one_line(judged.reason),
            retracted=retracted,
        )

    def _judge(self, url: str) -> Judgement:
        url = unarchived(url)
        if not re.match("https?://", url, re.I):
            return Judgement(score=5, reason="a local file, which has no address to judge by")
        if (address := Address.of(url)) is None:
            return Judgement(score=3, reason="not a valid address")
        if own := self._own.best(address):
            return _because(own[1], "this project's rule")
        rules, index = _shipped()
        if found := index.best(address):
            matched = ".".join(address.host.split(".")[-len(found[0].labels) :])
            judged = _because(found[1], matched)
        else:
            unknown = Judgement(score=5, reason="a site that no rule names")
            judged = next((hint for hint in rules.hint if hint.shown_by(address)), unknown)
        rated = None, (judged.score, judged.evidence)
        limits = (each for each in rules.limit if each.rated in rated and each.shown_by(address))
        return min((judged, *limits), key=lambda each: each.score)


def _because(rule: Judgement, detail: str) -> Judgement:
    reason = f"{rule.reason} ({detail})"
    return Judgement.model_construct(score=rule.score, evidence=rule.evidence, reason=reason)


@cache
def _shipped() -> tuple[ShippedRules, RuleIndex]:
    rules = shipped_rules()
    return rules, RuleIndex(rules.rule)
