import json
import runpy
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_references_and_the_plugins_skills_are_up_to_date(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    wanted = runpy.run_path(str(ROOT / "tools/generate.py"))["generated"]()
    paths = [
        ROOT / "docs/settings.md",
        *ROOT.glob("docs/reference/*"),
        *ROOT.glob("plugin/skills/*/*"),
    ]
    assert {path: path.read_text("utf-8") for path in paths} == wanted, "run `make generated`"


def test_the_plugin_has_the_packages_version():
    plugin = json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_text("utf-8"))
    assert plugin["version"] == version("findout")
