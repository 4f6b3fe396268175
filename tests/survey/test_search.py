"""Refusals and empty replies are hand-made from the providers' documents. The rest are recorded."""

import json
import logging

import pytest

from findout.store.errors import FindoutError
from findout.store.search_config import Search
from findout.store.workspace import Store
from findout.web.search import choice
from findout.web.search.operations import Searcher, search_failed
from findout.web.search.results import Failure
from support.needs import PUBLIC_DATA, public_data
from support.services import ENDPOINTS, tavily_results

KEY = "k3y/with+signs-0123456789"
FEED = '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:x="http://arxiv.org/schemas/atom">{}</feed>'
EMPTY = {
    "tavily": {"results": []},
    "brave": {"type": "search", "query": {"original": "q"}},
    "searxng": {"results": [], "unresponsive_engines": []},
    "arxiv": FEED.format(""),
    "openalex": {"meta": {"count": 0}, "results": []},
    "wikipedia": {"query": {"search": []}},
}


@pytest.fixture
def search(project, services, monkeypatch):
    for name in ("TAVILY", "BRAVE", "OPENALEX"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)

    def search(providers, query="tide gauges", most=10):
        return Searcher(Store.open(project.folder), [providers]).search(query, most)

    return search


def failure(search, *arguments):
    with pytest.raises(FindoutError) as caught:
        search(*arguments)
    return caught.value


def recorded(name):
    reply = json.loads((PUBLIC_DATA / "web-services" / f"{name}.json").read_text("utf-8"))
    return reply.get("json") or reply["text"]


@public_data
@pytest.mark.parametrize(
    ("provider", "count", "url", "words"),
    [
        ("tavily", 2, None, "Pydantic AI"),
        ("brave", 1, "https://en.wikipedia.org/wiki/Blu_Tack", "is a reusable putty-like"),
        ("searxng", 6, None, "Succession, best acting"),
        ("arxiv", 10, "https://arxiv.org/abs/2202.12139", "Deep Learning (DL) has"),
        ("openalex", 2, "https://doi.org/10.1016/j.neucom.2021.03.091", "attention"),
        ("wikipedia", 10, "/wiki/Python_(programming_language)", "Python is a high-level"),
    ],
)
def test_recorded_replies_are_read(search, services, provider, count, url, words):
    services.reply(provider, recorded(f"{provider}-search"))
    searched = search(provider)
    assert [each.providers for each in searched.results] == [[provider]] * count
    assert any(words in each.snippet + each.title for each in searched.results)
    assert any(each.url.endswith(url or "") for each in searched.results)
    assert ("duckduckgo (CAPTCHA)" in " ".join(searched.notes)) == (provider == "searxng")


@public_data
def test_arxivs_error_entry_is_not_a_result(search, services):
    services.reply("arxiv", recorded("arxiv-400"), 400)
    services.reply("arxiv", recorded("arxiv-400"))
    assert all("incorrect id format" in failure(search, "arxiv").message for _ in range(2))


def test_each_request_is_as_documented_and_the_query_stays_text(search, services, monkeypatch):
    for provider, body in EMPTY.items():
        services.reply(provider, body)
    query = '!g tides ANDNOT ti:"gauge" &count=99'
    searched = search(",".join(EMPTY), query, 30)
    assert (searched.results, searched.failed, searched.asked) == ([], [], list(EMPTY))
    sent = {provider: services.asked(provider)[0] for provider in EMPTY}
    assert (sent["tavily"].method, sent["tavily"].headers["Authorization"]) == (
        "POST",
        f"Bearer {KEY}",
    )
    assert sent["tavily"].fields == {"query": query, "max_results": 20, "search_depth": "basic"}
    assert (sent["brave"].fields["q"], sent["brave"].fields["count"]) == (query, "20")
    assert sent["brave"].headers["X-Subscription-Token"] == KEY
    assert sent["searxng"].fields == {"q": query[1:], "format": "json"}
    assert sent["arxiv"].fields["search_query"] == " AND ".join(
        f"all:{word}" for word in ("g", "tides", "ti", "gauge", "count", "99")
    )
    assert sent["openalex"].fields["api_key"] == KEY
    assert sent["wikipedia"].fields["srsearch"] == "g tides ti gauge count 99"
    assert all(KEY not in str(sent[name].headers) for name in ("searxng", "arxiv", "wikipedia"))

    monkeypatch.delenv("TAVILY_API_KEY")
    searched = search("tavily", "long " * 30 + "x" * 300)
    keyless = services.asked("tavily")[1]
    assert "Authorization" not in keyless.headers
    assert keyless.headers["X-Tavily-Access-Mode"] == "keyless"
    assert keyless.fields["query"] == ("long " * 30).strip()
    assert "was cut" in searched.notes[0]
    search("brave", "a " * 51)
    assert services.asked("brave")[1].fields["q"].split() == ["a"] * 50


