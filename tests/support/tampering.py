"""Changing a workspace after the fact, as a hurried person or agent might."""

import json
import re

from findout.audit.operations import audit
from findout.research.thread_files import write_thread_files
from findout.research.threads import read_thread
from findout.store import digests


def thread_file(rich, name, file):
    return rich.store.threads / rich.threads[name] / file


def research_file(rich, pattern):
    (found,) = (rich.folder / ".research").glob(pattern)
    return found


def finding_file(rich, name):
    return research_file(rich, f"findings/{rich.findings[name]}-*")


def source_file(rich, name):
    return research_file(rich, f"sources/{rich.sources[name]}.txt")


def swap(path, pattern, new):
    """The first match. Returns the path."""
    text = path.read_text("utf-8")
    changed = re.sub(pattern, new, text, count=1)
    assert changed != text, f"{pattern} is not in {path}"
    path.write_text(changed, "utf-8")
    return path


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")
    return path


def keep_lines(path, keep):
    path.write_bytes(b"".join(keep(path.read_bytes().splitlines(keepends=True))))
    return path


def rechained(path, change):
    """`change` edits the list of entries. Then every hash is made to fit again."""
    entries, previous = [json.loads(line) for line in path.read_bytes().splitlines()], None
    change(entries)
    for entry in entries:
        del entry["hash"]
        entry["prev"] = previous
        entry["hash"] = previous = digests.of_value(entry)
    path.write_text("".join(json.dumps(each) + "\n" for each in entries))
    return path


def forged(rich, name, change):
    """A thread's journal, with every view of it written again to match."""
    path = rechained(thread_file(rich, name, "journal.jsonl"), change)
    write_thread_files(read_thread(rich.store, rich.threads[name]))
    return path


def of_kind(entries, kind):
    return [each["data"] for each in entries if each["kind"] == kind]


def problems(rich):
    return {each.path: each for each in reversed(audit(rich.store).problems)}


def relative(rich, path):
    return path.relative_to(rich.folder).as_posix()
