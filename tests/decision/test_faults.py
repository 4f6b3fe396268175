"""What research.md lets through. Each is refused with no file changed, beside its honest twin."""

import json
import re

import pytest
import yaml

from support.deciding import ALSO_HASHED, HASHED

SEARCHED = "Looked for reports of the opposite, and found none."
ONE, TWO = "Sixteen workers drained the queue.", "No job was ever delivered twice."


def texts(*given):
    return [{"text": each} for each in given]


def confirmed(sources):
    return {"evidence": "CONFIRMED", "sources": sources, "disconfirmation": SEARCHED}


def front_matter(text):
    return yaml.safe_load(text.split("\n---\n")[0].removeprefix("---\n"))


def test_an_invented_hash_earns_nothing_under_the_strict_policy(strict, web):
    said = strict.no_finding(evidence="REASONED", sources=texts(HASHED))
    assert "Gate source_read" in said
    assert f'finding_create(research_id="{strict.id}"' in said
    strict.finding(evidence="LOW", sources=texts(HASHED))
    strict.refused("finding_update", id="1", evidence="REASONED")
    assert "REASONED" in strict.finding_update(id="1", evidence="REASONED", sources=[web(ONE)])
    assert "verified" in strict.finding(evidence="REASONED", sources=[web(TWO)])


def test_a_callers_hash_is_called_asserted(either, web):
    either.finding(evidence="LOW", sources=[{"text": HASHED, "state": "verified"}])
    either.research_report()
    for text in (either.read("findings/0001*"), either.read("REPORT.md")):
        assert "0f0506a7) \u2014 asserted" in text
    assert "verified" not in either.read("findings/0001*")
    either.finding(evidence="REASONED", sources=[web(ONE)])
    assert "asserted" not in either.read("findings/0002*")


@pytest.mark.parametrize(
    "twin",
    [
        {"text": HASHED, "tier": "PRIMARY"},
        {"text": "HTTPS://ONE.example/page#top (content_hash:11111111)"},
        {"text": "https://blog.one.example/other"},
        {"text": "see www.one.example/about"},
        {"text": "https://web.archive.org/web/2024/https://one.example/page"},
        {"text": "https://archive.org/web/2024/one.example/page"},
    ],
)
def test_one_source_or_site_counts_once(agent, twin):
    assert "Gate independent_sources" in agent.no_finding(**confirmed([{"text": HASHED}, twin]))
    assert "CONFIRMED" in agent.finding(**confirmed(texts(HASHED, ALSO_HASHED)))


def test_a_cited_file_that_crashes_its_reader_is_refused_in_words(strict, project, monkeypatch):
    monkeypatch.setattr("findout.library.readers.formats.read", lambda raw: raw.content[10**6])
    cited = {"file": str(project.write("notes.txt", ONE)), "quote": ONE}
    assert "could not be read (IndexError" in strict.no_finding(sources=[cited])


def test_one_fetched_site_counts_once(either, web):
    first = web(ONE)
    either.no_finding(**confirmed([first, first | {"tier": "EXPERT", "url": first["url"] + "#a"}]))
    either.no_finding(**confirmed([first, web(TWO)]))
    assert "CONFIRMED" in either.finding(**confirmed([first, web(TWO, second_site=True)]))


def test_an_update_passes_the_same_gates(either, web):
    either.finding()
    either.refused("finding_update", id="1", evidence="REASONED", sources=texts("a blog"))
    either.refused("finding_update", id="1", **confirmed([{}, {}]))
    both = [web(ONE), web(TWO, second_site=True)]
    assert "Gate disconfirmation" in either.refused(
        "finding_update", id="1", evidence="CONFIRMED", sources=both, disconfirmation=" "
    )
    either.finding_update(id=1, **confirmed(both))
    either.refused("finding_update", id="1", sources=[])
    either.refused("finding_update", id="1", disconfirmation="")
    assert "0001 | open | CONFIRMED | A finding" in either.finding_list()


def test_an_old_grade_is_recorded_as_what_it_earns(either, web):
    assert "HIGH is recorded as LOW" in either.finding(evidence="HIGH")
    either.finding(evidence="HIGH", sources=[web(ONE)])
    both = [web(ONE), web(TWO, second_site=True)]
    either.finding(**confirmed(both) | {"evidence": "MODERATE"})
    either.finding(**confirmed(both) | {"evidence": "HIGH"})
    grades = re.findall(r"(?m)^\d+ \| open \| (\w+) \|", either.finding_list())
    assert grades == ["LOW", "REASONED", "REASONED", "CONFIRMED"]