def tavily_error(text):
    return {"detail": {"error": text}}


@pytest.mark.parametrize(
    ("provider", "status", "body", "headers", "code", "words", "requests"),
    [
        ("tavily", 401, tavily_error(f"Bad key {KEY}"), {}, "bad_key", "TAVILY_API_KEY", 1),
        ("tavily", 400, tavily_error("Too long"), {}, "provider_refused", "Too long", 1),
        ("tavily", 432, tavily_error("Plan limit"), {}, "quota_spent", "432: Plan limit", 1),
        ("tavily", 433, "", {}, "quota_spent", "spending limit", 1),
        ("tavily", 429, "", {"Retry_After": 0}, "rate_limited", "429", 3),
        ("tavily", 503, "<html>", {"Retry_After": 0}, "provider_down", "503", 3),
        ("tavily", 307, "", {"Location": "/brave"}, "provider_unreachable", "redirects", 1),
        (
            "brave",
            422,
            {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}},
            {},
            "bad_key",
            "BRAVE",
            1,
        ),
        (
            "brave",
            429,
            {"error": {"code": "RATE_LIMITED", "detail": "Quota"}},
            {"X_RateLimit_Remaining": "1, 0", "X_RateLimit_Reset": "1, 360000"},
            "rate_limited",
            "100 hours",
            1,
        ),
        ("searxng", 403, "Forbidden", {}, "not_set_up", "search.formats", 1),
        (
            "searxng",
            200,
            {"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]},
            {},
            "provider_down",
            "brave (CAPTCHA)",
            1,
        ),
        ("openalex", 429, {"error": KEY}, {"Retry_After": 54000}, "rate_limited", "15 hours", 1),
        ("wikipedia", 429, "", {"Retry_After": 60}, "rate_limited", "FINDOUT_CONTACT", 1),
        ("wikipedia", 200, {"error": {"info": "Too busy"}}, {}, "provider_refused", "Too busy", 1),
    ],
)
def test_a_refusal_is_an_error_with_its_cause_and_without_the_key(
    search, services, caplog, provider, status, body, headers, code, words, requests
):
    services.reply(provider, body, status, **headers)
    with caplog.at_level(logging.DEBUG):
        error = failure(search, provider)
    assert (error.code, len(services.requests)) == (code, requests)
    assert words in str(error)
    assert provider in error.message.lower()
    assert "HTTP Request" in caplog.text
    assert "0123456789" not in str(error) + caplog.text


@pytest.mark.parametrize("status", [200, 429])
def test_tavilys_keyless_refusal_is_known_by_its_shape(search, services, monkeypatch, status):
    monkeypatch.delenv("TAVILY_API_KEY")
    refusal = {"code": "limit", "message": "Daily limit", "retry_after_seconds": 7200}
    services.reply("tavily", {"error": refusal}, status)
    error = failure(search, "tavily")
    assert (error.code, len(services.requests)) == ("quota_spent", 1)
    assert all(words in str(error) for words in ("Daily limit", "TAVILY_API_KEY", "7,200 s"))


@pytest.mark.parametrize("provider", ENDPOINTS)
def test_a_malformed_reply_is_never_nothing_found(search, services, provider):
    bodies = ["", "<html>Sign in</html>", "[]", "null", {}, '{"results": [', "[" * 100_000]
    bodies += [{"results": "none"}, {"results": [1, {"url": "javascript:alert(1)"}]}]
    for body in bodies:
        services.reply(provider, body)
    assert {failure(search, provider).code for _ in bodies} == {"bad_reply"}


def test_a_short_wait_is_honoured_and_a_slow_provider_times_out(search, services, project):
    services.reply("tavily", "", 429, Retry_After=0.3)
    services.reply("tavily", tavily_results("https://example.com/a"))
    assert len(search("tavily").results) == 1
    assert services.requests[1].at - services.requests[0].at >= 0.3
    project.configure(search={"timeout_seconds": 0.1})
    services.seconds = 2
    assert "timed out after 0.1 s" in failure(search, "tavily", "other words").message


