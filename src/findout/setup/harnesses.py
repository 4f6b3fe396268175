"""The agents that can host findout's server: where each keeps its servers, and in what form."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from findout.store.errors import FindoutError
from findout.store.records import did_you_mean

Scope = Literal["user", "project"]


@dataclass(frozen=True)
class Harness:
    """`fixed` is what all of its entries have, and `rejects` what it is known not to read."""

    name: str
    title: str
    user_file: Callable[[], Path]
    project_file: str | None
    check: str
    servers_key: str = "mcpServers"
    fixed: dict[str, Any] = field(default_factory=dict)
    rejects: tuple[str, ...] = ()
    trust: str = ""
    project_variable: str | None = None

    def files(self, scope: Scope, root: Path) -> list[Path]:
        """The first is the one to create."""
        if scope == "user":
            usual = self.user_file()
        elif self.project_file:
            usual = root / self.project_file
        else:
            return []
        return [usual, usual.with_suffix(".jsonc")] if self.name == "opencode" else [usual]

    def is_present(self) -> bool:
        file = self.user_file()
        own = file.parent.parent if file.parent.name == "settings" else file.parent
        return bool(shutil.which(self.name)) or (
            file.exists() or (own != Path.home() and own.is_dir())
        )

    def entry(self, argv: list[str]) -> dict[str, Any]:
        if self.name == "opencode":
            return {**self.fixed, "command": argv}
        return {**self.fixed, "command": argv[0], "args": argv[1:]}


def _folder(variable: str, default: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def _applications() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    if sys.platform == "win32":
        return _folder("APPDATA", "AppData/Roaming")
    return _folder("XDG_CONFIG_HOME", ".config")


_ALL = (
    Harness(
        "claude",
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json",
        ".mcp.json",
        "Start Claude Code again; `claude mcp list` shows the server.",
        fixed={"type": "stdio"},
        rejects=("comments", "trailing commas"),
        trust="Claude Code asks before it first starts a project's server.",
    ),
    Harness(
        "codex",
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        ".codex/config.toml",
        "Start Codex again; `codex mcp list` shows the server.",
        servers_key="mcp_servers",
        trust="Codex reads a project's config only once you trust the folder.",
    ),
    Harness(
        "gemini",
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME") / ".gemini" / "settings.json",
        ".gemini/settings.json",
        "Start Gemini again, in a folder that you trust; `gemini mcp list` shows the server.",
        rejects=("trailing commas", "byte order mark"),
    ),
    Harness(
        "opencode",
        "OpenCode",
        lambda: _folder("XDG_CONFIG_HOME", ".config") / "opencode" / "opencode.json",
        "opencode.json",
        "Start OpenCode again; `opencode mcp list` shows the server.",
        servers_key="mcp",
        fixed={"type": "local"},
    ),
    Harness(
        "kiro",
        "Kiro",
        lambda: Path.home() / ".kiro" / "settings" / "mcp.json",
        ".kiro/settings/mcp.json",
        "Look for findout among Kiro's MCP servers.",
    ),
    Harness(
        "cursor",
        "Cursor",
        lambda: Path.home() / ".cursor" / "mcp.json",
        ".cursor/mcp.json",
        "Look for findout in Cursor's MCP settings.",
        project_variable="${workspaceFolder}",
    ),
    Harness(
        "vscode",
        "VS Code",
        lambda: _applications() / "Code" / "User" / "mcp.json",
        ".vscode/mcp.json",
        'Run "MCP: List Servers" in VS Code, and start findout.',
        servers_key="servers",
        fixed={"type": "stdio"},
        project_variable="${workspaceFolder}",
    ),
    Harness(
        "claude-desktop",
        "Claude Desktop",
        lambda: _applications() / "Claude" / "claude_desktop_config.json",
        None,
        "Quit Claude Desktop, and start it again.",
        rejects=("comments", "trailing commas"),
    ),
)
HARNESSES = {harness.name: harness for harness in _ALL}
_OTHER_NAMES = {"claude-code": "claude", "gemini-cli": "gemini", "vs-code": "vscode"}


def harness_named(name: str) -> Harness:
    folded = "-".join(name.lower().replace("_", " ").split())
    if found := HARNESSES.get(_OTHER_NAMES.get(folded, folded)):
        return found
    raise FindoutError(
        "usage",
        f"There is no harness {name!r}{did_you_mean(name, HARNESSES)}.",
        f"Choose from: {', '.join(HARNESSES)}.",
    )
