"""Files are edited by hand: the edit is seen at once, passes the same gates, and survives."""

import json
import os

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from findout.decision.criteria import criteria_in
from findout.evidence.findings import Findings
from findout.evidence.listing import Listing
from findout.store.errors import FindoutError
from findout.store.front_matter import Page
from findout.store.sections import section, with_section
from findout.store.workspace import Store


def test_an_edit_that_keeps_the_size_and_the_time_is_seen_on_the_next_call(agent):
    agent.finding()
    path = agent.path("findings/*")
    for old, new in [("finding", "FINDING"), ("FINDING", "fInding")] * 3:
        was = path.stat()
        path.write_text(agent.read("findings/*").replace("fInding", "finding").replace(old, new))
        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
        assert f"A {new}" in agent.finding_list()


def test_a_file_that_ends_in_capitals_is_read_and_written_in_place(agent):
    agent.finding()
    agent.candidate_create(title="Queue")
    for path in map(agent.path, ("findings/0001*", "candidates/queue.md")):
        path.rename(path.with_suffix(".MD"))
    agent.finding_update(id="1", status="refuted")
    agent.candidate_update(slug="queue", verdict="eliminated")
    assert "status: refuted" in agent.read("findings/0001*.MD")
    assert "verdict: eliminated" in agent.read("candidates/queue.MD")
    if not agent.path("candidates").joinpath("queue.md").exists():  # as it does, on macOS
        agent.write("candidates/queue.md", agent.read("candidates/queue.MD"))
        assert "have the same slug" in agent.refused("candidate_update", slug="queue")


def test_a_decision_that_was_written_as_fields_is_read(agent):
    agent.write(
        "DECISION.md", "# Ours\n\n**Decision:** Use a queue.\n**Rationale:** It is plain.\n"
    )
    agent.research_brief()
    assert "**Verdict:** Use a queue." in agent.read("BRIEF.md")


def test_an_id_is_past_every_other_and_never_reused(agent):
    agent.finding()
    agent.write("findings/mine.md", "---\nid: 0010\ntitle: 2026\n---\n")
    assert "0010 | open | UNVERIFIED | 2026" in agent.finding_list()
    assert "ID: 0011" in agent.finding()
    agent.path("findings/0011*").unlink()
    assert "ID: 0012" in agent.finding()
    agent.write("findings/copy.md", agent.read("findings/0012*"))
    assert "0012 is in both" in agent.finding_list()
    assert "copy.md" in agent.refused("finding_update", id="12", status="refuted")


@pytest.mark.parametrize(
    "damage",
    [
        b"---\nid: '0002'\ntitle: a: b\n---\n",
        b"\x00\x01\x02\xff",
        b"",
        b"---\nid: " + b"[" * 99_999 + b"\n---\n",
    ],
    ids=["yaml", "binary", "empty", "deep"],
)
def test_a_damaged_file_is_named_and_hides_no_other(agent, damage):
    agent.finding()
    agent.ready_to_decide()
    agent.write("findings/0002-bad.md", damage)
    agent.write("findings/README.md", "About these.")
    agent.write("candidates/bad.md", damage)
    agent.research_report()
    for text in (agent.finding_list(), agent.status(), agent.read("REPORT.md")):
        assert "0002-bad.md" in text
        assert "A finding" in text
        assert "README" not in text
    assert all(each in agent.candidate_list() for each in ("bad.md", "provisional | A"))
    assert "0002-bad.md" in agent.refused("finding_get", id="2")
    assert "ID: 0003" in agent.finding()
    assert "bad.md" in agent.no_decision()


def test_keys_comments_and_prose_survive_a_rewrite(agent):
    agent.finding(sources=["one"])
    agent.edit("findings/*", "status: open\n", "# mine\nstatus: open\ntags: [a, 010]  # two\n")
    agent.edit("findings/*", "## Caveats", "Why I trust it.\n\n## My notes\n\nKeep.\n\n## Caveats")
    agent.finding_update(id="1", status="confirmed", claim="New.\n## Caveats\nx", sources=["two"])
    text = agent.read("findings/*")
    assert "# mine\nstatus: confirmed\ntags: [a, 010]  # two\n" in text
    assert "two \u2014 asserted\n\nWhy I trust it.\n\n## My notes\n\nKeep.\n" in text
    assert "Claim: New.\n## Caveats\nx\n" in agent.finding_get(id="1")
    agent.write("research.json", json.dumps(agent.settings | {"owner": {"team": 1}}))
    agent.review()
    assert agent.settings["owner"] == {"team": 1}


