"""The many ways in which a report can cite, and which words each citation answers for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout.survey.check.claims import claims_in
from findout.survey.check.figures import figures_claimed
from findout.survey.check.passages import Passages

A, B = "https://a.example/x", "https://b.example/y"
SEAS, WALLS = "Seas rose 3 mm.", "Walls fell."
LIST = f"\n\n## References\n\n1. First. {A}\n2. Second. {B}\n"


def cited(markdown):
    """Each claim with where it leads; None for a marker that leads nowhere."""
    return [
        (
            claim.text,
            list(
                dict.fromkeys(
                    target
                    for each in claim.markers
                    for target in (each.entry.targets if each.entry else [each.target])
                )
            ),
        )
        for claim in claims_in(markdown)
        if claim.markers
    ]


@pytest.mark.parametrize(
    "markdown",
    [
        f"Seas rose 3 mm [1]. Walls fell [2].{LIST}",
        f"Seas rose 3 mm.[1] Walls fell. [2]{LIST}",
        f"Seas rose 3 mm[1]. Walls fell\\[2\\].{LIST}",
        f"Seas rose 3 mm [1, p. 12]. Walls fell [Source 2].{LIST}",
        f"Seas rose 3 mm [cite: 1]. Walls fell (Source 2).{LIST}",
        f"Seas rose 3 mm\u30101\u3011. Walls fell^2^.{LIST}",
        f"Seas rose 3 mm.<sup>1</sup> Walls fell.<sup>[2]</sup>{LIST}",
        f"Seas rose 3 mm.\u00b9 Walls fell.\u00b2{LIST}",
        f"Seas rose 3 mm.1 Walls fell.2{LIST}",
        f'Seas rose 3 mm[^1_1]. Walls fell[^1_2].\n<span style="display:none">[^1_1]</span>\n\n'
        f"[^1_1]: {A}\n\n[^1_2]: {B}",
        f"Seas rose 3 mm. [![](icon.png)]({A})\n\nWalls fell [![](b.png)]({B}).",
        f"Seas rose 3 mm [1]. Walls fell [2].\n\nSources: [1] {A}, [2] {B}",
        f"Seas rose 3 mm (1). Walls fell (2).{LIST}",
        f"Seas rose 3 mm [[1]](#ref-1). Walls fell [2](#ref-2).{LIST}",
        f"Seas rose\n3 mm [1].\nWalls\nfell [2].{LIST}",
        f"Seas rose 3 mm ([a.example]({A})). Walls fell ([The Wall Paper]({B})).",
        f"Seas rose 3 mm. [Tide News]({A})\n\nWalls fell [[2]]({B}).",
        f"Seas rose 3 mm ({A}). Walls fell <{B}>.",
        f"Seas rose 3 mm. Source: {A}\n\nWalls fell.\n\n*Source: [Wall Paper]({B})*",
        f'Seas rose 3 mm <a href="{A}">[1]</a>. Walls fell <a\nhref="{B}">2</a>.',
        f"Seas rose 3 mm.[^a] Walls fell.[^2]\n\n[^a]: {A}\n[^2]: Second,\n    at <{B}>.",
        f'Seas rose 3 mm [1]. Walls fell [2].\n\n[1]: {A} "The first of them all"\n[2]: {B}',
        f"Seas rose 3 mm ([source][a]). Walls fell ([link][b]).\n\n[a]: {A}\n[B]: <{B}>",
        f"Seas rose 3 mm [1]. Walls fell [2].\n\nCitations:\n[1] {A}\n[2] {B}",
        f"Seas rose 3 mm [1]. Walls fell [2].\n\n**Sources**\n\n[1] One {A} [2] Two {B}",
        f"Seas rose 3 mm [1]. Walls fell [2].\n\n---\n\n1. [One]({A})\n1. [Two]({B})",
        f"Seas rose 3 mm [7]. Walls fell [2].\n# 5. Works cited\n## Best\n7) {A}\n## Rest\n2) {B}",
        f"Seas rose 3 mm [1]. Walls fell [2].\n# Sources\n1. One\n   - URL: {A}\n2. Two\n\n   {B}",
        f"Seas rose 3 mm [1]. Walls fell [2].\n# Sources\n### [1] One\n{A}\n### [2] Two\n{B}",
        f"Seas rose 3 mm [1]. Walls fell [2].\n# Sources\n|#|At|\n|-|-|\n|1|{A}|\n|2|{B}|",
        f"Seas rose 3 mm [1]. Walls fell [2].\n# Sources\n- **[1]** `{A}`\n- [2] b.example/y",
        f"# A\nSeas rose 3 mm [1].\n## Sources\n1. {A}\n# B\nWalls fell [1].\n## Sources\n1. {B}",
        f"Seas rose 3 mm [Doe20]. Walls fell [S2].\n\n[Doe20] {A}\n\n[S2] {B}",
        f"Seas rose 3 mm (Doe et al., 2020a). Walls fell (see van Roe & Doe 2020, p. 3).\n"
        f"# Bibliography\nvan Roe, R., & Doe, J. (2020). Two. {B}\nDoe, J. (2020a). One. {A}",
        f"---\ntitle: At {B}\n---\n<!-- {B} -->\n    Seas rose 3 mm [1]. Walls fell [2].{LIST}",
        f"```markdown\nSeas rose 3 mm [1]. Walls fell [2].{LIST}```",
        f"Seas rose 3 mm [1]. Walls fell [2].\n<details><summary>Sources</summary>\n\n"
        f"[1] {A}<br>\n[2] {B}\n</details>",
    ],
)
def test_every_way_of_citing_reads_alike(markdown):
    assert cited(markdown) == [(SEAS, [A]), (WALLS, [B])]


@pytest.mark.parametrize(
    "markers", ["[1][2]", "[1, 2]", "[1-2]", "[1], [2]", "[1\u20132]", "[^1][^2]"]
)
def test_a_sentence_may_cite_several(markers):
    assert cited(f"Seas rose 3 mm {markers}.\n\n[1]: {A}\n[2]: {B}") == [(SEAS, [A, B])]


@pytest.mark.parametrize(
    ("written", "target"),
    [
        ("doi:10.1371/journal.pone.0033693", "10.1371/journal.pone.0033693"),
        ("arXiv:1706.03762v5", "arXiv:1706.03762v5"),
        ("arXiv preprint 1706.03762", "arXiv:1706.03762"),
        ("www.a.example/x", "https://www.a.example/x"),
        ("https://a.example/Tide_(sea)", "https://a.example/Tide_(sea)"),
        ("src-0123456789ab", "src-0123456789ab"),
    ],
)
def test_bare_identifiers(written, target):
    assert cited(f"Seas rose 3 mm ({written}).") == [(SEAS, [target])]


@pytest.mark.parametrize(
    "marker",
    [
        "[9]",
        "[^gone]",
        "\u301012\u2020L1-L9\u3011",
        "\ue200cite\ue202turn0search1\ue201",
        "[@doe]",
        "(Doe et al., 2020)",
    ],
)
def test_a_marker_that_leads_nowhere_is_kept(marker):
    assert cited(f"Seas rose 3 mm {marker}.{LIST}")[0] == (SEAS, [None])


def test_what_only_looks_like_a_citation():
    markdown = (
        f"Use `a[1]` or `curl {A}` on [0, 1] in [2024] (Paris, 2015), over 3 m\u00b2 and "
        "10<sup>2</sup>."
        f" ![chart]({A}) [Up](#top) [Mail](mailto:x@a.example)\n\n- [x] done\n\n```\nb[2] {B}\n```"
    )
    assert cited(markdown) == []


def test_a_heading_about_sources_is_not_a_list_of_them():
    assert cited(f"## Sources of error\n1. Seas rose 3 mm ({A}).") == [(SEAS, [A])]


def test_a_sentence_under_notes_is_still_a_claim():
    assert cited(f"## Notes\n- Seas rose by about 3 mm ({A}).\n- How walls fall down: {B}") == [
        ("Seas rose by about 3 mm.", [A]),
        ("", [B]),
    ]


def test_superscripts_that_an_export_flattened():
    report = f"Seas rose.1 It had 2. Walls fell.2 Ports closed2, boats sank 1, down from 2.{LIST}"
    assert cited(report)[2:] == [("Ports closed, boats sank, down from 2.", [B, A])]


def test_an_entry_cites_its_labelled_doi_and_not_one_that_it_mentions():
    entry = f"[1] [One]({A}). DOI: 10.1000/one. There is no record of 10.1000/two."
    assert cited(entry) == [("", [A, "10.1000/one"])]


def test_an_entry_that_nothing_cites_is_still_checked():
    assert cited(f"Seas rose 3 mm [1].{LIST}") == [(SEAS, [A]), ("", [B])]


def test_which_words_a_citation_answers_for():
    assert cited(f"We made 4 visits. Dr. Doe of the U.S. Navy saw 3 [1].{LIST}")[0] == (
        "Dr. Doe of the U.S. Navy saw 3.",
        [A],
    )
    assert cited(f"Seas rose 3 mm [1], while land sank 2 mm [2].{LIST}") == [
        ("Seas rose 3 mm", [A]),
        ("while land sank 2 mm.", [B]),
    ]
    assert cited(f"One [1] and another [2] report 3 mm.{LIST}")[0][1] == [A, B]
    assert cited(f"A [study of 40 ports]({A}) says so.") == [("A study of 40 ports says so.", [A])]
    assert cited(f"Doe (2020) saw 3 mm.\n# References\nDoe, J. (2020). Seas. {A}") == [
        ("Doe saw 3 mm.", [A])
    ]
    assert cited(f"It found ({A}):\n- 3 mm\n- 4 mm ({B})\n\nWe made 5 visits.")[1:] == [
        ("3 mm", [A]),
        ("4 mm", [B]),
    ]
    table = f"|Port|Rise|\n|-|-|\n|North|3 mm|\n|South|4 mm ({B})|\n|East|5 mm|\n\nSource: {A}"
    assert cited(table)[1:] == [("North | 3 mm", [A]), ("South | 4 mm", [B]), ("East | 5 mm", [A])]


@pytest.mark.parametrize(
    "markdown",
    [
        'It says "Seas rose. Walls fell" [1].',
        "It says \u201cSeas rose. Walls fell\u201d [1] of the \u201cbig flood\u201d.",
        "Doe's team says 'Seas rose. Walls fell' [1].",
        "Es hei\u00dft \u201eSeas rose. Walls fell\u201c [1].",
        'There is a study [1]. It says "Seas **rose**. Walls fell".',
        "> Seas rose. Walls fell [1]",
        "> Seas rose. Walls fell\n> \u2014 Doe [1]",
        "> Seas rose. Walls fell\n\n\u2014 Doe [1]",
        "Doe writes [1]:\n\n> Seas rose. Walls fell",
        'Yes.[^q]\n\n[^q]: "A title of some words", https://a.example/x: "Seas rose. Walls fell"',
    ],
)
def test_quotes_are_found_with_their_source(markdown):
    quoting = [claim for claim in claims_in(markdown + LIST) if claim.quotes]
    assert [(each.quotes, each.markers[0].entry.targets) for each in quoting] == [
        (["Seas rose. Walls fell"], [A])
    ]


def test_a_callout_and_a_string_in_code_are_not_quotes():
    markdown = f'> **Note:** seas rose a lot [1].\n\nRun `say "a b c"` [2].{LIST}'
    assert [claim.quotes for claim in claims_in(markdown)] == [[], []]


def test_names_and_pointers_are_not_figures():
    claim = (
        "GPT-4 and H100 (Table 2, p. 7, finding 0004) gave two gains: (1) 12.5% and forty-two at "
        "$3bn."
    )
    assert [each.written for each in figures_claimed(claim)] == ["12.5%", "forty-two", "3bn"]


@pytest.mark.parametrize(
    ("claimed", "stated", "is_found"),
    [
        ("1.2 million", "1,200,000", True),
        ("$3B", "3 billion dollars", True),
        ("5 million", "5 to 7 million", True),
        ("5-7%", "between 5% and 7 per cent", True),
        ("5", "five", True),
        ("3.2", "3,2", True),
        ("0.50", ".5", True),
        ("3", "\u22123", True),
        ("about 40%", "39.6%", True),
        ("3.11", "3.11.4", True),
        ("40%", "39.6%", False),
        ("about 40%", "36%", False),
        ("40%", "40", False),
        ("1.2 billion", "1.2 million", False),
        ("3.2", "32 and 3.25", False),
        ("200", "1,200", False),
        ("-3", "3", False),
        ("3.11.5", "3.11.4", False),
    ],
)
def test_a_figure_is_found_however_it_is_written(claimed, stated, is_found):
    claim, source = f"The rise was {claimed}.", Passages(f"They saw a rise of {stated} there.")
    assert all(source.stating(each, claim) for each in figures_claimed(claim)) is is_found


_PIECES = [
    *"[]()<>\"'`*|#>-^:.\n \u201c\u201d\u00b9",
    "1",
    "2020",
    "Doe",
    A,
    "\n\n",
    "Sources",
    "[1]",
    "1. ",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=40).map("".join))
def test_any_text_can_be_read(markdown):
    for claim in claims_in(markdown):
        assert 1 <= claim.line <= markdown.count("\n") + 1
        assert "\0" not in claim.text


@given(
    st.lists(st.sampled_from([each for each in _PIECES if each not in "`<[]"]), max_size=30).map(
        "".join
    )
)
def test_no_link_is_lost(around):
    for markdown in (f"{around} [a]({B}) {around}", f"{around}\n\n{B}\n\n{around}"):
        assert any(B in targets for _, targets in cited(markdown))
