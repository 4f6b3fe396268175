import os
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from findout import FindoutError, Workspace
from findout.store import markdown
from findout.store.files import write_atomic
from findout.store.text import decode, visible
from findout.store.workspace import Store

COUNT_UNDER_LOCK = """
from findout.store.files import write_atomic
from findout.store.workspace import Store
store = Store.open(".")
for _ in range(25):
    with store.lock("count"):
        write_atomic(store.root / "count", str(int((store.root / "count").read_text()) + 1))
"""


def test_the_nearest_workspace_upward_is_found_and_opening_writes_nothing(project, monkeypatch):
    assert Workspace().path == project.folder
    assert list(project.folder.iterdir()) == []
    (project.folder / ".research").mkdir()
    monkeypatch.chdir(project.write("a/b/file", "").parent)
    assert Workspace().path == project.folder


def test_locks_hold_across_processes(project):
    project.write("count", "0")
    workers = [subprocess.Popen([sys.executable, "-c", COUNT_UNDER_LOCK]) for _ in range(4)]
    assert [worker.wait() for worker in workers] == [0] * 4
    assert project.read("count") == "100"


def test_a_failed_write_leaves_the_old_file_and_no_litter(project, monkeypatch):
    path = project.write("file", "old")

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        write_atomic(path, "new")
    assert [(each.name, each.read_text()) for each in project.folder.iterdir()] == [("file", "old")]


def test_a_write_keeps_links_and_permissions(project):
    target = project.write("target", "old")
    target.chmod(0o640)
    (project.folder / "link").symlink_to(target)
    write_atomic(project.folder / "link", "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_workspace_from_a_later_findout_is_refused(project):
    project.write(".planning/findout.json", '{"format": 2}')
    with pytest.raises(FindoutError, match="format 2"):
        Workspace()


def test_a_path_that_could_mean_two_files_is_refused(project):
    project.write("plan.toml", "")
    other = project.write("elsewhere/plan.toml", "")
    with pytest.raises(FindoutError, match="both"):
        Store.open(other.parent).locate("plan.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"research_gates": {"execute": "false"}}', "research_gates.execute"),
        ('{"research_sandbox": "bwarp"}', "research_sandbox"),
        ('{"research_sandbox_memory": "lots"}', "512m"),
        ('{\n"research_sandbox": "auto",\n}', "line [23]"),
        ('{"research_sandbox": "auto", "research_sandbox": "subprocess"}', "twice"),
        ("[]", "keys and values"),
    ],
)
def test_a_bad_config_names_the_cause(project, text, cause):
    project.write(".planning/config.json", text)
    with pytest.raises(FindoutError, match=cause):
        Store.open(None).config()


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_text_reads_the_same_however_it_was_saved(encoding):
    assert decode("café \u2013 one\r\ntwo\r".encode(encoding), "file") == "café \u2013 one\ntwo\n"


def test_control_characters_are_spelled_out():
    assert visible("ok\x1b[2K\rhidden\u202e") == "ok\\x1b[2K\\rhidden\\u202e"


@pytest.mark.parametrize(
    "text", ["<b>x</b> &amp; `y`", "**a** _b_ ~~c~~ ![d](e)", "a\\*b | c_d < 1", "2 * 3"]
)
def test_words_stay_words_in_markdown(text):
    _, line, _ = (
        MarkdownIt("commonmark").enable("strikethrough").parse(f"# {markdown.inline(text)}")
    )
    assert [(child.type, child.content) for child in line.children] == [("text", text)]
    assert markdown.unescape(markdown.inline(text)) == text


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("$x_1$ or $2y$", r"\$x_1\$ or $2y\$"),
        ("$5-$10, US$3", "$5-$10, US$3"),
        (r"\$a$", r"\\\$a\$"),
    ],
)
def test_dollar_signs_make_no_maths_and_prices_stay(text, written):
    assert (markdown.inline(text), markdown.unescape(written)) == (written, text)
