"""The one HTTP client: paced, with timeouts, bounded retries and a cap on the size of an answer."""

import base64
import json
import os
import re
import zlib
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from time import monotonic, sleep
from typing import Any, NamedTuple, Self

import httpx

from morphindex.errors import OptionError, ServiceError
from morphindex.settings import Default

MAX_BYTES = 32 * 10**6
MAX_WAIT = 900.0  # the longest Retry-After that is sat out
USER, PASSWORD, API_KEY = (f"MORPHINDEX_OPENSEARCH_{name}" for name in ("USER", "PASSWORD", "API_KEY"))
_MAX_REDIRECTS = 5
_PASSING = {408, 429, 500, 502, 503, 504}


class PassingError(ServiceError):
    """A fault that another try may not meet."""


class UnusableError(ServiceError):
    """A fault that any other request to this server would meet too. `status` is the HTTP status behind it."""

    status: int | None = None


class Pace(NamedTuple):
    """Seconds to wait after an answer."""

    gap: float = 0.0
    after_slow: float = 0.0  # after an answer that took over a second
    back_off: float = 1.0  # after a passing fault, doubled for each in a row


class Client:
    """Requests to one server, one at a time. Every fault is a ServiceError, whose message holds no credentials."""

    def __init__(
        self,
        url: str,
        *,
        contact: str | None = None,
        pace: Pace | None = None,
        timeout: float = Default.timeout,
        retries: int = Default.retries,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        self.url, self.pace = checked_url(url), pace or Pace()
        self.timeout, self.retries, self.max_bytes = timeout, retries, max_bytes
        self.requests = 0
        self._not_before, self._answered, self._roams = 0.0, False, False
        self._secrets: list[str] = []
        agent = f"morphindex/{version('morphindex')} {f'({contact}) ' if contact else ''}httpx/{httpx.__version__}"
        try:
            self._http = httpx.Client(headers={"User-Agent": agent, "Accept-Encoding": "gzip"}, timeout=timeout)
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise OptionError("Check $SSL_CERT_FILE and the proxy variables: one of them cannot be used.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def sign_in_to_opensearch(self) -> Self:
        """Send the credentials that the environment holds, if it holds any."""
        user, password, key = (os.environ.get(name, "") for name in (USER, PASSWORD, API_KEY))
        if bool(user) != bool(password) or (user and key):
            raise OptionError(f"Set both ${USER} and ${PASSWORD}, or only ${API_KEY}.")
        token = base64.b64encode(os.fsencode(f"{user}:{password}")).decode() if user else key.strip()
        if not re.fullmatch("[!-~]*", token):
            raise OptionError(f"${API_KEY} has a space or a character outside ASCII. Set it to the encoded key.")
        if token:
            self._http.headers["Authorization"] = f"{'Basic' if user else 'ApiKey'} {token}"
            self._secrets = [secret for secret in (token, password) if secret]
        return self

    def json[T](
        self, path: str = "", *, params: Mapping[str, Any] | None = None, body: object = None, read: Callable[[Any], T]
    ) -> T:
        """GET `path` below the URL, or POST `body` there, and return what `read` makes of the answer.

        `read` raises PassingError to have the request tried again. An answer that lacks what it looks up is an error.
        """

        def parse(content: bytes) -> T:
            try:
                return read(json.loads(content))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                raise ServiceError(f"{self.url} did not answer with the expected JSON. Check the URL.") from error

        url = self.url.rstrip("/") + path if path else self.url
        return self._ask(
            self._http.build_request("GET" if body is None else "POST", url, params=params, json=body), parse
        )

    def quote(self, text: object) -> str:
        """A server's own words, made fit for a message."""
        text = str(text).encode(errors="replace").decode()
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text.split())[:200].rstrip(".")

    def _ask[T](self, request: httpx.Request, parse: Callable[[bytes], T]) -> T:
        faults = 0
        while True:
            try:
                return parse(self._follow(request))
            except PassingError:
                self._hold(min(self.pace.back_off * 2**faults, MAX_WAIT))
                faults += 1
                if faults > self.retries:
                    raise

    def _hold(self, seconds: float) -> None:
        self._not_before = max(self._not_before, monotonic() + seconds)

    def _follow(self, request: httpx.Request) -> bytes:
        for _ in range(_MAX_REDIRECTS + 1):
            response, content = self._send(request)
            if (onward := response.next_request) is None:
                return self._accepted(response, content)
            # A POST that came back as a GET would ask another question. httpx drops credentials between origins.
            if onward.method != request.method or not (self._roams or onward.url.host == request.url.host):
                place = self.quote(onward.url.copy_with(userinfo=b"", query=None, fragment=None))
                raise UnusableError(f"{self.url} redirects to {place}. If that is the right server, give its URL.")
            request = onward
        raise UnusableError(f"{self.url} redirects more than {_MAX_REDIRECTS} times. Check the URL.")

    def _send(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        wait = self._not_before - monotonic()
        if wait > MAX_WAIT:
            raise UnusableError(f"{self.url} asks for a pause of {wait / 60:,.0f} minutes. Run again after that.")
        sleep(max(wait, 0))
        started = monotonic()
        self.requests += 1
        try:
            response = self._http.send(request, stream=True)
            self._answered = True
            try:
                self._hold(_retry_after(response.headers.get("Retry-After", "")))
                return response, self._content(response, started + self.timeout)
            finally:
                response.close()
        except (httpx.HTTPError, httpx.InvalidURL, zlib.error, UnicodeError) as error:
            if isinstance(error, httpx.ConnectError) and not self._answered:
                raise UnusableError(f"{self.url} cannot be reached ({self.quote(error)}). Check the URL.") from None
            if isinstance(error, httpx.TimeoutException):
                raise PassingError(f"{self.url} did not answer within {self.timeout:g} s.") from None
            raise PassingError(f"The connection to {self.url} failed ({self.quote(error)}).") from None
        finally:
            self._hold(max(self.pace.gap, self.pace.after_slow if monotonic() - started > 1 else 0))

    def _content(self, response: httpx.Response, deadline: float) -> bytes:
        # httpx would inflate a whole chunk before its size could be checked.
        zipped = response.headers.get("Content-Encoding", "").lower() == "gzip"
        inflater, content = zlib.decompressobj(zlib.MAX_WBITS | 16), bytearray()
        for chunk in response.iter_raw():
            content += inflater.decompress(chunk, self.max_bytes + 1 - len(content)) if zipped else chunk
            if len(content) > self.max_bytes:
                raise ServiceError(f"{self.url} sent more than {self.max_bytes / 10**6:g} MB in one answer.")
            if monotonic() > deadline:  # httpx times each read, so a trickle would never end
                raise httpx.ReadTimeout("too slow")
        if zipped and content and not inflater.eof:
            raise zlib.error("the answer is cut short")
        return bytes(content)

    def _accepted(self, response: httpx.Response, content: bytes) -> bytes:
        status = response.status_code
        if response.is_success:
            return content
        said = self.quote(_reason(content) or httpx.codes.get_reason_phrase(status))
        message = f"{self.url} answered HTTP {status}: {said}."
        if status in _PASSING:
            raise PassingError(message)
        if status not in (401, 403, 404, 405, 407):
            raise ServiceError(message)
        error = UnusableError(message)
        error.status = status
        raise error


def download(url: str, *, max_bytes: int = MAX_BYTES, timeout: float = 120.0) -> bytes:
    """A public file, wherever its URL redirects."""
    address, _, query = url.partition("?")
    with Client(address, timeout=timeout, max_bytes=max_bytes) as client:
        client._roams = True
        return client._ask(client._http.build_request("GET", url if query else address), bytes)


def checked_url(url: str) -> str:
    """An http or https URL that is safe to print and to store. One that is refused is not repeated."""
    if "@" in url:
        raise OptionError(f"A URL may not hold credentials. For OpenSearch, set ${USER} and ${PASSWORD}.")
    try:
        parsed = httpx.URL(url.strip())
        sound = parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 2**16
    except httpx.InvalidURL, UnicodeError:
        sound = False
    if not sound or re.search(r"[?#\s]", url.strip()):
        raise OptionError("The URL must be like https://HOST:PORT/PATH, with no ? or # part.")
    return str(parsed)


def _retry_after(value: str) -> float:
    """RFC 9110, 10.2.3: a number of seconds, or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        date = parsedate_to_datetime(value)
    except ValueError, OverflowError:
        return 0
    return (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds()


def _reason(content: bytes) -> object:
    """The explanation in an error's body, as OpenSearch and SearXNG write it."""
    try:
        error = json.loads(content)["error"]
        return error if isinstance(error, str) else (error.get("root_cause") or [error])[0]["reason"]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return None
