"""Builds the wheel and the Claude Desktop bundle that holds it: build.py FOLDER."""

import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import tomlkit
from uv import find_uv_bin

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def build(folder: Path) -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    plugin = json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_text("utf-8"))
    subprocess.run([find_uv_bin(), "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    wheel = folder / f"findout-{project['version']}-py3-none-any.whl"
    manifest = json.loads((HERE / "manifest.json").read_text("utf-8"))
    manifest |= {key: project[key] for key in ("name", "version", "description", "license")}
    manifest["author"] = plugin["author"]
    manifest["compatibility"] = {"runtimes": {"python": project["requires-python"]}}
    # The source is the wheel beside it, so the name is never looked up in a registry.
    environment = {
        "project": {
            "name": "findout-bundle",
            "version": project["version"],
            "requires-python": project["requires-python"],
            "dependencies": ["findout"],
        },
        "tool": {"uv": {"package": False, "sources": {"findout": {"path": wheel.name}}}},
    }
    bundle = folder / f"findout-{project['version']}.mcpb"
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        archive.writestr("pyproject.toml", tomlkit.dumps(environment))
        for path in (wheel, HERE / "server.py", ROOT / "LICENSE"):
            archive.write(path, path.name)
    return bundle


if __name__ == "__main__":
    print(build(Path(sys.argv[1])))
