"""The plugin, the bundle and the wheel each serve on a machine that has no findout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import tomlkit
from mcp import Client, StdioServerParameters

from support.agent_models import Call
from support.git_host import git_url

ROOT = Path(__file__).resolve().parents[2]
FETCHED = Path(os.environ.get("FINDOUT_CLIS", ".clis"))
OURS = Path(sys.executable).parent
# The bundle serves the usual toolsets.
SKILLS = {
    path.parent.name
    for path in ROOT.glob("plugin/skills/*/SKILL.md")
    if not re.search('toolsets: ".*(project|more)', path.read_text("utf-8"))
}


def run(*argv, **options):
    done = subprocess.run(
        argv, capture_output=True, text=True, timeout=300, **{"input": ""} | options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def only_uv(home, monkeypatch):
    """uv and a Python are all there is, and a folder of wheels stands in for the registry."""
    assert (FETCHED / "wheels/fetched").exists(), "run .ci/fetch-wheels"
    (home / "bin").mkdir()
    for name in ("uv", "uvx"):
        (home / "bin" / name).symlink_to(OURS / name)
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(str(OURS), str(home / "bin")))
    assert shutil.which("findout") is None
    for name, value in {
        "UV_OFFLINE": 1,
        "UV_FIND_LINKS": FETCHED / "wheels",
        "UV_PYTHON": Path(sys.executable).resolve(),
        "UV_CACHE_DIR": FETCHED / "unpacked",  # kept, since deleting it takes long
    }.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def built(tmp_path):
    run(sys.executable, ROOT / "tools/bundle/build.py", tmp_path / "dist")
    return tmp_path / "dist"


@pytest.fixture
def repository(tmp_path):
    """What is in the working tree, committed."""
    folder = tmp_path / "findout.git"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", "--bare", folder)
    git += ["--git-dir", folder, "--work-tree", ROOT]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--message", "Test", cwd=ROOT)
    return folder


def test_the_wheel_holds_every_prompt_template_and_data_file(built):
    tracked = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT / "src")
    with zipfile.ZipFile(next(built.glob("*.whl"))) as wheel:
        assert {n for n in wheel.namelist() if n.startswith("findout/")} == {*tracked.splitlines()}


@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"])
def test_the_demo_runs_outside_the_checkout(installer, origin, request, project, home, monkeypatch):
    if origin == "wheel":
        (source,) = request.getfixturevalue("built").glob("*.whl")
    else:
        source = f"git+{request.getfixturevalue('repository').as_uri()}"
    programs = home / "installed" / "bin"
    for name, value in {
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": FETCHED / "wheels",
        "PIP_COMPILE": 0,
        "PIPX_HOME": home / "pipx",
        "PIPX_BIN_DIR": programs,
        "PIPX_DEFAULT_BACKEND": "pip",
        "UV_TOOL_BIN_DIR": programs,
    }.items():
        monkeypatch.setenv(name, str(value))
    if installer == "pip":
        run(sys.executable, "-m", "venv", programs.parent)
    install = {"pip": [programs / "pip"], "pipx": [OURS / "pipx"], "uv": ["uv", "tool"]}
    run(*install[installer], "install", source)
    thread = json.loads(run(programs / "findout", "demo", "--json"))
    assert thread["iterations"][1]["cause"] == "ignores_input"
    assert thread["status"] in ("supported", "exhausted")  # which of them is a matter of timing
    assert all((programs / name).exists() for name in ("gd", "research-md", "grd-mcp-server"))


@pytest.mark.parametrize("folder", [ROOT, ROOT / "plugin"], ids=["marketplace", "plugin"])
def test_the_plugin_is_valid(folder):
    assert "Validation passed" in run("claude", "plugin", "validate", "--strict", folder)


def test_the_plugin_installs_from_a_git_url_and_its_skill_leads_to_its_tool(
    project, home, models, repository
):
    with git_url(repository) as url:
        run("claude", "plugin", "marketplace", "add", url)
        run("claude", "plugin", "install", "findout@findout")
    (copy,) = home.glob(".claude/plugins/cache/findout/findout/*")
    assert not any(path.is_symlink() for path in copy.rglob("*"))

    note = project.write("note.md", "# Note\n\nThe heron stands on one leg to keep warm.\n")
    run(copy / "bin/findout", "ingest", note)
    tool = "mcp__plugin_findout_findout__retrieve"
    models.replies["claude"] = [Call(tool, {"query": "heron"}), "Done."]
    run("claude", "-p", "--allowedTools", tool, input="/findout:retrieve herons")
    assert "Look this up in the library: herons" in models.requests[-1].text
    assert "stands on one leg" in models.requests[-1].text
    assert len(list(home.glob(".cache/findout/plugin/*/pyvenv.cfg"))) == 2  # a folder and its link


def test_a_lasting_install_from_git_can_be_registered_and_uvxs_cannot(project, home, repository):
    source, arguments = f"git+{repository.as_uri()}", ("install", "claude", "--scope", "project")
    passing = subprocess.run(
        ["uvx", "--from", source, "findout", *arguments], capture_output=True, text=True
    )
    assert "runs from a cache" in passing.stderr
    run("uv", "tool", "install", source, env=os.environ | {"UV_TOOL_BIN_DIR": str(home / "bin")})
    run("findout", *arguments)
    assert json.loads(project.read(".mcp.json"))["mcpServers"]["findout"]["command"] == "findout"


@pytest.mark.anyio
async def test_uvx_serves_the_web_toolset_from_the_wheel(project, built):
    (wheel,) = built.glob("*.whl")
    arguments = ["--quiet", "--from", str(wheel), "findout", "mcp", "--toolsets", "web"]
    server = StdioServerParameters(command="uvx", args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        started = await client.call_tool("research_session", {"action": "create", "query": "Why?"})
    assert tools == {
        "web_search",
        "add_source",
        "research_session",
        "get_citations",
        "generate_report",
    }
    assert started.structured_content["sessionId"]


@pytest.mark.anyio
async def test_the_bundle_is_valid_and_serves_in_the_chosen_workspace(project, built, home):
    (bundle,) = built.glob("*.mcpb")
    unpacked = home / "Claude Extensions" / "findout"
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(unpacked)
    # uv would resolve for every platform, and the folder of wheels is for this one only.
    project_file = tomlkit.parse((unpacked / "pyproject.toml").read_text())
    here = f"sys_platform == '{sys.platform}' and python_version == '3.{sys.version_info.minor}'"
    project_file["tool"]["uv"]["environments"] = [here]
    (unpacked / "pyproject.toml").write_text(project_file.as_string())
    modules = FETCHED / "mcpb/node_modules"
    run(modules / ".bin/mcpb", "validate", unpacked / "manifest.json")
    # The format's own library fills in the manifest's variables, as Claude Desktop would.
    script = """
        import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
        console.log(JSON.stringify(await getMcpConfigForManifest(JSON.parse(process.argv[1]))));
    """
    given = {
        "manifest": json.loads((unpacked / "manifest.json").read_text()),
        "extensionPath": str(unpacked),
        "userConfig": {"workspace": str(project.folder)},
    }
    entry = json.loads(
        run("node", "--input-type=module", "-e", script, json.dumps(given), cwd=modules)
    )
    assert entry["env"]["TAVILY_API_KEY"] == ""

    note = project.write("note.md", "# Note\n\nThe heron stands on one leg to keep warm.\n")
    server = StdioServerParameters(**entry | {"env": os.environ | entry["env"]}, cwd=home)
    async with Client(server) as client:
        await client.call_tool("ingest", {"sources": [str(note)], "wait_seconds": 120})
        assert {prompt.name for prompt in (await client.list_prompts()).prompts} == SKILLS
    assert len(list(project.folder.glob(".research/sources/*.txt"))) == 1
