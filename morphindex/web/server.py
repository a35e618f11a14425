"""`serve`: the addresses of the pages, and the guards on them."""

import errno
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from math import inf
from typing import Any
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from morphindex.errors import InputError, MorphindexError, OptionError, StoreError
from morphindex.files.serialising import delimited
from morphindex.index import Index
from morphindex.results import Table
from morphindex.runtime import interrupt
from morphindex.settings import Default, at_least
from morphindex.store.index_file import IndexFile
from morphindex.usage.patterns import has_wildcard
from morphindex.web.answers import AnswerCache
from morphindex.web.proposals import KINDS
from morphindex.web.rendering import render
from morphindex.web.views import ENGINES, MAX_SHOWN, VIEWS, parameters_of
from morphindex.web.visit import Panel, Visit, address

HOST = "127.0.0.1"
_PORTS_TRIED, _MAX_BODY = 50, 20_000
_COMMA = re.compile(r"(?<!\d)[,،]|[,،](?!\d)")  # not that of 1,000
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-cache, private"),
]
# Each page's template.
_PAGES = {
    "": "corpus",
    **dict.fromkeys(KINDS, "review"),
    **{
        name: name
        for name in "word compare concordance collocates neighbours forms trend words keywords field analyse decisions "
        "export".split()
    },
}
_TABLES = [name for name in VIEWS if name not in ("examples", "export")]


class SameOrigin:
    """Another site may link to a page, and do nothing else. A browser sends `Origin` with every POST."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Request(scope).headers
        is_own = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if scope["method"] in ("GET", "HEAD"):
            allowed = is_own or headers.get("sec-fetch-dest") == "document"
        else:
            allowed = is_own and headers.get("origin") == f"http://{headers['host']}"
        refusal = PlainTextResponse("This request did not come from one of morphindex's own pages.", 403)
        await (self._app if allowed else refusal)(scope, receive, send)


class Site:
    def __init__(self, answers: AnswerCache) -> None:
        self._answers, self._index = answers, Index(answers.file.path, wait=answers.file.wait)

    def app(self) -> Starlette:
        routes = [
            *(Route(f"/{name}", self._page) for name in _PAGES),
            *(Route(f"/{name}.csv", self._csv) for name in (*_TABLES, "decisions")),
            *(Route(f"/{name}", self._decide, methods=["POST"]) for name in (*KINDS, "decisions")),
            Route("/search", self._search),
            Route("/suggestions", self._suggestions),
            Route("/export/file", self._exported),
            Mount("/static", StaticFiles(packages=[("morphindex.web", "static")])),
        ]
        guards = [Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"]), Middleware(SameOrigin)]
        failures = dict.fromkeys((MorphindexError, HTTPException, Exception), self._failure)
        return Starlette(routes=routes, middleware=guards, exception_handlers=failures, max_body_size=_MAX_BODY)

    def _visit(self, request: Request) -> Visit:
        return Visit(self._answers, request.url.path[1:], parameters_of(request.query_params.multi_items()))

    def _page(self, request: Request) -> Response:
        visit = self._visit(request)
        if max(visit.given.get("limit", 0), visit.given.get("sample", 0)) > MAX_SHOWN:
            raise OptionError(f"A page shows at most {MAX_SHOWN:,} rows. Its CSV can have more.")
        if any(name.endswith("-value") or not value for name, value in request.query_params.multi_items()):
            return RedirectResponse(visit.here(), 303)  # from a form's fields to a short address
        lang = visit.edition.header.language
        return HTMLResponse(render(_PAGES[visit.page], lang, visit=visit, index=self._index, given=visit.given))

    def _search(self, request: Request) -> Response:
        visit = self._visit(request)
        text = visit.given.get("word", "")
        first, second, *_ = (part.strip() for part in [*_COMMA.split(text), ""])
        if first and second:
            return RedirectResponse(visit.link("compare", word=first, other=second), 303)
        if has_wildcard(text) or not text:
            return RedirectResponse(visit.link("words", pattern=text or None), 303)
        return RedirectResponse(visit.link("word", word=text), 303)

    def _finished(self, request: Request, view: str) -> Panel:
        while True:
            visit = self._visit(request)
            if (panel := visit.panel(view, inf, **visit.given)).done:
                return panel
            if panel.error:
                raise panel.error

    def _suggestions(self, request: Request) -> Response:
        return JSONResponse(self._finished(request, "suggestions").rows)

    def _csv(self, request: Request) -> Response:
        view = request.url.path[1:].removesuffix(".csv")
        found = self._index.decisions() if view == "decisions" else self._finished(request, view).result
        table = found if isinstance(found, Table) else Table(found._fields, (found,))
        # Without the mark, Excel would not take it for UTF-8.
        return _download(f"{view}.csv", "\ufeff" + delimited(table, ",", header=True), "text/csv")

    def _exported(self, request: Request) -> Response:
        panel = self._finished(request, "export")
        assert panel.call
        return _download(f"morphindex.{ENGINES[panel.call.options['to']]}", panel.result[1], "text/plain")

    async def _decide(self, request: Request) -> Response:
        given = parameters_of(request.query_params.multi_items())
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        if "refresh" in form:
            self._answers.forget_lasting()
        else:
            act, line = (
                (self._index.undo, form["undo"]) if "undo" in form else (self._index.decide, form.get("decide", ""))
            )
            await run_in_threadpool(act, *line.split(" "))
        return RedirectResponse(address(request.url.path[1:], given), 303)

    def _failure(self, request: Request, error: Any) -> Response:
        if isinstance(error, HTTPException):
            status, message = error.status_code, f"{error.detail}."
        elif isinstance(error, MorphindexError):
            refused = request.method == "POST" or isinstance(error, InputError)
            status, message = 503 if isinstance(error, StoreError) else 409 if refused else 400, str(error)
        else:
            status, message = 500, "This is a fault in morphindex. The server's terminal has the details."
        return HTMLResponse(render("failure", "en", status=status, message=message, name=self._index.path.name), status)


def _download(name: str, text: str, kind: str) -> Response:
    return Response(text, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def _listener(port: int | None) -> socket.socket:
    at_least("--port", port, 0, 65_535)
    for number in range(Default.port, Default.port + _PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((HOST, number))
        except OSError as error:
            if port is not None or error.errno != errno.EADDRINUSE:
                problem = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
                raise OptionError(f"Port {number} {problem}. Give another --port, or 0 for any.") from error
    return socket.create_server((HOST, 0))


@contextmanager
def serving(file: IndexFile, port: int | None) -> Iterator[str]:
    """The address of a server on a thread of its own, so that Ctrl-C and a notebook's event loop are left alone."""
    with closing(AnswerCache(file)) as answers, interrupt.tidying(answers.close):
        edition = answers.edition()
        with _listener(port) as listener:
            answers.job(warming := VIEWS["suggestions"], warming.call({"word": "a"}), edition)
            config = uvicorn.Config(
                Site(answers).app(),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                headers=_HEADERS,
                timeout_graceful_shutdown=1,
            )
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            own = f"http://{HOST}:{listener.getsockname()[1]}/"
            thread.start()
            try:
                yield own
            finally:
                server.should_exit = True
                answers.close()
                thread.join()


def serve(file: IndexFile, port: int | None, ready: Callable[[str], object] | None) -> None:
    with serving(file, port) as own:
        if ready:
            ready(own)
        while True:
            time.sleep(3600)
