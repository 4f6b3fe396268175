"""Building the server from its toolsets, and serving it."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from findout.agents.choose import refuse_inside_agent
from findout.server import decide, library, more, project, prompts, runs, threads, web
from findout.server.replies import sendable
from findout.server.tools import Server
from findout.store.errors import FindoutError
from findout.store.records import did_you_mean
from findout.store.workspace import Store, per_user_folder

TOOLSETS: dict[str, Callable[[Server, Store], None]] = {
    "decide": decide.register,
    "web": web.register,
    "runs": runs.register,
    "threads": threads.register,
    "library": library.register,
    "project": project.register,
    "more": more.register,
}

_USUAL = [name for name in TOOLSETS if name not in ("project", "more")]

_INSTRUCTIONS = {
    "runs": "To find out what is known, call survey_start.",
    "web": "To research step by step, call research_session, web_search and add_source.",
    "threads": "findout settles a question by experiment: you propose, and its code runs the "
    "trials and gives the verdict. Call thread_start, then follow each reply's `next` until the "
    "status is supported, refuted or exhausted. Report findout's verdict and caveats as they are; "
    "refuted and inconclusive are results, not errors to work around. Only a person can approve a "
    "gate.",
    "library": "To rely on a document, ingest it, retrieve its passages, and confirm each quote "
    "with quote_check before you cite it.",
    "decide": "To choose among options on evidence, call project_init or project_set, which gives "
    "the research_id, and then do what `status` says comes next. Cite sources as {url, quote}, so "
    "that they are checked. A refusal names its gate and the call that gets past it honestly.",
}


def build(folder: Path | None, toolsets: str | None) -> Server:
    names = [name.strip() for name in toolsets.split(",")] if toolsets else _USUAL
    for name in names:
        if name not in (*TOOLSETS, "all"):
            raise FindoutError(
                "usage",
                f"There is no toolset {name!r}{did_you_mean(name, TOOLSETS)}.",
                f"Choose from: {', '.join(TOOLSETS)}, all.",
            )
    names = [name for name in TOOLSETS if name in names or "all" in names]
    store = _workspace(folder)
    server = _server("findout", names, f"Its workspace is {store.root}: in a shell, pass -C that.")
    for name in names:
        TOOLSETS[name](server, store)
    if "project" in names and "threads" not in names:  # a step's asks are answered with it
        before = {*server.offered}
        threads.register(server, store)
        for name in server.offered.keys() - before - {"thread_answer"}:
            del server.offered[name]
    for name in decide.MORE if "more" not in names else ():
        server.offered.pop(name, None)
    prompts.register(server, store, names)
    return server


def research_md() -> Server:
    """In place of research.md: its name and its tools, and new projects keep its policy."""
    server = _server("research-md", ["decide"])
    decide.register(server, _workspace(None), "compatible")
    return server


def _server(name: str, toolsets: list[str], *also: str) -> Server:
    refuse_inside_agent()
    parts = [*(_INSTRUCTIONS[each] for each in toolsets if each in _INSTRUCTIONS), *also]
    instructions = sendable(" ".join(parts))
    return Server(name, instructions=instructions, version=version("findout"), log_level="WARNING")


def _workspace(folder: Path | None) -> Store:
    # The person's shell is not where the client started us, so commands must name the workspace.
    return replace(Store.open(folder, or_else=per_user_folder()), named=True)
