import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout import FindoutError
from findout.library.quotes.locate import locate
from findout.library.quotes.numbers import unsupported_figures
from support import needs
from support.documents import PROSE, pdf


def found(quote, text):
    return locate(quote, text, (), is_markdown=True) is not None


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("the first effect", "The \ufb01rst   e\ufb00ect."),
        ("a well-known measurement", "a well\u2010known measure-\nment"),
        ('she said "it\'s done"', "She said, \u201cIt\u2019s done.\u201d"),
        ("rates fell, as expected", "rates fell [12, 14], as expected"),
        ("rates fell, as expected", "rates fell (Lee et al. 2010; Kim 2012), as expected"),
        ("in 2019 5 sites closed", "in 2019 [3] 5 sites closed"),
        (
            "see the full report here",
            "> see the [full **report**](https://example.com/a_(b))\n> here",
        ),
        ("p <= 0.05 at -3 °C, 10-20 days", "p\u2009\u2264\u20090.05 at \u22123°C, 10\u201320 days"),
        ("COVID 19 cases", "COVID-19 cases"),
        ("café society", "cafe\u0301 society"),
        ("需要大量的训练数据", "模型需要大量的\n训练数据。"),
        ("a dose of 5 mg", "a dose of 5mg"),
        ("10^6 cells and 10^-3 M at 5\u2103", "10\u2076 cells and 10\u207b\u00b3 M at 5 °C"),
        (
            "a link, the doc and the note",
            '[a link](a.md "A"), [the doc][ref] and [[Other|the note]]',
        ),
        ("R & D rose, as expected", "R &amp; D rose [@lee2010], as expected"),
    ],
)
def test_layout_is_forgiven(quote, text):
    assert found(quote, text)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("a rise of 32 mm", "a rise of 3.2 mm"),
        ("p < 05", "p < .05"),
        ("a change of 3 points", "a change of \u22123 points"),
        ("a change of 3 points", "a change of -3 points"),
        ("p > 0.05", "p < 0.05"),
        ("p < 0.05", "p \u2264 0.05"),
        ("about 12 cases", "about 1 2 cases"),
        ("about 102 cases", "about 10\u00b2 cases"),
        ("for 1020 days", "for 10-20 days"),
        ("it costs €5", "it costs $5"),
        ("up 5 in a year", "up 5% in a year"),
        ("a rate of 1e5", "a rate of 1e-5"),
        ("CD4 cells died", "CD4+ cells died"),
        ("it was significant", "it was not significant"),
        ("it was ... significant", "it was not significant"),
        ("significant effect", "an insignificant effect"),
        ("significant effect", "a non-significant effect"),
        ("the drug can", "the drug can't help"),
        ("the drug is safe", "the drug is safer"),
        ("5 patients died", "15 patients died"),
        ("5 mg was given", "0.5 mg was given"),
        ("3 degrees", "it fell to -3 degrees"),
        ("the dose was 2", "the dose was 2.5"),
        ("the dose was 1", "the dose was 1,000"),
        ("he was not able", "he was notable"),
        ("atypical case", "a typical case"),
        ("rates fell [13]", "rates fell [12]"),
        ("it works in mice", "it works (not always) in mice"),
        ("模型需要数据", "模型不需要数据"),
        ("un ano", "un año"),
        ("it is nowhere", "it is now here"),
        ("the rapist", "therapist"),
        ("No patients died", "No, patients died"),
        ("the slope is x", "the slope is -x"),
        ("it was 5 points", "it was - 5 points"),
        ("HER2 tumours", "HER2- tumours"),
        ("about 1 000", "about 1 000 000"),
        ("It causes harm.", "It causes harm? Hardly."),
        ("up to 5 MW", "up to 5 mW"),
        ("at 5 ms", "at 5 m/s"),
        ("the mean was", "the mean (March 2020) was"),
    ],
)
def test_nothing_that_carries_meaning_is(quote, text):
    assert not found(quote, text)


