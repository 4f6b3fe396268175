"""The part of a config file that decides which tests run, and how."""

import configparser
import json
import re
import tomllib
from pathlib import PurePosixPath
from typing import Any

_WHOLE_FILES = re.compile(
    r"(?:jest|vitest|playwright|karma)\.conf\w*\.\w+|\.mocharc\.\w+|\.rspec|phpunit\.xml.*"
    r"|noxfile\.py|\.?pytest\.toml"
)
# These find code or name marks, and drop no test.
_HARMLESS = ("pythonpath", "markers")


def runner_settings(path: str, content: bytes) -> object:
    """None where there are none."""
    name, text = PurePosixPath(path).name, content.decode("utf-8-sig", "replace")
    try:
        if name == "pyproject.toml":
            pytest = tomllib.loads(text).get("tool", {}).get("pytest", {})
            return _that_matter(pytest.get("ini_options", pytest))
        if name in ("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"):
            parser = configparser.RawConfigParser(strict=False)
            parser.read_string(text)
            names = (each for each in parser.sections() if "test" in each)
            return _that_matter({each: _that_matter(dict(parser[each])) for each in names})
        if name == "package.json":
            package = json.loads(text or "{}")
            scripts = {k: v for k, v in package.get("scripts", {}).items() if k.endswith("test")}
            return _that_matter(scripts | {k: package.get(k) for k in ("jest", "mocha", "ava")})
    except (ValueError, AttributeError, configparser.Error):
        return text
    return text or None if _WHOLE_FILES.fullmatch(name) else None


def _that_matter(settings: dict[str, Any]) -> dict[str, Any] | None:
    return {key: value for key, value in settings.items() if value and key not in _HARMLESS} or None