def test_a_phase_set_by_hand_opens_no_gate(agent):
    agent.candidate("A")
    agent.write("research.json", json.dumps(agent.settings | {"phase": "scored"}))
    assert "but the criteria are not locked" in agent.status()
    assert "criteria_set" in agent.no_decision()
    agent.criteria_set(criteria=[{"name": "Cost", "weight": 1}])
    assert "criteria_lock" in agent.no_decision()
    agent.criteria_lock()
    agent.write("evaluations/peer-review.md", "# Peer Review\n\n**Reviewer:** r\n\n## Findings\n")
    assert "peer_review_log" in agent.no_decision()
    agent.review()
    assert "candidate_score" in agent.no_decision()
    agent.candidate_score(slug="a", scores={"Cost": 1})
    agent.decide()
    agent.write("research.json", json.dumps(agent.settings | {"phase": "scored"}))
    assert "never overwritten" in agent.no_decision()
    agent.refused("criteria_unlock", reason="Again")
    agent.project_supersede(superseded_by="ADR-2")


@pytest.mark.parametrize(
    "line",
    [
        "- **0001**: Disputed",
        "- **0001**: **DISPUTED**",
        "* 1: DISPUTED - why",
        "Finding 0001 disputed",
    ],
)
def test_a_dispute_blocks_however_it_is_typed(agent, line):
    agent.finding()
    agent.ready_to_decide()
    agent.edit("evaluations/peer-review.md", "- Read.\n", f"- Read.\n\n## Attestations\n\n{line}\n")
    assert "0001 is DISPUTED" in agent.no_decision()
    agent.edit("findings/*", "status: open", "status: Refuted")
    agent.decide()


def test_a_remark_is_only_a_remark_and_an_attestation_is_of_the_claim_as_it_read(agent):
    agent.finding()
    agent.ready_to_decide()
    agent.peer_review_log(reviewer="r", findings=["Date: the figures are old"])
    agent.peer_review_log(
        reviewer="r", findings=["Not **0001**: DISPUTED"], attestations={"1": "ATTESTED"}
    )
    agent.refused("peer_review_log", reviewer="r", findings=["x"], attestations={"9": "DISPUTED"})
    assert "All checks passed" in agent.status()
    agent.finding_update(id="1", claim="The queue does not hold.")
    assert "Reworded since a review attested it: 0001." in agent.status()
    agent.decide()


@pytest.mark.parametrize(
    "edit",
    [
        ("6/10", "60/10"),
        ("| Speed", "| Style"),
        ("[x] Claim 1: Y", "[x] Claim 1: Y\n* [ ] Mine"),
        ("## Scoring", "## Mine\n\n- [ ] Has backups: _TBD_\n\n## Scoring"),
    ],
)
def test_scores_edited_by_hand_pass_the_same_gates(agent, edit):
    agent.ready_to_decide()
    agent.edit("candidates/b.md", *edit)
    agent.candidate_update(slug="b", verdict="eliminated")
    assert "B is not ranked" in agent.scoring_matrix_generate()
    agent.no_decision()
    agent.edit("candidates/b.md", *reversed(edit))
    agent.decide()


def test_a_dispute_cannot_be_answered_by_rewording_it_or_by_a_passing_status(agent):
    agent.finding()
    agent.ready_to_decide()
    agent.review(f1="DISPUTED")
    agent.edit("evaluations/peer-review.md", "DISPUTED", "disputed (answered)")
    assert "Gate dispute" in agent.no_decision()
    agent.finding_update(id="1", status="refuted")
    agent.finding_update(id="1", status="open")
    assert "**0001**: DISPUTED" in agent.read("evaluations/peer-review.md")
    agent.no_decision()
    remark = "0001: DISPUTED no longer, as I ran it again"
    agent.peer_review_log(reviewer="r", findings=[remark], attestations={"0001": "ATTESTED"})
    agent.decide()


