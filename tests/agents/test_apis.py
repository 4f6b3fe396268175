import json

import pytest

from findout import FindoutError
from findout.agents.anthropic_api import AnthropicBackend
from findout.agents.asking import InvalidAnswer, json_in
from findout.agents.backend import Question, Reply
from findout.agents.http import Service
from findout.agents.ollama_api import OllamaBackend, ollama_url
from support.answers import script
from support.model_server import completion, model_server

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
    paths = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages", "ollama": "/api/chat"}
    assert path == paths[backend.partition(":")[0]]
    assert not body.keys() & {"temperature", "top_p"}  # which reasoning models refuse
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


def test_the_cached_tokens_that_openai_reports_get_their_price(project, server):
    prices = {"openai": {"input": 1000, "cached_input": 100, "output": 0}}
    project.configure(scheduler={"prices": prices})
    reply = completion("/v1/chat/completions", json.dumps(ANSWERS[0]))
    reply["usage"]["prompt_tokens_details"] = {"cached_tokens": 80}
    server.replies = [(200, {}, reply), *ANSWERS[1:]]
    research(project, "openai:m")
    assert [each["cost_usd"] for each in project.journal("answer")] == [0.028, 0.1, 0.1, 0.1]


def test_a_server_that_takes_no_schema_is_asked_without_and_that_is_recorded(project, server):
    server.replies = [refusal(400, "This response_format type is unavailable"), *ANSWERS]
    assert research(project, "openai:m").status == "supported"
    assert ["response_format" in body for _, _, body in server.requests] == [True] + [False] * 4
    assert "response_format" in project.journal("answer")[0]["note"]


def completed(path, **changes):
    return 200, {}, completion(path, "") | changes


def stopped_by(reason, **message):
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", **message}}
    return completed("", choices=[choice])


@pytest.mark.parametrize(
    ("backend", "reply", "said"),
    [
        ("openai:m", stopped_by("stop", content=None, refusal="Not this."), "Not this"),
        ("openai:m", stopped_by("content_filter", content='{"mode'), "content filter"),
        ("anthropic:m", completed("/messages", stop_reason="refusal", content=[]), "no reason"),
        (
            "anthropic:m",
            completed(
                "/messages",
                stop_reason="refusal",
                stop_details={"type": "refusal", "category": "bio", "explanation": None},
            ),
            "bio",
        ),
    ],
)
def test_a_model_that_declines_is_asked_once_and_its_cost_counts(
    project, server, backend, reply, said
):
    server.replies = [reply] * 3
    error = research(project, backend).error
    assert ("declined to answer" in error.message, said in error.message) == (True, True)
    assert len(server.requests) == 1
    assert project.journal("failed_call")[0]["input_tokens"] == 100


@pytest.mark.parametrize(
    ("backend", "reply", "advice"),
    [
        ("openai:m", refusal(400, "This model's maximum context length is 8192"), "less text"),
        ("openai:m", refusal(429, "Request too large for m on tokens per min", 0), "less text"),
        ("anthropic:m", refusal(400, "prompt is too long: 214850 tokens"), "less text"),
        ("ollama:m", (400, {}, {"error": "the input length exceeds the context length"}), "OLLAMA"),
        ("ollama:m", completed("/api/chat", prompt_eval_count=16384), "OLLAMA_CONTEXT_LENGTH"),
    ],
)
def test_a_prompt_that_does_not_fit_is_neither_cut_nor_sent_again(
    project, server, backend, reply, advice
):
    server.replies = [reply] * 3
    assert advice in research(project, backend).error.next
    assert len(server.requests) == 1


def test_ollama_is_asked_for_a_context_that_fits_and_not_through_a_proxy(server, monkeypatch):
    def context_for(characters):
        server.replies = [{}]
        OllamaBackend("m", 60).reply(Question("learn", "x" * characters, SCHEMA))
        body = server.requests[-1][2]
        assert (body["truncate"], body["shift"], body["format"]) == (False, False, SCHEMA)
        return body["options"]["num_ctx"]

    with model_server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{proxy.server_port}")
        assert [context_for(10), context_for(50_000)] == [16_384, 32_768]
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "8192")
    assert context_for(50_000) == 8192


def test_another_host_is_asked_through_the_proxy_whatever_no_proxy_lists(server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("NO_PROXY", "fd00::/8,[::1]")
    server.replies = [(200, {}, {"said": 1})]
    address = f"http://127.0.0.2:{server.server_port}/api"
    assert Service("It", "", "", "", "").post(address, {}, 60) == {"said": 1}
    assert server.requests[0][0] == address


@pytest.mark.parametrize("backend", ["openai:m", "anthropic:m"])
def test_a_proxy_that_cannot_be_used_is_named(project, server, monkeypatch, backend):
    monkeypatch.setenv("ALL_PROXY", "socks://me:secret@127.0.0.1:9")
    with pytest.raises(FindoutError, match="proxy settings") as raised:
        research(project, backend)
    assert "secret" not in str(raised.value)


def test_a_key_that_was_copied_with_its_line_end_works(project, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", f"{KEY}\r\n")
    server.replies = [{}]
    AnthropicBackend("m", 60).reply(Question("learn", "Why?", SCHEMA))
    assert any(value.endswith(KEY) for value in server.requests[0][1].values())


def test_an_ollama_that_is_not_running_says_how_to_start_it(project, monkeypatch):
    with model_server() as stopped:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{stopped.server_port}")
    assert "ollama serve" in research(project, "ollama:m").error.next


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        (":9", "http://127.0.0.1:9"),
        ("box", "http://box:11434"),
        ("https://example.com/llm/", "https://example.com/llm"),
        ("http://[::1]:9/v1", "http://[::1]:9"),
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
