import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from findout.server.pages import page_of, size_of
from findout.survey.markup import block, cited

MARKUP = st.lists(
    st.sampled_from([*"#>-+*_`~=<[]()!|&\\:.\n 1a", "1. ", "[2]", "<b>", "    ", "---"]),
    max_size=12,
).map("".join)


@given(MARKUP)
def test_any_statement_is_one_plain_paragraph_with_only_our_marker(text):
    page = MarkdownIt().enable("strikethrough").render(cited(block(f"{text}x"), [9]))
    assert re.findall(r"<(\w+)", page) == ["p"]
    assert re.findall(r"\[\d+\]", page) == ["[9]"]


@given(st.text('a潮\n"\x01', max_size=200), st.integers(20, 60))
def test_pages_fit_and_add_up_to_the_text(text, most):
    pages, offset = [], 0
    while offset is not None:
        page, offset = page_of(text, offset, most)
        pages.append(page)
    assert "".join(pages) == text
    assert max(map(size_of, pages)) <= most
