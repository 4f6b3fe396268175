import json
import os
import stat
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from findout.setup import jsonc
from findout.setup.install import install, registrations, uninstall
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from support.project import FINDOUT

PLACES = [
    ("claude", "user", ".claude.json", "mcpServers"),
    ("claude", "project", ".mcp.json", "mcpServers"),
    ("codex", "user", ".codex/config.toml", "mcp_servers"),
    ("codex", "project", ".codex/config.toml", "mcp_servers"),
    ("gemini", "user", ".gemini/settings.json", "mcpServers"),
    ("gemini", "project", ".gemini/settings.json", "mcpServers"),
    ("opencode", "user", ".config/opencode/opencode.json", "mcp"),
    ("opencode", "project", "opencode.json", "mcp"),
    ("kiro", "user", ".kiro/settings/mcp.json", "mcpServers"),
    ("kiro", "project", ".kiro/settings/mcp.json", "mcpServers"),
    ("cursor", "user", ".cursor/mcp.json", "mcpServers"),
    ("cursor", "project", ".cursor/mcp.json", "mcpServers"),
    ("vscode", "user", ".config/Code/User/mcp.json", "servers"),
    ("vscode", "project", ".vscode/mcp.json", "servers"),
    ("claude-desktop", "user", ".config/Claude/claude_desktop_config.json", "mcpServers"),
]
JSON = """\
// Mine
{
\t"theme": "dark", /* why not */
\t"KEY": {
\t\t"other": { "command": "x", "args": ["http://a//b"] } // the other one
\t}
}
"""
TOML = '# Mine\n[KEY.other]\ncommand = "x"  # the other one\n\n# Trust\n[projects.a]\nb = 1\n'