def test_an_unknown_policy_or_a_later_format_is_refused(agent):
    settings = agent.settings
    agent.write("research.json", json.dumps(settings | {"evidence_policy": "Strict"}))
    assert "evidence_policy" in agent.no_finding()
    agent.write("research.json", json.dumps(settings | {"findout_format": 2}))
    assert "Upgrade findout" in agent.refused("status")


def test_the_cache_on_disk_notices_edits_and_can_be_damaged(project, tmp_path, monkeypatch):
    for number in range(1, 251):
        project.write(f".research/findings/{number}.md", f"---\nid: {number}\ntitle: T\n---\n")
    monkeypatch.setattr("findout.evidence.listing._UNSETTLED_NS", 0)
    store = Store.open(project.folder)
    rows = Listing(store).rows()
    (cache,) = tmp_path.glob("per-user/cache/findings/*")
    cache.write_text(cache.read_text().replace('"T"', '"From the cache"'))
    project.write(".research/findings/7.md", "---\nid: 7\ntitle: Edited\n---\n")
    assert [row.title for row in Findings(store).rows()[5:7]] == ["From the cache", "Edited"]
    cache.write_text("[1")
    assert Listing(store).rows()[7:] == rows[7:]


@pytest.mark.parametrize(
    "table",
    [
        "Criterion | Weight\n--- | ---\nSpeed | 5\nCost | 1.5",
        "| **Criteria** | Notes | Weight (%) |\n|:-|-|-:|\n| **Speed** | a \\| b | 5 % "
        "|\n|Cost||1,5%|",
        "|#|criterion|weight|\n|-|-|-|\n|1|Speed|5x|\n|2|Cost|1.5|\n|3|_TBD_|_TBD_|\n||**Total**|6.5|",
        "```\n|Criterion|Weight|\n|Example|9|\n```\n|A|B|\n|1|2|\n\n|Name|Weight|\n|-|-|\n|Speed|5|\n\n"
        "<!-- |Old|2| -->\n|Cost|1.5|\n|Total (must be 6.5)|6.5|",
    ],
)
def test_criteria_as_people_type_them(table):
    assert [(c.name, c.weight) for c in criteria_in(table)] == [("Speed", 5), ("Cost", 1.5)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("|A|High|", "not a number"),
        ("|A|-1|", "not a number"),
        ("|A|1,000|", "not a number"),
        ("|A||", "not a number"),
        ("||3|", "no name"),
        ("|A|1|\n|a|2|", "twice"),
        ("|A|80%|\n|B|0.2|", "fractions"),
        ("|A|0|", "every weight"),
        ("", "no table"),
        ("|A|1|\n\n## Old draft\n\n|Criterion|Weight|\n|-|-|\n|B|1|", "several tables"),
    ],
)
def test_criteria_that_are_ambiguous_are_refused(rows, cause):
    with pytest.raises(FindoutError, match=cause):
        criteria_in(f"|Criterion|Weight|\n|-|-|\n{rows}")


TEXTS = st.text() | st.lists(st.sampled_from([*"#- \n\\:'\"08~*", "---", "no", "null"])).map(
    "".join
)


@given(st.dictionaries(st.sampled_from(["id", "title", "x"]), TEXTS, min_size=1), TEXTS)
def test_any_text_survives_the_front_matter(fields, later):
    page = Page.new("body", **fields).with_fields(title=later)
    expected = fields | {"title": later}
    assert Page.parse(page.text, "f").fields == yaml.safe_load(page.front) == expected


@given(st.lists(st.sampled_from(["## B", "\\## B", " ## A", "\n", "x", "\\", "#"])).map("".join))
def test_any_text_survives_a_section(text):
    body = with_section("\n## A\n\nold\n\n## B\n\nkept\n", "A", f"x{text}x")
    assert (section(body, "A"), section(body, "B")) == (f"x{text}x", "kept")
