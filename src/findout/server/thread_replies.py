"""A thread as a tool's reply, with what the agent should do next."""

from mcp.types import CallToolResult

from findout.research.text import pending_lines, thread_lines
from findout.research.view import PausedSynthesis, Thread, ThreadList
from findout.server.pages import page_of
from findout.server.replies import fitted, paged, reply
from findout.store.text import aside, one_line, shorten
from findout.survey.run.view import Listed, SurveyList

THREADS_A_PAGE = 40


def thread_reply(thread: Thread) -> CallToolResult:
    lines = [f"Thread: {thread.id}", *thread_lines(thread)]
    if thread.pending:
        lines += ["", *pending_lines(thread.pending)]
    next_step = _next_step(thread)
    return reply(
        "\n".join([*lines, "", f"Next: {next_step}"]), thread.to_json() | {"next": next_step}
    )


def list_reply(found: ThreadList, surveys: SurveyList, offset: int) -> CallToolResult:
    """The surveys come after the last thread."""
    end = offset + THREADS_A_PAGE
    runs = [*map(_listed, found.threads), *surveys.surveys]
    page = [
        each.to_json()
        | {
            "question": shorten(one_line(each.question), 150),
            "why": each.why and shorten(each.why, 80),
        }
        for each in runs[offset:end]
    ]
    unreadable = [each.to_json() for each in found.unreadable[:THREADS_A_PAGE]]
    lines = [
        f"{each['status']}: {each['id']} ({each['question']}){aside(each['why'])}" for each in page
    ]
    lines += [f"unreadable: {each['id']} ({each['error']['message']})" for each in unreadable]
    syntheses = found.syntheses[:THREADS_A_PAGE]
    paused = [{"id": each.id, "topic": shorten(one_line(each.topic), 150)} for each in syntheses]
    lines += [f"paused: {each['id']} ({each['topic']})" for each in paused]
    threads = len(found.threads[offset:end])
    content = {"threads": page[:threads], "surveys": page[threads:], "unreadable": unreadable}
    content["syntheses"] = paused
    return paged("\n".join(lines) or "No threads.", content, end if end < len(runs) else None)


def synthesis_reply(found: PausedSynthesis, offset: int) -> CallToolResult:
    call = f'Call thread_answer with id="{found.id}", ask="{found.pending.id}" and your answer.'
    shown = found.to_json() | {"next": call, "pending": {"id": found.pending.id, "kind": "ask"}}
    return fitted(shown, [call, "", *pending_lines(found.pending)], offset)


def report_reply(thread: Thread, text: str, offset: int) -> CallToolResult:
    page, more = page_of(text, offset)
    content = {"id": thread.id, "status": thread.status, "finding": thread.finding, "text": page}
    return paged(page, content, more)


def _listed(thread: Thread) -> Listed:
    why = thread.error.message if thread.error else None
    return Listed(id=thread.id, status=thread.status, question=thread.question, why=why)


def _next_step(thread: Thread) -> str:
    if thread.error and thread.error.code in ("budget_spent", "budget_unmeasured"):
        return (
            f"{thread.error.next} (a person's to do; if you set the budget yourself, call "
            "run_resume with `budget`, in the toolset `more`)"
        )
    if thread.error:
        return f"{thread.error.next} (or, once the cause is gone, thread_status with retry=true)"
    if thread.pending and thread.pending.kind in ("ask", "task"):
        return (
            f'Call thread_answer with id="{thread.id}", ask="{thread.pending.id}" and your answer.'
        )
    if thread.pending and thread.pending.kind == "checkpoint":
        return (
            "Put these questions to the person. Then call thread_answer with "
            f'id="{thread.id}", ask="{thread.pending.id}" and their answers.'
        )
    if thread.pending:
        return (
            "Only a person can approve this gate. Show them the text above, and ask them to run "
            f"`{thread.next}`. Do not run it for them. Then call thread_status."
        )
    if thread.status == "paused":
        return f'Call thread_status with id="{thread.id}" and retry=true to start it.'
    if thread.status == "running":
        return f'Call thread_status with id="{thread.id}". The work goes on meanwhile.'
    return f'Call thread_report with id="{thread.id}" for the full finding.'