def test_one_failure_is_reported_beside_the_others_results(project, services, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    services.reply("tavily", tavily_error("No"), 401)
    services.reply("searxng", tavily_results("https://example.com/a"))
    services.reply("searxng", EMPTY["searxng"])
    searcher = Searcher(Store.open(project.folder), ["tavily", "searxng", "brave"])
    searched = searcher.search("tides")
    assert [(each.provider, each.code) for each in searched.failed] == [
        ("tavily", "bad_key"),
        ("brave", "not_set_up"),
    ]
    assert len(searched.results) == 1
    assert "Only searxng could be searched" in failure(searcher.search, "gauges").message
    assert len(services.asked("tavily")) == 1


def test_an_engines_empty_answer_stands_though_a_catalogue_fails(search, services):
    services.reply("tavily", {"query": "tide gauges", "request_id": "1"})
    searched = search("tavily,wikipedia")
    assert (searched.results, [each.provider for each in searched.failed]) == ([], ["wikipedia"])


def test_a_key_that_cannot_be_a_header_is_refused_unseen(search, services, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", f"{KEY}\nX-More: 1")
    error = failure(search, "tavily")
    assert (error.code, services.requests, KEY in str(error)) == ("not_set_up", [], False)


def test_results_merge_by_address_and_doi_and_rank_by_quality(search, services):
    services.reply(
        "tavily",
        tavily_results(
            "https://www.pinterest.com/pin/1",
            "https://www.example.com/tides/?utm_source=x#top",
            "https://arxiv.org/pdf/2202.12139v2",
            "https://en.m.wikipedia.org/wiki/Tide",
        ),
    )
    services.reply(
        "searxng",
        tavily_results(
            "http://example.com/tides",
            "https://example.com/tides?page=2",
            "https://journals.example.org/doi/full/10.1234/ABC",
            "https://en.wikipedia.org/wiki/Tide",
        ),
    )
    entry = "<entry><id>http://arxiv.org/abs/2202.12139v1</id><x:doi>10.1234/abc</x:doi></entry>"
    services.reply("arxiv", FEED.format(entry))
    unrelated = {"doi": "https://doi.org/10.1234/far", "title": "Unrelated"}
    retracted = {"doi": "https://doi.org/10.1234/bad", "title": "Tide gauges", "is_retracted": True}
    services.reply("openalex", {"results": [unrelated, retracted]})
    results = search("tavily,searxng,arxiv,openalex").results
    assert len(results) == 7
    assert (results[0].doi, set(results[0].providers)) == (
        "10.1234/abc",
        {"tavily", "searxng", "arxiv"},
    )
    assert [each.url for each in results[-3:]] == [
        "https://www.pinterest.com/pin/1",
        "https://doi.org/10.1234/bad",
        "https://doi.org/10.1234/far",
    ]
    assert (results[-2].score, results[-2].retracted) == (3, True)


def test_results_are_cached_and_failures_are_not(search, services, project):
    services.reply("tavily", tavily_error("No"), 432)
    services.reply("tavily", tavily_results("https://example.com/a", "https://example.com/b"))
    failure(search, "tavily")
    first, again = search("tavily"), search("tavily", "Tide  Gauges", 1)
    assert (first.cached, again.cached, len(again.results)) == ([], ["tavily"], 1)
    assert search("tavily", most=15).cached == []
    (entry,) = (project.folder / ".planning/.cache/search").iterdir()
    entry.write_text("{")
    assert search("tavily").results == first.results
    project.configure(search={"cache_hours": 0})
    assert search("tavily").cached == []
    assert len(services.requests) == 5


@pytest.mark.parametrize(
    "arguments",
    [
        ("tavily", " ?! "),
        ("tavily", "a" * 4001),
        ("tavily", "a", 0),
        ("tavily", "a", 51),
        ("bing",),
    ],
)
def test_bad_arguments_reach_no_provider(search, services, arguments):
    assert (failure(search, *arguments).code, services.requests) == ("usage", [])


def test_keyless_tavily_is_the_default_only_while_no_engine_is_set_up(monkeypatch):
    monkeypatch.delenv("FINDOUT_SEARCH", raising=False)
    rest = ["arxiv", "openalex", "wikipedia", "library"]
    assert choice.chosen(Search()) == ["tavily", *rest]
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    assert choice.chosen(Search()) == ["brave", *rest]
    states = choice.provider_states(Search(providers=("searxng", "brave")))
    assert [(state.name, state.ready) for state in states] == [("searxng", False), ("brave", True)]
    assert KEY not in str(states)


def test_each_failed_providers_remedy_is_given():
    failed = [
        Failure(provider=name, code="bad_key", message="No.", next=remedy)
        for name, remedy in (("tavily", "Set a key."), ("arxiv", "Wait."), ("openalex", "Wait."))
    ]
    assert search_failed(failed).next == "For tavily: Set a key. For arxiv, openalex: Wait."
    assert search_failed(failed[1:]).next == "Wait."