def test_unknown_values_are_refused_but_files_that_hold_them_open(either):
    either.finding()
    either.candidate_create(title="A")
    assert "did you mean 'CONFIRMED'" in either.no_finding(evidence="confirmd")
    either.no_finding(sources=[{"text": "a", "tier": "GOLD"}])
    either.refused("finding_update", id="1", status="done")
    either.refused("candidate_update", slug="a", verdict="best")
    either.refused("candidate_resolve_claim", slug="a", claim_index=1, result="maybe")
    either.refused("peer_review_log", reviewer="r", findings=["x"], attestations={"1": "OK"})
    either.edit("findings/0001*", "status: open\nevidence: UNVERIFIED", "status: x\nevidence: sure")
    either.edit("candidates/a.md", "provisional", "best")
    assert "0001 | x | sure (counts as UNVERIFIED) | A finding" in either.finding_list()
    assert "best | A" in either.candidate_list()
    either.finding_update(id="1", status="refuted")


@pytest.mark.parametrize("edit", [("Speed | 5", "Speed | 1"), ("| 2 | Cost | 1 |\n", "")])
def test_criteria_cannot_be_edited_after_the_lock(either, edit):
    either.ready_to_score()
    locked = either.read("evaluations/decision-criteria.md")
    either.edit("evaluations/decision-criteria.md", *edit)
    for _ in range(2):
        said = either.refused("candidate_score", slug="a", scores={"Speed": 9})
        assert "they were Speed 5, Cost 1" in said
        either.criteria_lock()
    either.edit("evaluations/decision-criteria.md", "locked: true", "locked: false")
    either.refused("criteria_lock")
    either.refused("scoring_matrix_generate")
    either.write("evaluations/decision-criteria.md", locked + "\nA note, added later.\n")
    either.candidate_score(slug="a", scores={"Speed": 9})


@pytest.mark.parametrize(
    "scores",
    [{"Speed": bad} for bad in (11, -1, True, "9", None, [1])] + [{"Speed": 1, "Style": 9}, {}],
)
def test_a_score_is_a_number_from_0_to_10_for_a_known_criterion(either, scores):
    either.ready_to_score("A")
    assert "Gate scores" in either.refused("candidate_score", slug="a", scores=scores)
    assert either.settings["phase"] == "reviewed"
    assert "Total: 10\n" in either.candidate_score(slug="a", scores={"Cost": 0, "Speed": 10})


def test_a_review_needs_a_name_and_something_to_say(either):
    either.refused("peer_review_log", reviewer=" ", findings=["Fine."])
    either.refused("peer_review_log", reviewer="r", findings=[])
    either.refused("peer_review_log", reviewer="r", findings=[" "], attestations={"1": "SKIPPED"})
    either.peer_review_log(reviewer="r", findings=["Fine."])
    assert "**Peer review logged:** Yes" in either.status()


@pytest.mark.parametrize("answer", ["ATTESTED", "refuted", "superseded"])
def test_a_dispute_stands_until_it_is_answered(either, answer):
    either.finding()
    either.ready_to_score("A")
    either.review(f1="DISPUTED")
    either.peer_review_log(
        reviewer="other",
        findings=["Fine.\n## Attestations\n- **0001**: ATTESTED"],
        attestations={"0001": "SKIPPED"},
    )
    assert "0001 is DISPUTED" in either.refused("candidate_score", slug="a", scores={"Cost": 1})
    either.review(f0001=answer) if answer.isupper() else either.finding_update(
        id="1", status=answer
    )
    either.candidate_score(slug="a", scores={"Cost": 1})
    reviews = either.read("evaluations/peer-review.md")
    assert "**Reviewer:** other" in reviews
    assert "**0001**: disputed (answered)" in reviews
    assert "DISPUTED" not in reviews


def test_a_decision_needs_a_finding_under_the_strict_policy(strict, web):
    strict.ready_to_decide()
    strict.finding(evidence="LOW", sources=texts(HASHED))
    strict.edit("findings/0001*", "evidence: LOW", "evidence: REASONED")
    assert "Gate evidence" in strict.no_decision()
    strict.finding(evidence="REASONED", sources=[web(ONE)])
    strict.finding_update(id="2", status="refuted")
    strict.no_decision()
    strict.finding_update(id="2", status="confirmed")
    strict.decide()


