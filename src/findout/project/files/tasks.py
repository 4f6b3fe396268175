"""The tasks in a plan's body. They look like XML, but hold shell lines that no parser takes."""

import re
import textwrap
from dataclasses import dataclass

_PARTS = ("name", "files", "action", "verify", "done")
_OUR_TAG = re.compile(rf"<(?=/?(?:objective|tasks?|{'|'.join(_PARTS)})\b)", re.I)


@dataclass(frozen=True)
class Task:
    name: str
    files: tuple[str, ...] = ()
    action: str = ""
    verify: str = ""
    done: str = ""
    type: str = "auto"


def tagged(text: str, tag: str) -> str:
    opening = re.search(rf"<{tag}(?:\s[^<>]*)?>", text, re.I)
    closing = opening and re.compile(rf"</{tag}\s*>", re.I).search(text, opening.end())
    if not opening or not closing:
        return ""
    inner = textwrap.dedent(text[opening.end() : closing.start()]).strip()
    return inner.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def unclosed(body: str) -> re.Match[str] | None:
    """A <verify> with no end, whose check would otherwise be lost."""
    marks = list(re.finditer(r"(?i)(?!(?<=`)<verify>`)<(/?)verify\s*>", body))
    ends = [*(bool(mark[1]) for mark in marks[1:]), False]
    return next(
        (m for m, closed in zip(marks, ends, strict=False) if not m[1] and not closed), None
    )


def read_tasks(body: str) -> tuple[Task, ...]:
    pieces = re.split(r"(?i)(?<!`)<task(\s[^<>]*)?>", body)
    found = []
    for attributes, text in zip(pieces[1::2], pieces[2::2], strict=True):
        kind = re.search(r"type\s*=\s*\W?([\w:-]+)", attributes or "")
        name, files, action, done = (tagged(text, tag) for tag in _PARTS if tag != "verify")
        checks = (tagged(each, "verify") for each in re.split(r"(?i)(?=<verify\s*>)", text))
        paths = (each.strip("`- \t") for each in re.split(r"[,\n]", files))
        found.append(
            Task(
                name,
                tuple(filter(None, paths)),
                action,
                "\n".join(filter(None, checks)),
                done,
                kind[1] if kind else "auto",
            )
        )
    return tuple(found)


def element(tag: str, text: str, gap: str = "") -> str:
    inner = _OUR_TAG.sub("&lt;", re.sub(r"&(?=(?:lt|gt|amp);)", "&amp;", text))
    return f"<{tag}>{gap}{inner}{gap}</{tag}>"


def task_text(task: Task) -> str:
    values = (task.name, ", ".join(task.files), task.action, task.verify, task.done)
    parts = (f"  {element(tag, text)}\n" for tag, text in zip(_PARTS, values, strict=True) if text)
    return f'<task type="{task.type}">\n{"".join(parts)}</task>'
