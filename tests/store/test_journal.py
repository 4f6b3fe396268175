import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findout import FindoutError
from findout.store.journal import Journal


@pytest.fixture
def path(tmp_path):
    journal = Journal.create(tmp_path / "journal.jsonl", {"run": "test"})
    for number in range(3):
        journal.step("trial", number, lambda number=number: {"value": number, "text": "é\u2028"})
    return journal.path


def test_a_step_is_done_once_for_the_same_inputs(path):
    journal = Journal(path)
    assert journal.step("trial", 1, lambda: {"value": "again"})["value"] == 1
    assert journal.step("trial", 7, lambda: {"value": "new"})["value"] == "new"


def test_a_line_torn_at_any_byte_is_a_crash_and_is_mended(path):
    whole = path.read_bytes()
    last_line = whole.rindex(b"\n", 0, -1) + 1
    for size in range(last_line, len(whole)):
        path.write_bytes(whole[:size])
        Journal(path).step("trial", 2, lambda: {"value": 2})
        Journal(path).note("more", {})
        assert [trial["value"] for trial in Journal(path).all("trial")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (
            lambda lines: [line.replace(b'"value":1', b'"value":9') for line in lines],
            "3 was changed",
        ),
        (
            lambda lines: [line.replace(b'"value":2', b'"value":9') for line in lines],
            "4 was changed",
        ),
        (lambda lines: lines[:1] + lines[2:], "removed or moved"),
        (lambda lines: [*lines[:2], b"<<<<<<< HEAD\n", *lines[2:]], "line 3 is not"),
        (lambda lines: [], "empty"),
    ],
)
def test_an_edit_is_noticed(path, edit, cause):
    path.write_bytes(b"".join(edit(path.read_bytes().splitlines(keepends=True))))
    with pytest.raises(FindoutError, match=cause):
        Journal(path)


def test_git_may_change_the_line_ends(path):
    head = Journal(path).head
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    Journal(path).note("more", {})
    assert Journal(path).entries[-1].prev == head


def test_a_later_format_is_refused(path):
    path.write_text(json.dumps({"data": {"format": 99}, "new_field": 1}) + "\n")
    with pytest.raises(FindoutError, match="Upgrade findout"):
        Journal(path)


@given(
    st.text(st.characters(categories=["L", "C", "Z", "P"])),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_any_text_and_number_is_replayed_as_it_was_first_seen(tmp_path_factory, text, number):
    journal = Journal.create(tmp_path_factory.mktemp("j") / "journal.jsonl", {})
    first = journal.step("step", None, lambda: {"text": text, "number": number})
    assert Journal(journal.path).find("step") == first