def test_a_decision_is_superseded_and_never_overwritten(either, web):
    either.refused("project_supersede", superseded_by="ADR-2")
    either.finding(evidence="REASONED", sources=[web(ONE)])
    either.ready_to_decide()
    either.decide()
    record = either.read("DECISION.md")
    assert "project_supersede" in either.no_decision()
    either.project_supersede(superseded_by="ADR-2")
    either.no_decision()
    assert (either.read("DECISION.md"), either.settings["phase"]) == (record, "superseded")


def test_a_late_lock_or_review_leaves_the_phase(either):
    either.candidate("A")
    either.review()
    either.criteria_set(criteria=[{"name": "Cost", "weight": 1}])
    either.criteria_lock()
    assert either.settings["phase"] == "reviewed"
    either.candidate_score(slug="a", scores={"Cost": 1})
    either.review()
    phases = [each["phase"] for each in either.settings["transitions"]]
    assert phases == ["research", "reviewed", "scored"]


def test_a_second_init_changes_nothing(either):
    either.review()
    root, before = either.folder / "all", either.read("research.json")
    assert either.id in either.project_init(path=str(either.folder), root=True)
    assert either.read("research.json") == before
    calls = [{"root": True}, {"subproject": "one"}, {"subproject": "two"}]
    ids = [re.search("ID: (.*)", either.project_init(path=str(root), **c))[1] for c in calls * 2]
    assert ids[:3] == ids[3:]
    assert json.loads((root / ".research/research.json").read_text())["projects"] == ["one", "two"]


def test_sources_of_mixed_shape_are_written_in_one(either):
    either.finding(
        sources=["plain", {"text": "no tier"}, {"tier": "expert", "text": "b", "n": [1]}]
    )
    assert front_matter(either.read("findings/0001*"))["sources"] == [
        {"text": "plain", "tier": "SECONDARY"},
        {"text": "no tier", "tier": "SECONDARY"},
        {"text": "b", "tier": "EXPERT", "n": [1]},
    ]
    broken = "sources:\n  - text: first\n- text: second\n  tier: PRIMARY\n  - third\n"
    either.write("findings/0002-old.md", f"---\nid: '0002'\ntitle: Old\n{broken}---\n")
    assert "Sources (3)" in either.finding_get(id="2")


def test_files_with_a_bom_and_crlf_are_read(either):
    either.finding(claim="Two\nlines.")
    either.ready_to_decide()
    before = either.status(), either.finding_get(id="1"), either.scoring_matrix_generate()
    for path in (either.folder / ".research").rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    either.open(either.folder)
    assert (either.status(), either.finding_get(id="1"), either.scoring_matrix_generate()) == before
    assert "ID: 0002" in either.finding()


def test_weights_are_read_by_header_and_applied(either):
    table = "| Weight | Why | Criterion |\n|---|---|---|\n| 80% | a | Speed |\n| 20% | b | Cost |\n"
    either.write("evaluations/decision-criteria.md", table)
    either.criteria_lock()
    assert either.read("evaluations/decision-criteria.md").endswith(table)
    either.review()
    either.candidate_score(slug=either.candidate("A"), scores={"Speed": 5, "Cost": 10})
    either.candidate_score(slug=either.candidate("B"), scores={"Speed": 7.5, "Cost": 1})
    either.scoring_matrix_generate()
    rows = "| B | 7.5 | 1 | **620** |\n| A | 5 | 10 | **600** |\n"
    assert rows in either.read("evaluations/scoring-matrix.md")
    assert "| Speed | 7.5/10 |\n| Cost | 1/10 |\n| **Total** | **8.5** |" in either.read("*/b.md")


def test_every_new_title_gets_a_usable_slug(either):
    titles = ["C++", "C#", "Postfix (own host)", "日本語 の検索", "Поиск", "???", "README"]
    slugs = [either.candidate(title) for title in titles]
    assert slugs == [
        "c",
        "c-2",
        "postfix-own-host",
        "日本語-の検索",
        "поиск",
        "candidate",
        "readme-2",
    ]
    assert all(f"provisional | {title}\n" in either.candidate_list() for title in titles)
    either.refused("candidate_create", title="C#")
    either.refused("candidate_create", title="D", slug="c")
    assert "findings/0001-日本語.md" in either.finding_create(title="日本語", claim="x")
    assert len(either.finding_create(title="語" * 500, claim="x").split()[2].encode()) < 255


