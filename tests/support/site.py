"""A web site on loopback."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers, time.monotonic()))
        replies = self.server.pages.get(
            urlsplit(self.path).path, [(404, {}, b"Resource not found.")]
        )
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(ConnectionError):
            if callable(reply):
                reply(self.wfile)
                return
            status, headers, body = reply
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to its replies, given in turn until the last."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests = {}, []
        self.authority = f"127.0.0.1:{self.server_port}"

    def url(self, path):
        return f"http://{self.authority}{path}"

    def add(self, path, body, content_type="text/html", status=200, **headers):
        headers = {
            "Content-Type": content_type,
            **{k.replace("_", "-"): v for k, v in headers.items()},
        }
        self.pages.setdefault(path, []).append(
            (status, headers, body.encode() if isinstance(body, str) else body)
        )
        return self.url(path)


@contextmanager
def serve_site(tls=None):
    with Site() as site:
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()
