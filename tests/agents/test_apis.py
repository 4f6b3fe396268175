import pytest

from findout.agents.asking import InvalidAnswer, json_in
from findout.agents.backend import Reply
from findout.agents.openai_api import ollama_url
from support.answers import script
from support.model_server import model_server

KEY = "sk-test-0123456789"
ANSWERS = [replies[0] for replies in script().values()]
each_api = pytest.mark.parametrize("backend", ["openai:m", "anthropic:m", "ollama:m:7b"])


@pytest.fixture
def server(monkeypatch):
    with model_server() as server:
        address = f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://{address}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://{address}")
        monkeypatch.setenv("OLLAMA_HOST", address)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield server


def refusal(status, message="no", wait=None):
    return status, {} if wait is None else {"Retry-After": wait}, {"error": {"message": message}}


def research(project, backend):
    return project.workspace.research("Does it work?", backend=backend, gates=False)


@each_api
def test_a_thread_runs_through_each_api(project, server, backend):
    server.replies = [refusal(529, wait=0), refusal(429, wait=0), *ANSWERS]
    assert research(project, backend).status == "supported"
    path, headers, body = server.requests[-1]
    assert path == ("/v1/messages" if backend.startswith("anthropic") else "/v1/chat/completions")
    assert (body["model"], "tools" in body) == (backend.partition(":")[2], False)
    assert "maxLength" not in str(server.requests)  # it crashes Ollama
    assert (KEY in str(headers)) == (not backend.startswith("ollama"))
    assert [
        (each["input_tokens"], each["output_tokens"]) for each in project.journal("answer")
    ] == [(100, 20)] * 4


@pytest.mark.parametrize("backend", ["openai:m", "anthropic:m"])
@pytest.mark.parametrize(
    ("replies", "code", "advice"),
    [
        ([refusal(401, f"Incorrect API key: {KEY}")], "backend_auth", "_API_KEY"),
        ([refusal(429, wait=7200)], "backend_rate_limit", "7,200 s"),
        ([refusal(404)], "backend_failed", "model's name"),
        ([refusal(500, wait=0)] * 3, "backend_failed", "Try later"),
        ([(200, {}, {"surprise": True})], "backend_failed", "Try later"),
    ],
)
def test_a_refusal_stops_the_thread_resumably_and_leaks_no_key(
    project, server, backend, replies, code, advice
):
    server.replies = [ANSWERS[0], *replies, *ANSWERS[1:]]
    thread = research(project, backend)
    assert (thread.status, thread.error.code) == ("failed", code)
    assert advice in thread.error.next
    assert KEY not in str(project.journal())
    assert project.workspace.resume(thread.id).status == "supported"
    assert server.replies == []


def test_a_server_that_takes_no_schema_is_asked_without_and_that_is_recorded(project, server):
    server.replies = [refusal(400, "This response_format type is unavailable"), *ANSWERS]
    assert research(project, "openai:m").status == "supported"
    assert ["response_format" in body for _, _, body in server.requests] == [True] + [False] * 4
    assert "response_format" in project.journal("answer")[0]["note"]


def test_an_ollama_that_is_not_running_says_how_to_start_it(project, monkeypatch):
    with model_server() as stopped:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{stopped.server_port}")
    assert "ollama serve" in research(project, "ollama:m").error.next


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        (":9", "http://127.0.0.1:9/v1"),
        ("box", "http://box:11434/v1"),
        ("https://example.com/llm/", "https://example.com/llm/v1"),
        ("http://[::1]:9/v1", "http://[::1]:9/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert ollama_url(host) == url


SCHEMA = {"properties": {"takeaway": {}}}


@pytest.mark.parametrize(
    "text",
    [
        '<think>maybe {"takeaway": "no"}</think>\n{"takeaway": "a {b}"}',
        'Sure {really}!\n```json\n{"takeaway": "a {b}"}\n```\nUse {"x": 1} too.',
        'A draft: {"takeaway": "no"}. Final: {"takeaway": "a {b}"}',
    ],
)
def test_an_answer_is_found_among_thinking_fences_and_prose(text):
    assert json_in(Reply(text), SCHEMA) == {"takeaway": "a {b}"}


def test_a_part_of_a_cut_off_answer_is_not_taken_for_the_whole():
    with pytest.raises(InvalidAnswer, match="cut off"):
        json_in(Reply('{"extra": {"a": 1}, "takeaway": "lo', cut_short=True), SCHEMA)