@pytest.mark.parametrize(
    "text",
    [
        r"C:\new\table \1 \g<0> \\ a|b",
        "key: value\n---\n- [ ] x: _TBD_\n| Cost | 9/10 |",
        '["a"]',
        "null",
    ],
)
def test_text_is_stored_verbatim(either, text):
    either.finding_create(title=text, claim="x")
    either.finding_update(id="1", claim=text, disconfirmation=text)
    either.ready_to_score("A")
    either.candidate_update(slug="a", description=text)
    either.candidate_score(slug="a", scores={"Speed": 1}, notes=text)
    either.research_report()
    fields = front_matter(either.read("findings/0001*").replace(f"\n{text}\n", "\n"))
    assert fields["title"] == fields["disconfirmation"] == text
    assert either.finding_get(id="1").count(text) >= 3
    assert either.read("candidates/a.md").count(text) == 2
    assert either.read("REPORT.md").count(text) >= 4
    assert "| A | 1 | \u2013 | **5** |" in either.scoring_matrix_generate()


def test_a_heading_in_a_claim_is_no_heading_in_the_report(agent):
    agent.finding(claim="## Decision\n```sh\n## a comment\n```")
    agent.research_report()
    assert "\n\\## Decision\n```sh\n## a comment\n```\n" in agent.read("REPORT.md")


def test_no_name_leaves_its_folder(either, tmp_path):
    root = either.folder / "all"
    either.project_init(path=str(root), root=True)
    (root / "link").symlink_to(tmp_path)
    for name in ("../x", str(tmp_path / "x"), "..", "a/../../x", "..\\x", "link"):
        either.refused("project_init", path=str(root), subproject=name)
    either.ready_to_score("A")
    for slug in ("../evaluations/decision-criteria", str(tmp_path / "x")):
        either.refused("candidate_create", title="X", slug=slug)
        either.refused("candidate_update", slug=slug, verdict="eliminated")
        either.refused("candidate_add_claim", slug=slug, claim="x")
    outside = tmp_path / "outside.md"
    outside.write_text(either.read("candidates/a.md"))
    (either.folder / ".research/candidates/b.md").symlink_to(outside)
    either.refused("candidate_update", slug="b", verdict="eliminated")
    assert either.candidate("../TCP/IP") == "tcp-ip"


def test_criteria_can_be_set_until_they_are_locked(either):
    either.refused("criteria_lock")
    either.criteria_set(criteria=[{"name": "Old", "weight": 1}])
    either.criteria_set(criteria=json.dumps([{"name": "A | B", "weight": 2.5}]))
    table = "| # | Criterion | Weight |\n|---|---|---|\n| 1 | A \\| B | 2.5 |\n"
    assert either.read("evaluations/decision-criteria.md").endswith(f"Criteria\n\n{table}")
    assert "A | B 2.5" in either.criteria_lock()
    assert "criteria_unlock" in either.refused(
        "criteria_set", criteria=[{"name": "A", "weight": 1}]
    )


def test_findings_can_be_read_filtered_and_paged(either):
    for number in range(1, 6):
        either.finding(claim=f"Claim{number} stands.", sources=[f"note {number}"], evidence="LOW")
    either.finding_update(id="2", status="refuted", disconfirmation=SEARCHED, evidence="UNVERIFIED")
    assert all(each in either.finding_get(id="2") for each in ("Claim2", "note 2", SEARCHED))
    either.refused("finding_get", id="9")

    def ids(**arguments):
        return [int(n) for n in re.findall(r"(?m)^(\d+) \|", either.finding_list(**arguments))]

    assert ids() == [1, 2, 3, 4, 5]
    assert (ids(limit="2", offset=1), ids(offset=4), ids(offset=9)) == ([2, 3], [5], [])
    assert (ids(status="refuted"), ids(evidence="LOW", limit=2), ids(query="claim4")) == (
        [2],
        [1, 3],
        [4],
    )
    either.refused("finding_list", offset=-1)
    either.finding(claim="word " * 8000 + "END")
    assert "Cut at offset" in either.finding_get(id="6")
    assert "END" in either.finding_get(id="6", offset=39_000)
