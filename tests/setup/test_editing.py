"""Edits to other programs' JSON and TOML change one key and nothing else."""

import json
import time
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findout.setup import jsonc, toml_edit
from findout.setup.config_file import ConfigFile
from findout.store.errors import FindoutError

names = st.sampled_from(["a", "b", "c", "//", '"/*', "é,}"])
plain_values = st.none() | st.integers(0, 9) | st.sampled_from(["http://x/*y*/", '\\",]', ""])
objects = st.recursive(
    st.dictionaries(names, plain_values | st.lists(plain_values, max_size=2), max_size=3),
    lambda inner: st.dictionaries(names, inner | plain_values, max_size=3),
    max_leaves=4,
)


@st.composite
def written(draw):
    """An object, its text with comments wherever they are allowed, and those comments."""
    comments = []

    def gap():
        form = draw(
            st.sampled_from(["", "", " ", "\n  ", "\r\n", '/*<{}> ",}}\n*/', "//<{}> {{\n"])
        )
        if "<" in form:
            comments.append(form.format(len(comments)))
            return comments[-1].strip() + "\n" * form.endswith("\n")
        return form

    def text(value):
        if not isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False)
        members = [f"{gap()}{text(key)}: {text(each)}{gap()}" for key, each in value.items()]
        trailing = "," if members and draw(st.booleans()) else ""
        return "{" + ",".join(members) + trailing + gap() + "}"

    data = draw(objects)
    return data, gap() + text(data) + gap(), [comment.strip() for comment in comments]


@settings(max_examples=250)
@given(written(), st.sampled_from([("new",), ("new", "inner")]), objects)
def test_adding_and_removing_a_key_keeps_every_value_and_comment(sample, path, value):
    data, text, comments = sample
    added = jsonc.put(text, path, value)
    assert jsonc.parse(added) == data | {"new": value if len(path) == 1 else {"inner": value}}
    removed = jsonc.remove(added, ("new",))
    assert jsonc.parse(removed) == data
    assert all(comment in added and comment in removed for comment in comments)
    assert set(jsonc.extras_in(added) + jsonc.extras_in(removed)) <= set(jsonc.extras_in(text))


@settings(max_examples=250)
@given(written(), names)
def test_any_member_can_be_replaced_or_removed(sample, name):
    data, text, comments = sample
    assert jsonc.parse(jsonc.put(text, (name,), [1])) == data | {name: [1]}
    removed = jsonc.remove(text, (name,))
    assert jsonc.parse(removed) == {key: each for key, each in data.items() if key != name}
    assert isinstance(data.get(name), dict) or all(comment in removed for comment in comments)


@given(objects, st.sampled_from([None, 2, 4, "\t"]))
def test_plain_json_keeps_its_layout(data, indent):
    data = {"first": 1, **data}
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    added = jsonc.put(text, ("new", "inner"), 1)
    assert added == json.dumps(data | {"new": {"inner": 1}}, indent=indent, ensure_ascii=False)
    assert jsonc.remove(added, ("new",)) == text


@pytest.mark.parametrize("text", ["{,}", '{"a": [,]}', '{"a": 1,,}', "{} /* open", "{'a': 1}"])
def test_what_no_agent_reads_is_not_accepted(text):
    with pytest.raises(json.JSONDecodeError):
        jsonc.parse(text)


KEY = ("mcp_servers", "findout")
LOOKALIKE = 'notes = """\n[mcp_servers.findout]\ncommand = "x"\n"""\n'


@pytest.mark.parametrize(
    "text",
    [
        "",
        LOOKALIKE,
        '[mcp_servers.a]\ncommand = "a"  # mine\n\n# About trust\n[projects."/p"]\nt = 1\n',
        '[mcp_servers]\na = { command = "a" }\n',
        'mcp_servers.a.command = "a"\n[[hooks]]\nx = [\n  1, # one\n]\n',
    ],
)
def test_a_toml_table_is_added_at_the_end_and_leaves_no_trace(text):
    added = toml_edit.put(text, KEY, {"command": 'C:\\a "b"', "args": ["mcp"]})
    assert added.startswith(text)
    assert tomllib.loads(added)["mcp_servers"]["findout"]["command"] == 'C:\\a "b"'
    assert toml_edit.remove(added, KEY) == text


@pytest.mark.parametrize(
    "entry",
    [
        '[mcp_servers.findout]\ncommand = "old"\n[mcp_servers.findout.env]\nA = "1"\n',
        '[ mcp_servers . "findout" ]\ncommand = "old"\nargs = [\n  "mcp",\n]\n',
        '[mcp_servers]\nfindout = { command = "old" }\n',
        'mcp_servers.findout.command = "old"\n',
        'mcp_servers = { findout = { command = "old" }, a = { command = "a" } }\n',
    ],
)
def test_a_toml_entry_in_any_spelling_is_updated_and_removed(tmp_path, entry):
    after = "\n# About the next table\n[other]\nx = 1\n"
    (tmp_path / "config.toml").write_text(f"# Top\n{entry}{after}")
    file = ConfigFile.read(tmp_path / "config.toml")
    updated = file.put((*KEY, "command"), "new")
    assert updated.text == file.text.replace("old", "new")
    removed = updated.put((*KEY, "args"), ["mcp"]).remove(KEY)
    assert "findout" not in removed.text
    assert removed.text.startswith("# Top\n")
    assert removed.text.endswith(after)
    assert removed.put(KEY, {"command": "again"}).get(KEY) == {"command": "again"}


def test_an_edit_that_would_change_more_is_refused(tmp_path, monkeypatch):
    (tmp_path / "a.json").write_text('{"mine": 1}')
    monkeypatch.setattr(jsonc, "put", lambda *_: '{"new": 2}')
    with pytest.raises(FindoutError, match="cannot edit safely"):
        ConfigFile.read(tmp_path / "a.json").put(("new",), 2)


def test_a_write_by_the_agent_meanwhile_is_not_overwritten(tmp_path):
    path = tmp_path / "a.json"
    path.write_text("{}")
    edited = ConfigFile.read(path).put(("new",), 2)
    path.write_text('{"theirs": 1}')
    with pytest.raises(FindoutError, match="changed by another program"):
        edited.save()
    assert path.read_text() == '{"theirs": 1}'


@pytest.mark.parametrize("unit", ["/* ", '\\"', '"\\', ", ", "[", "{ "])
def test_a_large_broken_file_is_refused_quickly(tmp_path, unit):
    (tmp_path / "a.json").write_text('{"a": ' + unit * 100_000)
    started = time.process_time()
    with pytest.raises(FindoutError, match="not valid JSON"):
        ConfigFile.read(tmp_path / "a.json")
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("a.json", "```json\n{}\n```\n", "backticks"),
        ("a.json", "{\n\u201ca\u201d: 1}", "straight quotation marks"),
        ("a.json", '{"a": "C:\\Users"}', "backslash twice"),
        ("a.toml", 'a = "C:\\Users"', "backslash twice"),
        ("a.toml", "a = 1\nb\u00a0= 2\n", "non-breaking"),
        ("a.toml", "a = 1\rb = 2\r", "carriage return"),
        ("a.toml", "[a]\n[a]\n", "one of the two"),
    ],
)
def test_a_typing_fault_is_named(tmp_path, name, text, advice):
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(FindoutError, match=advice):
        ConfigFile.read(tmp_path / name)
