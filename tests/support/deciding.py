"""An agent at work on a decision, through a real MCP client."""

import json
import re
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client

HASHED = "https://one.example/page (content_hash:0f0506a7)"
ALSO_HASHED = "https://two.example/page (content_hash:ec561bd5)"
FILLER = (
    "The notes below describe how the queue behaved in a long trial, and what was done about it. "
    "They were written for operators who have to keep such a system running through the night."
)


def page(*sentences):
    paragraphs = "".join(f"<p>{each}</p>" for each in (FILLER, *sentences))
    return f"<html><title>Notes</title><body><article>{paragraphs}</article></body></html>"


def files_in(folder):
    """Without the index, which SQLite may tidy whenever a connection is collected."""
    paths = (path for path in Path(folder).rglob("*") if "catalog.db" not in path.name)
    return {path: path.read_bytes() for path in paths if path.is_file()}


@contextmanager
def calling(server, **options):
    """A function that calls a tool and waits for its result."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield lambda tool, arguments: portal.call(partial(client.call_tool, tool, arguments))


@dataclass
class Agent:
    """Tools are its methods. `watched` is the folder in which a refused call may change nothing."""

    send: object
    folder: Path
    watched: Path
    id: str = ""

    def __getattr__(self, tool):
        def call(**arguments):
            result = self._result(tool, arguments)
            assert not result.is_error, result.content[0].text
            assert result.structured_content["result"] == result.content[0].text
            return result.content[0].text

        return call

    def _result(self, tool, arguments):
        targeted = tool not in ("project_init", "project_set", "project_get")
        return self.send(tool, ({"research_id": self.id} if targeted else {}) | arguments)

    def refused(self, tool, **arguments):
        before = files_in(self.watched)
        result = self._result(tool, arguments)
        assert result.is_error, result.content[0].text
        assert files_in(self.watched) == before
        assert not result.content[0].text.startswith("internal")
        return result.content[0].text

    def open(self, folder):
        self.folder = folder
        self.id = re.search(r"ID: (\S+)", self.project_set(path=str(folder)))[1]
        return self

    def path(self, pattern):
        (found,) = (self.folder / ".research").glob(pattern)
        return found

    def read(self, pattern):
        return self.path(pattern).read_text("utf-8")

    def edit(self, pattern, old, new):
        text = self.read(pattern)
        assert old in text
        self.path(pattern).write_text(text.replace(old, new), "utf-8")

    def write(self, name, content):
        path = self.folder / ".research" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    @property
    def settings(self):
        return json.loads(self.read("research.json"))

    def be_strict(self):
        self.write("research.json", json.dumps(self.settings | {"evidence_policy": "strict"}))

    def finding(self, claim="The queue holds.", **more):
        return self.finding_create(title="A finding", claim=claim, **more)

    def no_finding(self, claim="The queue holds.", **more):
        return self.refused("finding_create", title="A finding", claim=claim, **more)

    def candidate(self, title):
        slug = re.search(r"candidates/(.+)\.md", self.candidate_create(title=title))[1]
        self.candidate_resolve_claim(slug=slug, claim_index=1, result="Y")
        return slug

    def review(self, **attestations):
        given = {name.removeprefix("f"): value for name, value in attestations.items()}
        return self.peer_review_log(reviewer="reviewer-a", findings=["Read."], attestations=given)

    def ready_to_score(self, *titles):
        for title in titles or ("A", "B"):
            self.candidate(title)
        self.criteria_set(criteria=[{"name": "Speed", "weight": 5}, {"name": "Cost", "weight": 1}])
        self.criteria_lock()
        self.review()

    def ready_to_decide(self):
        self.ready_to_score()
        self.candidate_score(slug="a", scores={"Speed": 9, "Cost": 2})
        self.candidate_score(slug="b", scores={"Speed": 6, "Cost": 10})

    def decide(self, **more):
        return self.project_decide(decision="Take it.", rationale="It fits.", **more)

    def no_decision(self, **more):
        return self.refused("project_decide", decision="Again.", rationale="So.", **more)
