import base64
import gzip
import socket
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import repeat

import pytest
from servers.fake import Clock, Reply, fake_server

from morphindex.errors import OptionError, ServiceError
from morphindex.runtime import http as web
from morphindex.runtime.http import Client, Pace, PassingError, UnusableError, download

OK = {"ok": 1}
ZIPPED = {"Content-Encoding": "gzip"}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch)


def ask(url, body=None, **options):
    with Client(url, **options).sign_in_to_opensearch() as client:
        return client.json("/x", body=body, read=lambda answer: answer["ok"])


def test_passing_faults_back_off_and_then_succeed(clock):
    with fake_server([Reply(b"<html>", 503), None, Reply(b"{", headers={"Content-Length": 9}), OK]) as server:
        assert ask(server.url) == 1
    assert clock.waits == [1, 2, 4]


def test_retries_are_bounded():
    with fake_server([Reply(status=502)]) as server, pytest.raises(PassingError, match="HTTP 502"):
        ask(server.url, retries=2)
    assert len(server.requests) == 3


@pytest.mark.parametrize("value, wait", [("7", 7), ("date", 60), ("soon", 1), ("-3", 1), ("nan", 1)])
def test_retry_after(clock, value, wait):
    value = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True) if value == "date" else value
    with fake_server([Reply(status=429, headers={"Retry-After": value}), OK]) as server:
        assert ask(server.url) == 1
    assert clock.waits == [pytest.approx(wait, rel=0.2)]


def test_retry_after_outlives_the_request_that_gave_up(clock):
    replies = [Reply(status=429, headers={"Retry-After": 40}), OK]
    with fake_server(replies) as server, Client(server.url, retries=0) as client:
        with pytest.raises(PassingError):
            client.json(read=dict)
        assert client.json(read=dict) == OK
    assert clock.waits == [40]


def test_a_very_long_pause_is_neither_sat_out_nor_cut_short(clock):
    replies = [Reply(status=429, headers={"Retry-After": 7200})]
    with fake_server(replies) as server, pytest.raises(UnusableError, match="120 minutes"):
        ask(server.url)
    assert (len(server.requests), clock.waits) == (1, [])


def test_pace(clock):
    def answer(request):
        clock.now += float(request.params["takes"])
        return OK

    with fake_server(answer) as server, Client(server.url, pace=Pace(0.3, 5)) as client:
        for takes in 0.1, 1.5, 0.1:
            client.json(params={"takes": takes}, read=dict)
    assert clock.waits == [0.3, 5]


@pytest.mark.parametrize(
    "reply, message",
    [
        (Reply({"error": {"root_cause": [{"reason": "bad\nfield"}]}}, 400), "HTTP 400: bad field"),
        (Reply(status=401), "HTTP 401: Unauthorized"),
        (b"<html>", "expected JSON"),
        ({"other": 1}, "expected JSON"),
        (b"[" * 900_000, "expected JSON"),
        (Reply(repeat(b" " * 65536)), "more than 1 MB"),
        (Reply(gzip.compress(b" " * 5_000_000), headers=ZIPPED), "more than 1 MB"),
    ],
    ids=range(7),
)
def test_lasting_faults_are_not_retried(reply, message):
    with fake_server([reply]) as server, pytest.raises(ServiceError, match=message):
        ask(server.url, max_bytes=10**6)
    assert len(server.requests) == 1


def test_gzip_is_asked_for_and_must_be_whole():
    whole = gzip.compress(b"owls hunt" * 100)
    with fake_server([Reply(whole[:-6], headers=ZIPPED), Reply(whole, headers=ZIPPED)]) as server:
        assert download(server.url) == b"owls hunt" * 100
    assert [request.headers["Accept-Encoding"] for request in server.requests] == ["gzip", "gzip"]


def test_silence_and_a_trickle_both_time_out(clock):
    def trickle():
        while True:
            clock.now += 1
            yield b" "

    over = threading.Event()
    for answer in (lambda _: over.wait() and None), (lambda _: Reply(trickle())):
        with fake_server(answer) as server, pytest.raises(PassingError, match=r"within 0\.1 s"):
            ask(server.url, timeout=0.1, retries=0)
    over.set()


def test_a_closed_port_fails_at_once(clock):
    with socket.socket() as unheard, pytest.raises(UnusableError, match="cannot be reached"):
        unheard.bind(("127.0.0.1", 0))
        ask(f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert clock.waits == []


def test_credentials_are_sent_but_never_shown(monkeypatch):
    monkeypatch.setenv(web.USER, "reader")
    monkeypatch.setenv(web.PASSWORD, "pässword")
    token = base64.b64encode("reader:pässword".encode()).decode()
    with fake_server([Reply({"error": f"no pässword {token}"}, 401)]) as server, pytest.raises(ServiceError) as fault:
        ask(server.url)
    assert server.requests[0].headers["Authorization"] == f"Basic {token}"
    assert str(fault.value).endswith("HTTP 401: no *** ***.")


@pytest.mark.parametrize("variables", [{web.USER: "a"}, {web.API_KEY: "secret\nkey"}, {web.PASSWORD: "secret"}])
def test_unusable_credentials_are_refused(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with fake_server([OK]) as server, pytest.raises(OptionError) as fault:
        ask(server.url)
    assert "secret" not in str(fault.value) and not server.requests


def test_a_redirect_takes_no_credentials_to_another_server(monkeypatch):
    monkeypatch.setenv(web.API_KEY, "secret")
    with fake_server([OK]) as other, fake_server([Reply(status=307, headers={"Location": other.url})]) as server:
        assert ask(server.url) == 1
    assert [fake.requests[0].headers["Authorization"] for fake in (server, other)] == ["ApiKey secret", None]


def test_only_a_download_follows_a_redirect_to_another_host():
    with fake_server([b"file"]) as other:
        moved = Reply(status=302, headers={"Location": other.url.replace("127.0.0.1", "localhost")})
        with fake_server([moved]) as server:
            with pytest.raises(UnusableError, match="redirects to http://localhost"):
                ask(server.url)
            assert not other.requests
            assert download(f"{server.url}/file?raw=1") == b"file"
    assert server.requests[-1].params == {"raw": "1"}


@pytest.mark.parametrize("body, requests", [(None, 6), ({"query": 1}, 1)])
def test_redirects_end_and_never_drop_a_body(body, requests):
    with fake_server([Reply(status=301, headers={"Location": "/y"})]) as server, pytest.raises(UnusableError):
        ask(server.url, body)
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    "url",
    [
        "http://me:secret@localhost",
        "http://localhost/?key=secret",
        "localhost:9200",
        "ftp://localhost",
        "http://a:b",
        "",
    ],
)
def test_urls_are_refused_without_being_repeated(url):
    with pytest.raises(OptionError) as fault:
        web.checked_url(url)
    assert "secret" not in str(fault.value)
