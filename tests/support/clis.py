"""The agents' real CLIs, each with a scratch home and a dummy key for a loopback server."""

import json
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

CLIS = ("claude", "codex", "gemini", "opencode")
KEY = "dummy-key-5f1c9a7e20b3"

_FOLDER = Path(os.environ.get("FINDOUT_CLIS") or Path(__file__).resolve().parents[2] / ".clis")
_NODE = shutil.which("node")


@contextmanager
def scratch_logins(url):
    programs = _FOLDER / "node_modules" / ".bin"
    assert _NODE, "Node is not installed"
    assert all((programs / name).exists() for name in CLIS), "run .ci/install-clis"
    # Codex makes no sandbox helper in a home that is under TMPDIR, so the two are side by side.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home, temporary = Path(scratch, "home"), Path(scratch, "tmp")
        temporary.mkdir()
        for name, text in _settings(url).items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        path = (programs, Path(sys.executable).parent, Path(_NODE).parent, "/usr/bin", "/bin")
        yield {
            "HOME": home,
            "TMPDIR": temporary,
            "PATH": os.pathsep.join(map(str, path)),
            "LANG": "C.UTF-8",
            "NODE_COMPILE_CACHE": _FOLDER / "compiled",
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
            "LOOPBACK_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "OPENCODE_DISABLE_MODELS_FETCH": 1,
            "OPENCODE_DISABLE_AUTOUPDATE": 1,
            "npm_config_offline": "true",
        }


def _settings(url):
    codex = f"""
        model_provider = "loopback"
        check_for_update_on_startup = false
        analytics.enabled = false

        [model_providers.loopback]
        name = "loopback"
        base_url = "{url}/v1"
        env_key = "LOOPBACK_API_KEY"
        wire_api = "responses"
    """
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-pro"},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"m": {"cost": {"input": 1, "output": 5}}, "unpriced": {}},
    }
    return {
        ".codex/config.toml": "\n".join(line.strip() for line in codex.strip().split("\n")) + "\n",
        ".gemini/settings.json": json.dumps(gemini),
        ".config/opencode/opencode.json": json.dumps(
            {"model": "loopback/m", "provider": {"loopback": provider}}
        ),
    }
