"""Search providers on loopback, which speak their documented protocols."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ENDPOINTS = {
    "tavily": "/tavily/search",
    "brave": "/brave/res/v1/web/search",
    "searxng": "/searxng/search",
    "arxiv": "/arxiv/api/query",
    "openalex": "/openalex/works",
    "wikipedia": "/wikipedia/w/api.php",
}


@dataclass
class Request:
    """`fields` are those of the JSON body, or else of the query string."""

    method: str
    path: str
    headers: object
    fields: dict
    at: float


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fields = json.loads(sent) if sent else dict(parse_qsl(parts.query))
        request = Request(self.command, parts.path, self.headers, fields, time.monotonic())
        self.server.requests.append(request)
        replies = self.server.replies.get(parts.path, [(404, {}, "Resource not found.")])
        status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
        time.sleep(self.server.seconds)
        body = body(request) if callable(body) else body
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Services(ThreadingHTTPServer):
    """A path's replies are given in turn until the last. Each takes `seconds`."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.seconds = {}, [], 0
        self.authority = f"127.0.0.1:{self.server_port}"

    def url(self, path):
        return f"http://{self.authority}{path}"

    def reply(self, provider, body, status=200, **headers):
        """`body` is text, a JSON value, or a function from the request to either."""
        path = ENDPOINTS.get(provider, provider)
        self.replies.setdefault(path, []).append((status, headers, body))
        return self.url(path)

    def page(self, path, title, text, head=""):
        html = f"<html><head><title>{title}</title>{head}</head><body><article><p>{text}</p>"
        return self.reply(path, f"{html}</article></body></html>", Content_Type="text/html")

    def asked(self, provider):
        return [each for each in self.requests if each.path == ENDPOINTS.get(provider, provider)]

    def environment(self, providers="tavily"):
        """Every service is here, whichever are searched."""
        bases = {
            f"FINDOUT_{name.upper()}_URL": self.url(f"/{name}")
            for name in (*ENDPOINTS, "crossref", "doi")
        }
        return {**bases, "FINDOUT_ALLOW_HOSTS": self.authority, "FINDOUT_SEARCH": providers}


def tavily_results(*urls):
    return {"results": [{"url": url, "title": f"At {url}", "content": "Words."} for url in urls]}


@contextmanager
def serve_services():
    with Services() as services:
        threading.Thread(target=services.serve_forever, args=(0.01,), daemon=True).start()
        yield services
        services.shutdown()
