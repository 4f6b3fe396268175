"""The `more` toolset: every operation that the usual toolsets leave out."""

from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server import more_records
from findout.server.outputs import new_file
from findout.server.parameters import WAIT_SECONDS, Budget, Offset, WaitSeconds
from findout.server.replies import fitted, off_loop
from findout.server.tools import REACHES_OUT, READS, REPLACES, WRITES, Reply, Server
from findout.store.errors import FindoutError
from findout.store.workspace import Store, per_user_folder

Harnesses = Annotated[
    list[str],
    Field(
        description="claude, codex, gemini, opencode, kiro, cursor, vscode, claude-desktop, all."
    ),
]
Scope = Literal["user", "project"]


def register(server: Server, store: Store) -> None:
    # The per-user folder holds the research of a server with no workspace, but none of its files.
    here = Store(Path.cwd().resolve()) if store.root == per_user_folder().resolve() else store
    _runs(server, store)
    _bench(server, store)
    _sources(server, store, here)
    _setup(server, store, here)
    more_records.register(server, store)


def _runs(server: Server, store: Store) -> None:
    @server.offer(REACHES_OUT, "research resume", "survey resume", id=str, status=str)
    async def run_resume(
        context: Context,
        id: str,
        budget: Budget = None,
        backend: Annotated[str | None, Field(description="Another one, or host.")] = None,
        abandon: bool = False,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Go on with a thread or survey that stopped, with a larger total `budget` if it ran out.
        Or `abandon` a thread. This never approves a gate."""
        from findout.server import thread_calls

        if not context.request_state:  # or this is the second half of asking a person
            await off_loop(thread_calls.resume, store, id, budget, backend, abandon)
        return await thread_calls.status(context, store, wait_seconds, id, False, None, 0)

    @server.offer(REACHES_OUT, "synthesize", id=str, status=str, document=str | None)
    async def synthesize(
        topic: str,
        backend: Annotated[str | None, Field(description="host: you write it.")] = None,
        seed: Annotated[bool, Field(description="Make threads of the best hypotheses.")] = False,
        budget: Budget = None,
        offset: Offset = 0,
    ) -> CallToolResult:
        """Sum up what the library says on a topic, with a located quote behind every statement."""
        from findout.server import synthesis_calls

        return await off_loop(
            synthesis_calls.synthesize, store, topic, backend, seed, budget, offset
        )


def _bench(server: Server, store: Store) -> None:
    @server.offer(READS, "bench list", tasks=list[dict[str, Any]])
    async def bench_list() -> CallToolResult:
        """List the closed-world tasks that score the loop, with their expected verdicts."""
        from findout.bench.operations import list_tasks

        return fitted(list_tasks().to_json())

    @server.offer(WRITES, "bench run", passed=int, tasks=list[dict[str, Any]])
    async def bench_run(
        tasks: list[str] | None = None, agent: Literal["reference", "hurried"] = "reference"
    ) -> CallToolResult:
        """Score a built-in agent on those tasks; all of them take a minute. Only a person can
        score a model, since its code would run with the gates off."""
        from findout.bench.operations import run, score_lines

        score = await off_loop(lambda: run(store, tasks or (), agent=agent))
        return fitted(score.to_json(), score_lines(score))


def _sources(server: Server, store: Store, here: Store) -> None:
    @server.offer(REPLACES, "source remove", removed=list[str])
    async def source_remove(source: str) -> CallToolResult:
        """Delete a source and its older versions. Findings that quote it lose their grade."""
        from findout.library.operations import Library

        return fitted((await off_loop(Library(store).remove, source)).to_json())

    @server.offer(WRITES, "graph", next_offset=int | None)
    async def graph(
        node: Annotated[str, Field(description="A source's id, URL or DOI; a phrase.")] = "",
        export: Annotated[str, Field(description="A new .json, .graphml or .dot file.")] = "",
        offset: Offset = 0,
    ) -> CallToolResult:
        """List a node's neighbours in the graph of sources. With no node, sum up or export it."""
        from findout.library import graph_files, text
        from findout.library.operations import Library

        if node and export:
            raise FindoutError("usage", "`export` writes the whole graph.", "Leave `node` out.")
        if node:
            near = await off_loop(Library(store).neighbours, node)
            return fitted(near.to_json(), text.neighbour_lines(near), offset)
        whole = await off_loop(Library(store).whole_graph)
        if export:
            return fitted(
                (await off_loop(graph_files.export, whole, new_file(here, export))).to_json()
            )
        return fitted(whole.to_json(), text.graph_lines(whole), offset)

    @server.offer(WRITES, "export", path=str, count=int)
    async def export(
        what: Literal["trials", "findings", "references"],
        file: Annotated[str, Field(description="A new .csv, .json or .bib file.")],
        thread: Annotated[str | None, Field(description="For trials: just this one.")] = None,
    ) -> CallToolResult:
        """Write trials or findings as CSV or JSON, or references as BibTeX, for other programs."""
        from findout.report.exports import operations

        path = new_file(here, file)
        done = await off_loop(lambda: operations.export(store, what, thread=thread, path=path))
        return fitted(done.to_json(), done.lines())

    @server.offer(WRITES, "scan", ok=bool, next_offset=int | None)
    async def scan(
        paths: list[str] | None = None,
        everything: Annotated[bool, Field(description="The whole repository.")] = False,
        diff: Annotated[str | None, Field(description="What changed since this git ref.")] = None,
        install_hook: Annotated[bool, Field(description="Scan before every commit.")] = False,
        offset: Offset = 0,
    ) -> CallToolResult:
        """Look for prompt injection in Markdown, text and HTML files; by default, staged ones."""
        from findout.library.scan import files, hook

        if install_hook:
            return fitted((await off_loop(hook.install, here.root)).to_json())
        named = [here.locate(path) for path in paths or ()]
        found = await off_loop(
            lambda: files.scan(here.root, paths=named, everything=everything, since=diff)
        )
        return fitted(found.to_json(), files.lines_of(found), offset)

    @server.offer(REACHES_OUT, "check", ok=bool, citations=list[dict[str, Any]])
    async def report_check(file: str, offset: Offset = 0) -> CallToolResult:
        """Check a Markdown report by any tool: fetch each cited source, and look there for the
        quotes and numbers. The text lists the citations that are not ok."""
        from findout.library.operations import Library
        from findout.survey.check.operations import check_report
        from findout.survey.check.text import check_lines

        found = await off_loop(check_report, Library(store), file)
        return fitted(found.to_json(), check_lines(found, only_problems=True), offset)

    @server.offer(REACHES_OUT, "rate", next_offset=int | None)
    async def source_rate(
        urls: list[str],
        offline: Annotated[bool, Field(description="Do not look up retractions.")] = False,
        offset: Offset = 0,
    ) -> CallToolResult:
        """Give each URL, DOI or arXiv id its quality tier, with the reason."""
        from findout.web.quality import operations

        found = await off_loop(lambda: operations.rate(store, urls, offline=offline))
        return fitted(found.to_json(), operations.lines_of(found), offset)


def _setup(server: Server, store: Store, here: Store) -> None:
    @server.offer(WRITES, "install", changes=list[dict[str, Any]])
    async def install(
        harnesses: Harnesses, scope: Scope = "user", dry_run: bool = False
    ) -> CallToolResult:
        """Add findout's server to other coding agents. With none named, list where it is."""
        from findout.setup.install import install, registrations

        if not harnesses:
            return fitted((await off_loop(registrations, here)).to_json())
        done = await off_loop(lambda: install(here, harnesses, scope=scope, dry_run=dry_run))
        return fitted(done.to_json())

    @server.offer(REPLACES, "uninstall", changes=list[dict[str, Any]])
    async def uninstall(
        harnesses: Harnesses, scope: Scope = "user", dry_run: bool = False
    ) -> CallToolResult:
        """Take findout's server out of coding agents' configs. The research stays."""
        from findout.setup.install import uninstall

        done = await off_loop(lambda: uninstall(here, harnesses, scope=scope, dry_run=dry_run))
        return fitted(done.to_json())

    @server.offer(READS, "doctor", ok=bool, checks=list[dict[str, Any]])
    async def doctor(offset: Offset = 0) -> CallToolResult:
        """Show the config, back ends, sandbox and search providers, each with its fix."""
        from findout.setup.doctor import diagnose

        return fitted((await off_loop(diagnose, store)).to_json(), None, offset)

    @server.offer(READS, "settings list", "settings get", settings=list[dict[str, Any]])
    async def settings_read(
        key: Annotated[str | None, Field(description="One key, or a block of them.")] = None,
        offset: Offset = 0,
    ) -> CallToolResult:
        """List the workspace's settings, with their values and what they do."""
        from findout.setup.settings import list_settings

        return fitted((await off_loop(list_settings, store, key)).to_json(), None, offset)

    @server.offer(REPLACES, "settings set", key=str)
    async def settings_set(
        key: str, value: str | bool | int | float | list[str] | dict[str, Any]
    ) -> CallToolResult:
        """Check a setting's value, and save it. Gates, the sandbox, programs to run and the
        evidence policy are a person's alone."""
        from findout.setup.settings import set_setting

        return fitted(
            (await off_loop(lambda: set_setting(store, key, value, by_person=False))).to_json()
        )

    @server.offer(REPLACES, "settings unset", settings=list[dict[str, Any]])
    async def settings_unset(key: str) -> CallToolResult:
        """Put a setting back to its default, unless it is a person's alone."""
        from findout.setup.settings import unset_setting

        return fitted(
            (await off_loop(lambda: unset_setting(store, key, by_person=False))).to_json()
        )
