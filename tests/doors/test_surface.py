"""What users rely on. A line of surface.txt may be added or grow, and never go or shrink."""

import inspect
from importlib.metadata import distribution
from pathlib import Path

from typer.main import get_command

import findout
from findout.cli.overview import below
from findout.cli.program import whole_program
from findout.server import app

PINNED = Path(__file__).with_name("surface.txt")


def surface():
    """A name, and the parameters that may be left out. Any that may not are part of the name."""
    for point in distribution("findout").entry_points:
        yield f"program {point.name}", []
    for path, command in below(get_command(whole_program()), "findout"):
        needed = [(p.name or "").upper() for p in command.params if p.required]
        flags = [flag for p in command.params for flag in (*p.opts, *p.secondary_opts)]
        yield " ".join((*path, *needed)), [flag for flag in flags if flag.startswith("-")]
    for name, tool in app.build(None, "all").offered.items():
        needed = tool.schema.get("required", [])
        yield f"tool {name}({', '.join(needed)})", tool.schema["properties"].keys() - needed
    methods = inspect.getmembers(findout.Workspace, inspect.isfunction)
    for name, function in [("judge", findout.judge), *methods]:
        if not name.startswith("_") or name == "__init__":
            given = inspect.signature(function).parameters.values()
            needed = [p.name for p in given if p.default is p.empty]
            yield f"python {name}({', '.join(needed)})", {p.name for p in given} - {*needed}


def test_the_public_surface_is_declared_and_nothing_has_left_it(project):
    pinned = {
        name: set(words.split())
        for name, _, words in (line.partition(":") for line in PINNED.read_text().splitlines())
    }
    now = {name: set(words) for name, words in surface()}
    lost = [name for name in pinned if name not in now or pinned[name] - now[name]]
    assert not lost, "programs that were written against these would break"
    new = [
        f"{name}: {' '.join(sorted(now[name]))}" for name in now if now[name] != pinned.get(name)
    ]
    assert not new, "declare these in surface.txt:\n" + "\n".join(new)
