"""A scripted HTTP server on loopback, and a clock that spares tests the client's waits."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from morphindex.runtime import http as web


class Request(NamedTuple):
    method: str
    path: str
    params: dict
    headers: Any
    body: Any  # parsed JSON, or None


class Reply(NamedTuple):
    body: Any = b""  # bytes, an iterator of bytes, or anything else to be sent as JSON
    status: int = 200
    headers: dict | None = None


class Fake(NamedTuple):
    url: str
    requests: list


@contextmanager
def fake_server(answer):
    """Serve `answer(request)`: a Reply, its body alone, or None to hang up. A list of these is served in turn."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            params = dict(parse_qsl(url.query, keep_blank_values=True))
            requests.append(Request(self.command, url.path, params, self.headers, json.loads(sent) if sent else None))
            reply = answer(requests[-1]) if callable(answer) else answer[min(len(requests), len(answer)) - 1]
            if reply is not None:
                with suppress(ConnectionError):
                    self.send(*(reply if isinstance(reply, Reply) else Reply(reply)))

        do_POST = do_GET

        def send(self, body, status, headers):
            body = body if isinstance(body, bytes | Iterator) else json.dumps(body).encode()
            length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
            self.send_response(status)
            for name, value in (length | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if length else body:
                self.wfile.write(chunk)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Fake(f"http://127.0.0.1:{server.server_port}", requests)
        finally:
            server.shutdown()


class Clock:
    """Stands in for the client's time. `waits` lists its sleeps, and a test may move `now`."""

    def __init__(self, monkeypatch):
        self.now, self.waits = 0.0, []
        monkeypatch.setattr(web, "monotonic", lambda: self.now)
        monkeypatch.setattr(web, "sleep", self.sleep)

    def sleep(self, seconds):
        self.now += seconds
        self.waits += [round(seconds, 3)] if seconds else []