def test_a_later_whole_match_is_found_past_an_earlier_partial_one():
    assert locate("5 patients", "15 patients, then 5 patients", (), is_markdown=True).start == 18


def test_a_quote_runs_over_a_page_break_and_a_figure_but_not_over_a_line_of_prose(project):
    head, foot = "Journal of Coastal Studies 12", "Page {} of 3"
    pages = [
        [
            head,
            "Across all of the stations we found that the level",
            "did not",
            "rise in winter, and in the summer months it rose by",
            foot.format(1),
        ],
        [
            head,
            "Figure 2 Stations along the northern coast.",
            "about 3.2 mm a year on average over the whole period.",
            foot.format(2),
        ],
        [head, "The wall was raised in 1998.", foot.format(3)],
    ]
    workspace = project.workspace
    source = workspace.ingest([project.write("a.pdf", pdf(*pages))]).sources[0].id
    check = workspace.check_quote(source, "in the summer months it rose by about 3.2 mm a year")
    assert (check.found, check.page, check.quoted) == (
        True,
        1,
        "in the summer months it rose by about 3.2 mm a year",
    )
    assert "Figure 2 Stations along the northern coast." in check.skipped
    assert not workspace.check_quote(source, "we found that the level rise in winter").found


def test_a_miss_shows_the_nearest_passage_and_what_differs(project):
    source = project.workspace.ingest([project.write("a.md", PROSE)]).sources[0].id
    quote = "The record shows a rise of 32 mm a year, which is not faster"
    ran = project.cli("quote", source, quote, "--json")
    assert (ran.status, ran.json["found"]) == (1, False)
    assert ran.json["passage"].startswith("The record shows a rise of 3.2 mm")
    assert ran.json["differences"][:2] == [
        {"quote": "32", "source": "3.2"},
        {"quote": "not", "source": ""},
    ]
    assert (
        "The quote has '32' where the source has '3.2'." in project.cli("quote", source, quote).out
    )
    assert project.cli("quote", source, "3.2 mm a year").status == 0
    assert project.workspace.check_quote(source, "Owls hunt by night").passage == ""
    with pytest.raises(FindoutError, match="needs a word"):
        project.workspace.check_quote(source, " ... ")


@needs.public_data
def test_no_altered_quote_from_a_real_paper_is_accepted(project):
    quotes = [
        json.loads(line)
        for line in (needs.PUBLIC_DATA / "pdfs/quotes.jsonl").read_text().splitlines()
    ]
    for source in project.workspace.ingest([needs.PUBLIC_DATA / "pdfs"]).sources:
        snapshot = project.workspace.source(source.id)
        own = [each for each in quotes if source.origin.endswith(each["pdf"])]
        accepted = [
            each["true"]
            for each in own
            if locate(each["quote"], snapshot.text, snapshot.pages, is_markdown=False)
        ]
        assert all(accepted)
        assert len(accepted) > 0.85 * sum(each["true"] for each in own)


WORDS = st.lists(
    st.sampled_from(
        ["tide", "not", "3.2", "-7", "1,000", "<", "5%", "(n", "café", "rose.", "10-20"]
    ),
    min_size=3,
    max_size=12,
)


@given(WORDS, st.sampled_from([" ", "  ", "\u00a0", " \n"]))
def test_a_whole_text_is_found_under_any_spacing_and_not_with_a_word_taken_out(words, space):
    words = ["start", *words, "end"]
    assert found(" ".join(words), space.join(words))
    assert not found(" ".join(words[:2] + words[3:]), space.join(words))


def test_a_statement_may_use_only_its_quotes_numbers_and_addresses():
    quotes = ["It changed by \u22123.50% in 1,200 cases (p < .05)."]
    assert unsupported_figures("It fell 3.5% in 1200 cases, p < 0.05.", quotes) == []
    assert unsupported_figures(
        "It fell ninety or 35% in -1200 cases: https://example.com/x", quotes
    ) == [
        "https://example.com/x",
        "ninety",
        "35",
        "-1200",
    ]
