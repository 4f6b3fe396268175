import os

import pytest

from findout.store.files import all_or_none, write_atomic, write_together


@pytest.mark.parametrize("has_links", [True, False])
def test_a_block_that_fails_puts_back_what_it_wrote(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    def write_then_fail():
        with all_or_none():
            write_together({old: "second", tmp_path / "new": "first"})
            write_atomic(old, "third")
            write_atomic(old / "below a file", "never")

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    (old := tmp_path / "old").write_text("first")
    with pytest.raises(FileExistsError):
        write_then_fail()
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "first")
    write_together({old: "second"})
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "second")