@pytest.fixture
def store(project):
    return Store.open(project.folder)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def parsed(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.parse(text)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def action(done):
    (change,) = done.changes
    return change.action


@pytest.mark.parametrize(("harness", "scope", "name", "key"), PLACES)
def test_install_is_idempotent_and_uninstall_restores_the_bytes(
    store, home, harness, scope, name, key
):
    path = (home if scope == "user" else store.root) / name
    original = (TOML if harness == "codex" else JSON).replace("KEY", key)
    before = parsed(write(path, original))

    with path.open() as read_meanwhile:
        assert action(install(store, [harness], scope=scope)) == "added"
        assert read_meanwhile.read() == original  # so the file was replaced whole
    after = parsed(path)
    entry = after[key].pop("findout")
    argv = entry["command"] if harness == "opencode" else [entry["command"], *entry["args"]]
    assert (after, argv[0], argv[-1]) == (before, FINDOUT, "mcp")
    assert set(entry) <= {"type", "command", "args", "env", "env_vars"}  # nothing auto-approved

    written = path.stat()
    assert action(install(store, [harness], scope=scope)) == "unchanged"
    assert path.stat().st_ino == written.st_ino
    installed = [each for each in registrations(store).harnesses if each.installed]
    assert [(each.harness, each.scope) for each in installed] == [(harness, scope)]

    assert action(uninstall(store, [harness], scope=scope)) == "removed"
    assert path.read_text() == original
    assert action(uninstall(store, [harness], scope=scope)) == "unchanged"


@pytest.mark.parametrize("harness", ["claude", "codex", "opencode"])
def test_a_new_file_is_private_and_goes_with_uninstall(store, home, harness):
    install(store, [harness])
    (path,) = files_in(home)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    uninstall(store, [harness])
    assert files_in(home) == {}


@pytest.mark.parametrize(
    ("variable", "harness", "name"),
    [
        ("CLAUDE_CONFIG_DIR", "claude", ".claude.json"),
        ("CODEX_HOME", "codex", "config.toml"),
        ("GEMINI_CLI_HOME", "gemini", ".gemini/settings.json"),
        ("XDG_CONFIG_HOME", "opencode", "opencode/opencode.json"),
    ],
)
def test_the_agents_own_variable_moves_the_file(store, home, monkeypatch, variable, harness, name):
    monkeypatch.setenv(variable, str(home / "other account"))
    install(store, [harness])
    assert list(files_in(home)) == [home / "other account" / name]


def test_opencodes_jsonc_file_is_used_where_there_is_one(store, home):
    path = write(home / ".config/opencode/opencode.jsonc", '{\n  "theme": "x", // c\n}\n')
    install(store, ["opencode"])
    assert list(files_in(home)) == [path]
    assert parsed(path)["mcp"]["findout"] == {"type": "local", "command": [FINDOUT, "mcp"]}


def test_a_dry_run_writes_nothing(project, tmp_path):
    ran = project.cli("install", "claude", "codex", "--scope", "project", "--dry-run")
    assert (ran.status, files_in(tmp_path)) == (0, {})
    assert f"would add findout to {project.folder}/.mcp.json" in ran.out
    assert FINDOUT in ran.out


def test_installing_again_mends_the_command_and_keeps_what_the_user_added(store, home):
    mine = {"env": {"TAVILY_API_KEY": "tvly-secret"}, "autoApprove": ["retrieve"], "disabled": True}
    old = ["--from", "findout", "findout", "-C", "/a/findout", "mcp", "--toolsets", "web"]
    entry = {"command": "/gone/uvx", "args": old, **mine}
    path = write(home / ".kiro/settings/mcp.json", json.dumps({"mcpServers": {"findout": entry}}))
    done = install(store, ["kiro"])
    assert action(done) == "updated"
    assert parsed(path)["mcpServers"]["findout"] == {"command": FINDOUT, "args": old[3:], **mine}
    assert "switched off" in done.changes[0].notes[0]
    assert "tvly-secret" not in done.model_dump_json()


@pytest.mark.parametrize("harness", ["codex", "gemini"])
def test_keys_are_passed_by_name(store, home, monkeypatch, harness):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret")
    install(store, [harness])
    (content,) = files_in(home).values()
    assert b"TAVILY_API_KEY" in content
    assert b"tvly-secret" not in content


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".cursor/mcp.json", '{\n"key": "sk-secret"\n"b": 1}', "line 3, column 1"),
        (".cursor/mcp.json", '{"a": "C:\\Users"}', "Invalid \\escape"),
        (".cursor/mcp.json", "[]", "does not hold keys"),
        (".cursor/mcp.json", '{"mcpServers": []}', "mcpServers that does not hold keys"),
        (".cursor/mcp.json", '{"mcpServers": {}, "mcpServers": {}}', "given twice"),
        (".cursor/mcp.json", '{"mcpServers": {"findout": {"url": "x"}}}', "does not run"),
        (".cursor/mcp.json", b'{"a": "caf\xe9"}', "not Unicode"),
        (".codex/config.toml", "a = 1\nkey = sk-secret\n", "line 2"),
        (".codex/config.toml", "[[mcp_servers]]\n", "does not hold keys"),
        pytest.param(".codex/config.toml", "#" * 1_000_001, "limit of 1 MB", id="large"),
    ],
)
def test_a_config_that_cannot_be_edited_stops_every_write(store, home, name, content, cause):
    write(home / name, content)
    before = files_in(home)
    with pytest.raises(FindoutError) as refusal:
        install(store, ["claude", "cursor", "codex"])
    assert cause in refusal.value.message
    assert name in refusal.value.message
    assert "sk-secret" not in str(refusal.value)
    assert files_in(home) == before


@pytest.mark.parametrize("content", ["", "\n", "// nothing yet", "{}", '{"mcpServers": null}'])
def test_an_empty_config_is_filled(store, home, content):
    path = write(home / ".cursor/mcp.json", content)
    install(store, ["cursor"])
    assert parsed(path) == {"mcpServers": {"findout": {"command": FINDOUT, "args": ["mcp"]}}}


@pytest.mark.parametrize(
    ("harness", "name", "text"),
    [
        ("cursor", ".cursor/mcp.json", JSON.replace("KEY", "mcpServers")),
        ("codex", ".codex/config.toml", TOML.replace("KEY", "mcp_servers")),
    ],
)
def test_windows_line_ends_links_and_permissions_survive(store, home, harness, name, text):
    original = text.replace("\n", "\r\n").encode("utf-8-sig")
    target = write(home / "dotfiles" / os.path.basename(name), original)
    target.chmod(0o640)
    (home / name).parent.mkdir()
    (home / name).symlink_to(target)
    install(store, [harness])
    assert b"findout" in target.read_bytes()
    assert b"\n" not in target.read_bytes().replace(b"\r\n", b"")
    uninstall(store, [harness])
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (original, 0o640)


