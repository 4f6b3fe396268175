"""The `threads` toolset."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from findout.server.parameters import WAIT_SECONDS, Budget, Offset, WaitSeconds
from findout.server.tools import REACHES_OUT, READS, Reply, Server
from findout.store.workspace import Store

ThreadId = Annotated[str, Field(description="A thread's or survey's id.")]


def register(server: Server, store: Store) -> None:
    # `thread_calls` is imported at the first call, so that the server starts without the lab.

    @server.offer(REACHES_OUT, "research start", id=str, status=str, pending=dict | None, next=str)
    async def thread_start(
        context: Context,
        question: Annotated[
            str | None, Field(description="What to find out. Give this or `plan`.")
        ] = None,
        data: Annotated[str | None, Field(description="Path of a data file or folder.")] = None,
        plan: Annotated[
            str | None, Field(description="Path of a TOML plan that lists hypotheses.")
        ] = None,
        max_iterations: Annotated[
            int | None, Field(description="Most experiments; default 5.")
        ] = None,
        backend: Annotated[
            str | None,
            Field(description="Who proposes. Default: the configured model, else host (you)."),
        ] = None,
        budget: Budget = None,
        interactive: Annotated[
            bool, Field(description="Stop at checkpoints, for the person to steer.")
        ] = False,
        edit: Annotated[
            list[str] | None,
            Field(description="To improve code in a git repository: the paths that may change."),
        ] = None,
        eval: Annotated[str | None, Field(description="With edit: the command to measure.")] = None,
        metric: Annotated[
            str | None, Field(description="A number that eval prints, or cpu_seconds.")
        ] = None,
        direction: Literal["minimize", "maximize"] | None = None,
        check: Annotated[str | None, Field(description="A command that must still pass.")] = None,
        holdout: Annotated[str | None, Field(description="A last, held-out eval.")] = None,
        same: Annotated[
            list[str] | None, Field(description="Printed results that a change must not alter.")
        ] = None,
        screen: Annotated[bool, Field(description="Stack quick wins, then confirm them.")] = False,
        guide: Annotated[str | None, Field(description="Path of standing advice.")] = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Start a thread that settles a question by experiment, or by statistics on a table.

        findout asks you in turn for a contract, a hypothesis, an experiment and a takeaway: reply
        to each with thread_answer. It runs the trials and gives the verdict itself. No API key is
        needed. Before any code runs, a person must approve it.
        """
        from findout.research.brief import Request
        from findout.research.change.request import ChangeRequest
        from findout.server import thread_calls as calls

        change = ChangeRequest(
            edit=edit or (),
            eval=eval,
            metric=metric,
            minimize=direction == "minimize",
            maximize=direction == "maximize",
            check=check,
            holdout=holdout,
            screen=screen,
            guide=guide,
            same=same or (),
        )
        request = Request(
            question,
            plan,
            data,
            backend,
            max_iterations,
            budget=budget,
            change=change,
            checkpoints=interactive or None,  # an agent may add checkpoints, but remove none
        )
        return await calls.start(context, store, wait_seconds, request)

    @server.offer(REACHES_OUT, "answer", id=str, status=str, pending=dict | None, next=str | None)
    async def thread_answer(
        context: Context,
        id: ThreadId,
        answer: Annotated[
            dict[str, Any], Field(description="An object that fits the ask's schema.")
        ],
        ask: Annotated[
            str | None, Field(description="The ask's id, so that a stale answer is refused.")
        ] = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
    ) -> Reply:
        """Answer what a thread asked (its `pending`), and go on. This never approves a gate.

        An invalid answer is refused with the reason, and the ask keeps waiting.
        """
        from findout.server import thread_calls as calls

        return await calls.answer(context, store, wait_seconds, id, answer, ask)

    @server.offer(
        REACHES_OUT,
        "research status",
        "survey status",
        id=str,
        status=str,
        pending=dict | None,
        next=str,
    )
    async def thread_status(
        context: Context,
        id: Annotated[
            str | None, Field(description="A thread's or survey's id. Leave out to list.")
        ] = None,
        retry: Annotated[
            bool, Field(description="Go on with a thread that failed or was never started.")
        ] = False,
        ask: Annotated[str | None, Field(description="Show this one of a `queue`.")] = None,
        wait_seconds: WaitSeconds = WAIT_SECONDS,
        offset: Offset = 0,
    ) -> Reply:
        """Show a thread: its verdicts, its progress, and what it waits for. Poll while it runs.

        If it waits at a gate or checkpoint and the client can ask the person, this asks them.
        """
        from findout.server import thread_calls as calls

        if id is None:
            return await calls.list_threads(store, offset)
        return await calls.status(context, store, wait_seconds, id, retry, ask, offset)

    @server.offer(READS, "research report", "survey report", text=str)
    async def thread_report(id: ThreadId, offset: Offset = 0) -> CallToolResult:
        """Read a finished thread's FINDING.md (trials, verdicts, caveats) or a survey's report."""
        from findout.server import thread_calls as calls

        return await calls.report(store, id, offset)

    @server.offer(REACHES_OUT, "audit", ok=bool, checked=int, problems=list)
    async def audit(
        context: Context,
        rerun: Annotated[
            bool, Field(description="Also run experiments again, if the person approves.")
        ] = False,
        refetch: Annotated[bool, Field(description="Also read cited sources again.")] = False,
        wait_seconds: Annotated[
            float | None,
            Field(ge=0, description="For rerun or refetch: then reply `running`. Default: wait."),
        ] = None,
        offset: Offset = 0,
    ) -> Reply:
        """Work out every quote, grade, verdict and report again from the files. Writes nothing."""
        from findout.server import audit_calls

        return await audit_calls.audit(context, store, rerun, refetch, wait_seconds, offset)
