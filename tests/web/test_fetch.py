import gzip
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from findout import FindoutError
from findout.web.fetch import Fetcher, FetchLimits
from findout.web.pacing import SERVICE_PACES, Pace
from support.site import serve_site


def fetcher(resolve=lambda _: [], **limits):
    return Fetcher(FetchLimits(**{"seconds_apart": 0, **limits}), resolve)


def test_it_connects_to_the_address_that_it_checked_and_verifies_the_name(monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("docs.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("FINDOUT_ALLOW_HOSTS", "docs.test,other.test")
    looked_up = []
    pinned = fetcher(lambda host: looked_up.append(host) or ["127.0.0.1"])
    with serve_site(tls=context) as site:
        site.add("/caf%C3%A9", "hello")
        assert pinned.get(f"https://docs.test:{site.server_port}/café").content == b"hello"
        assert (looked_up, site.requests[0][1]["Host"]) == (
            ["docs.test"],
            f"docs.test:{site.server_port}",
        )
        with pytest.raises(FindoutError, match="CERTIFICATE"):
            pinned.get(f"https://other.test:{site.server_port}/café")


def test_every_redirect_is_checked(site):
    site.add("/new", "moved")
    assert fetcher().get(site.add("/old", "", status=301, Location="new")).url == site.url("/new")
    with serve_site() as not_allowed:
        for number, target in enumerate((not_allowed.add("/", "private"), "file:///etc/hostname")):
            with pytest.raises(FindoutError, match="refuse"):
                fetcher().get(site.add(f"/{number}", "", status=302, Location=target))
        assert not_allowed.requests == []
    with pytest.raises(FindoutError, match="more than 10"):
        fetcher().get(site.add("/loop", "", status=307, Location="/loop"))


def test_the_size_limit_is_on_what_is_unpacked(site):
    small, bomb = gzip.compress(b"0" * 900), gzip.compress(b"0" * 5_000_000)
    assert (
        len(fetcher(bytes=10_000).get(site.add("/small", small, Content_Encoding="gzip")).content)
        == 900
    )
    site.pages["/endless"] = [
        lambda out: [out.write(b"HTTP/1.0 200 OK\r\n\r\n" * 1000) for _ in range(1000)]
    ]
    for url in (
        site.add("/bomb", bomb, Content_Encoding="gzip"),
        site.add("/big", "x" * 10_001),
        site.url("/endless"),
    ):
        with pytest.raises(FindoutError, match="size limit"):
            fetcher(bytes=10_000).get(url)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_drips_bytes_times_out(site, start):
    def drip(out):
        out.write(start)
        for _ in range(200):
            out.write(b"x")
            time.sleep(0.05)

    site.pages["/"] = [drip]
    with pytest.raises(FindoutError, match="timed out"):
        fetcher(seconds=0.4).get(site.url("/"))


def test_a_body_that_is_cut_short_is_not_taken_for_the_whole(site):
    with pytest.raises(FindoutError, match="could not be fetched"):
        fetcher(attempts=1).get(site.add("/", "half", Content_Length=100))


def test_retries_honour_retry_after_and_are_bounded(site):
    site.add("/", "", status=429, Retry_After=1)
    assert fetcher().get(site.add("/", "now")).content == b"now"
    assert site.requests[1][2] - site.requests[0][2] >= 1
    for path, status, wait, requests, words in (
        ("/busy", 503, 0, 3, "503"),
        ("/hours", 429, 54000, 1, r"127\.0\.0\.1.*54,000 s"),
        ("/gone", 404, 0, 1, "404"),
        ("/wall", 403, 0, 1, "--origin"),
    ):
        site.requests.clear()
        with pytest.raises(FindoutError, match=words):
            fetcher().get(site.add(path, "", status=status, Retry_After=wait))
        assert len(site.requests) == requests


def test_one_host_is_paced_across_threads(site):
    paced, url, started = fetcher(seconds_apart=0.2), site.add("/", "x"), time.monotonic()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(paced.get, [url] * 4))
    assert site.requests[-1][2] - started >= 0.6


def test_a_service_that_allows_one_request_at_a_time_gets_one_from_all_fetchers(site, monkeypatch):
    assert SERVICE_PACES["arxiv.org"] is SERVICE_PACES["export.arxiv.org"]
    monkeypatch.setitem(SERVICE_PACES, site.authority, Pace(0, one_at_a_time=True))
    serving = threading.Lock()

    def slowly(out):
        alone = serving.acquire(blocking=False)
        time.sleep(0.05)
        if alone:
            serving.release()
        out.write(b"HTTP/1.0 %d -\r\n\r\nx" % (200 if alone else 429))

    site.pages["/"] = [slowly]
    with ThreadPoolExecutor(4) as threads:
        fetched = threads.map(lambda url: fetcher(attempts=1).get(url), [site.url("/")] * 4)
        assert [each.content for each in fetched] == [b"x"] * 4


def test_a_proxy_from_the_environment_is_used_and_the_guard_still_holds(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url(""))
    site.add("/a", "by proxy")
    assert fetcher().get("http://news.test/a").content == b"by proxy"
    assert site.requests[0][0] == "http://news.test/a"
    with pytest.raises(FindoutError, match="guard"):
        fetcher(lambda _: ["127.0.0.1"]).get(f"http://inside.test:{site.server_port}/a")
    monkeypatch.setenv("no_proxy", "news.test")
    with pytest.raises(FindoutError, match="could not be resolved"):
        fetcher().get("http://news.test/a")
    assert len(site.requests) == 1