def test_utf_16_becomes_utf_8(store, home):
    path = write(home / ".cursor/mcp.json", '{"a": "é"}'.encode("utf-16"))
    install(store, ["cursor"])
    assert json.loads(path.read_text("utf-8"))["a"] == "é"


def test_a_read_only_config_is_left_alone(store, home):
    write(home / ".cursor/mcp.json", "{}").chmod(0o444)
    with pytest.raises(FindoutError, match="read-only"):
        install(store, ["claude", "cursor"])
    assert list(files_in(home).values()) == [b"{}"]


def test_what_the_agent_will_not_read_is_named(store, home):
    write(home / ".gemini/settings.json", '{"a": 1, /* fine */}')
    before = files_in(home)
    with pytest.raises(FindoutError, match="trailing commas"):
        install(store, ["gemini"])
    assert files_in(home) == before
    write(home / ".gemini/settings.json", '{"mcp": {"allowed": ["other"]} /* fine */}')
    assert "mcp.allowed" in install(store, ["gemini"]).changes[0].notes[0]


def test_all_means_the_agents_on_this_machine(store, home):
    with pytest.raises(FindoutError, match="No agent was found"):
        install(store, ["all"])
    write(home / "bin/codex", "").chmod(0o755)
    (home / ".kiro").mkdir()
    assert [change.harness for change in install(store, ["all"]).changes] == ["codex", "kiro"]
    removed = [
        each.harness for each in uninstall(store, ["all"]).changes if each.action == "removed"
    ]
    assert removed == ["codex", "kiro"]


def test_a_project_gets_the_bare_name_only_if_any_shell_finds_it(store, home, monkeypatch):
    with monkeypatch.context() as activated:
        activated.setenv("PATH", os.path.dirname(FINDOUT))
        (change,) = install(store, ["claude"], scope="project").changes
    assert change.entry["command"] == FINDOUT
    assert "do not commit" in change.notes[0]
    (home / "bin/findout").symlink_to(FINDOUT)
    assert install(store, ["claude"], scope="project").changes[0].entry["command"] == "findout"
    assert install(store, ["claude"]).changes[0].entry["command"] == str(home / "bin/findout")


def test_a_command_that_would_not_last_or_not_stay_text_is_refused(store, home, monkeypatch):
    write(home / "cache/CACHEDIR.TAG", "")
    with monkeypatch.context() as from_uvx:
        from_uvx.setattr(sys, "prefix", str(home / "cache/archive/abc"))
        with pytest.raises(FindoutError, match="runs from a cache"):
            install(store, ["claude"])
    (home / "$USER").mkdir()
    (home / "$USER/findout").symlink_to(FINDOUT)
    monkeypatch.setenv("PATH", str(home / "$USER"))
    with pytest.raises(FindoutError, match="as a variable"):
        install(store, ["gemini"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["install"], "Name one of: claude, codex"),
        (["install", "curser"], "did you mean 'cursor'"),
        (["uninstall", "claude-desktop", "--scope", "project"], "--scope user"),
    ],
)
def test_usage_errors_name_the_way_on(project, arguments, said):
    ran = project.cli(*arguments)
    assert ran.status == 2
    assert said in ran.err


@pytest.mark.anyio
async def test_a_projects_entry_starts_a_server_that_works_in_the_project(project):
    assert project.cli("install", "claude", "--scope", "project").status == 0
    entry = json.loads(project.read(".mcp.json"))["mcpServers"]["findout"]
    note = project.write("docs/note.md", "# Note\n\nWarm-up lowers the loss.\n")
    server = StdioServerParameters(command=entry["command"], args=entry["args"], cwd=note.parent)
    async with Client(server) as client:
        await client.call_tool("ingest", {"sources": [str(note)], "wait_seconds": 60})
    assert len(list((project.folder / ".research/sources").glob("*.txt"))) == 1
