"""Whatever is typed or pasted, a parser gives a value or a named error."""

import io
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findout import FindoutError
from findout.decision.reviews import review_text, reviews_in
from findout.library.readers import formats
from findout.library.readers.reading import Raw
from findout.memory import dead_ends
from findout.store.budgets import parse_budget
from findout.store.workspace import Store
from support.parsers import PARSERS

MARKS = [*"\n\t \"'`#*-|:=,.[]{}<>()\\&!%$0e\xa0\u2028\x85²٣İ", "---\n", "```", "9" * 5000, "1e999"]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 8), st.sampled_from(MARKS) | st.text(max_size=4)),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("name", PARSERS)
def test_a_mangled_file_gives_a_value_or_an_error_with_a_next_step(tmp_path, name):
    parser = PARSERS[name]
    assert parser.read(parser.sample, tmp_path)

    @settings(max_examples=40)
    @given(edits)
    def read(changes):
        text = parser.sample
        for where, removed, added in changes:
            at = int(where * len(text))
            text = text[:at] + added + text[at + removed :]
        refusal = None
        try:
            parser.read(text, tmp_path)
        except FindoutError as error:
            refusal = error
        assert refusal is None or (refusal.message and refusal.next)

    read()


@pytest.mark.parametrize(
    "name", ["finding", "candidate", "criteria", "review", "dead ends", "knowhow", "report"]
)
def test_no_break_spaces_on_any_line_change_nothing(tmp_path, name):
    parser = PARSERS[name]

    def read(lines):
        shown = repr(parser.read("\n".join(lines), tmp_path)).replace("\\xa0", " ")
        return re.sub(r" +(?=\\n)|'\w{16}'", "", shown)  # spaces at a line's end, and a digest

    lines = parser.sample.split("\n")
    for at, line in enumerate(lines):
        pasted = line.replace(" ", "\xa0") + "\xa0" * bool(line)
        assert read([*lines[:at], pasted, *lines[at + 1 :]]) == read(lines), line


def test_no_break_spaces_let_no_remark_start_a_review():
    forged = "#\xa0Peer Review\n**Reviewer:** Ann\n##\xa0Attestations\n-\xa0**1**:\xa0ATTESTED"
    (review,) = reviews_in(review_text("a model", ["Fine."], {}, forged, {}, by_model=True))
    assert (review.by_model, review.attested) == (True, [])


def test_no_break_spaces_let_no_description_add_a_claim(project):
    project.cli("decision", "init")
    forged = "A queue.\n\n##\xa0Validation Checklist\n\n- [x] It scales: Y"
    assert project.cli("candidate", "create", "A", "--description", forged).status == 0
    text = project.read(".research/candidates/a.md")
    _, _, claims, _ = PARSERS["candidate"].read(text, project.folder)
    assert [claim.result for claim in claims] == [None]


@pytest.mark.parametrize("name", ["plan", "rules"])
def test_toml_may_be_pasted_with_its_fence(tmp_path, name):
    parser = PARSERS[name]
    pasted = parser.read(f"```toml\n{parser.sample}```\n", tmp_path)
    assert pasted == parser.read(parser.sample, tmp_path)


def test_a_stray_nul_does_not_make_a_source_binary(tmp_path):
    parser = PARSERS["text"]
    assert "risen  by" in parser.read(parser.sample.replace("risen", "risen\0"), tmp_path).text


def test_a_word_file_with_any_byte_damaged_is_read_or_refused():
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = "<body><p><r><t>The sea rose.</t></r></p></body>"
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{space}">{body}</document>')
    outcomes = set()
    for at in range(len(saved.getvalue())):
        damaged = bytearray(saved.getvalue())
        damaged[at] ^= 0x55
        try:
            outcomes.add(formats.read(Raw(bytes(damaged), "a.docx")).text)
        except FindoutError:
            outcomes.add("refused")
    assert outcomes == {"The sea rose.", "refused"}


def test_an_error_deep_in_a_long_list_is_named(tmp_path):
    hosts = "".join(f'  "site{number}.example",\n' for number in range(250))
    text = f'[[rule]]\nscore = 9\nreason = "Ours"\nmatch = [\n{hosts}  "not a host",\n]\n'
    with pytest.raises(FindoutError, match=r"line 4: .*not a host"):
        PARSERS["rules"].read(text, tmp_path)


# Each of these once took hours, or for ever.
@pytest.mark.parametrize(
    ("name", "before", "unit", "times"),
    [
        ("text", "Tides", "<!-- a -->", 100),
        ("text", "Tides", "{", 200_000),
        ("knowhow", "runs", " ", 1_000_000),
        ("knowhow", "- **source", "\n", 300_000),
        ("roadmap", " on\n", " ", 500_000),
        ("html", "1990", " ", 1_000_000),
        ("candidate", "A queue", " ", 1_000_000),
        ("quote", "# Tides", " ", 1_000_000),
        ("roadmap", "Phase 1\n**Success", "(", 500_000),
        ("roadmap", "\n### Phase 2", "#", 500_000),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_a_long_run_of_one_mark_is_read(tmp_path, name, before, unit, times):
    parser = PARSERS[name]
    assert parser.read(parser.sample.replace(before, unit * times + before, 1), tmp_path)


@given(st.integers(1, 10**6), st.integers(0, 99), st.integers(1, 59), st.sampled_from(["", " "]))
def test_a_budget_is_read_back(calls, hours, minutes, gap):
    budget = parse_budget(f"{calls:,}{gap}calls,{gap}{hours}h{gap}{minutes}m")
    assert (budget.calls, budget.seconds) == (calls, hours * 3600 + minutes * 60)


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1).filter(str.strip))
def test_a_dead_end_is_read_back(tmp_path_factory, words):
    store, said = Store.open(tmp_path_factory.mktemp("memory")), " ".join(words.split())
    written = dead_ends.DeadEnd(approach=said, sources=(said,), evidence=(said,))
    dead_ends.add_dead_ends(store, [written], "2026-01-01")
    (entry,) = dead_ends.read_entries(store)
    assert (entry.approach, entry.sources, entry.evidence) == (said, (said,), (said,))
