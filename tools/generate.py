"""Writes the files that are made from others: the references, and the plugin's skills."""

import shutil
from pathlib import Path

from references import cli_reference, mcp_reference, table

from findout.server.prompts import SKILLS, for_plugin
from findout.setup.keys import all_keys
from findout.setup.values import accepted, shown

ROOT = Path(__file__).resolve().parents[1]
HEAD = ("Key", "Default", "Takes", "Agents", "Effect")


def generated() -> dict[Path, str]:
    # Copies, since Claude Code does not validate skills behind a link.
    files = {
        ROOT / "plugin" / "skills" / path.stem / "SKILL.md": for_plugin(path)
        for path in SKILLS.glob("*.md")
    }
    page = ROOT / "docs" / "settings.md"
    return files | {
        page: page.read_text("utf-8").partition(f"| {' | '.join(HEAD)} |")[0] + _table(),
        ROOT / "docs" / "reference" / "commands.md": cli_reference(),
        ROOT / "docs" / "reference" / "tools.md": mcp_reference(),
    }


def _table() -> str:
    rows = (
        (
            f"`{key.name}`",
            "" if key.default is None else f"`{shown(key.default)}`",
            accepted(key),
            "no" if key.persons_alone else "yes",
            key.description,
        )
        for key in all_keys()
    )
    return table(HEAD, rows) + "\n"


if __name__ == "__main__":
    shutil.rmtree(ROOT / "plugin" / "skills", ignore_errors=True)
    for path, text in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
