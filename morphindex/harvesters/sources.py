"""From a harvest's options to its harvester."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from morphindex import web
from morphindex.errors import OptionError
from morphindex.harvesters import mediawiki, searxng
from morphindex.harvesters.base import Harvester
from morphindex.harvesters.files import Files
from morphindex.harvesters.opensearch import OpenSearch
from morphindex.options import refuse_idle
from morphindex.readers.corpus import Corpus, full_name, layout_of

_HTTP = ("contact", "delay", "timeout", "retries")
# What Wikimedia's servers find in a User-Agent (contact_info.lua in operations-puppet). They throttle all else.
_CONTACT = re.compile(
    r"[\w.+-]+@[\w-]*[a-zA-Z][\w-]*\.[a-zA-Z]{2}|https?://[\w/.%-]"
    r"|\([a-zA-Z\d]+:[a-zA-Z\d-]+; [Uu]ser:[\w .()-]+\)|\[\[[Uu]ser:[\w .()-]+\]\]"
)
# The options that each source takes.
SOURCES = {
    "mediawiki": _HTTP,
    "opensearch": (*_HTTP, "index", "field"),
    "searxng": _HTTP,
    "files": ("input_format", "unit", "column", "sentences"),
}


class Settings(NamedTuple):
    """The options that only some sources take. None: not given."""

    contact: str | None = None
    delay: float | None = None
    timeout: float | None = None
    retries: int | None = None
    index: str | None = None  # type: ignore[assignment]
    field: str | None = None
    input_format: str | None = None
    unit: str | None = None
    column: str | list[str] | None = None
    sentences: bool | None = None


@contextmanager
def open_harvester(
    service: str,
    places: list[str],
    lang: str,
    limit: int,
    settings: Settings,
    encoding: str | None,
    word_file: bool,
    progress: Callable[[float, float | None], None],
) -> Iterator[Harvester]:
    """Check the options. Nothing is contacted or read yet. With a `word_file`, `encoding` is that file's too."""
    refuse_idle(f"with --from {service}", settings._asdict(), SOURCES[service])
    if service == "mediawiki":
        places = places or [mediawiki.wikipedia_url(lang)]
    if not places:
        wanted = "--path, a file or folder of the collection" if service == "files" else "--url, your server's address"
        raise OptionError(f"--from {service} needs {wanted}.")
    if service == "files":
        layout = layout_of(settings.input_format, settings.unit, settings.column, encoding)
        corpus = Corpus(places, layout, also=["encoding"] if word_file else [])
        names = sorted(set(map(full_name, places)))
        named = settings._replace(column=",".join(layout.column))
        reading = [f"{name}={value}" for name in SOURCES[service] if (value := getattr(named, name))]
        location, sentences = " ".join(names + reading), bool(settings.sentences)
        yield Files(corpus, location, lang, limit, sentences, lambda: progress(corpus.bytes_read, corpus.total_bytes))
        return
    if len(places) > 1:
        raise OptionError(f"--from {service} takes one --url. Run a harvest for each.")
    with _client(service, web.checked_url(places[0]), settings) as client:
        if service == "opensearch":
            yield OpenSearch(client, settings.index or "", settings.field or "text", lang, limit)
        else:
            kind = mediawiki.MediaWiki if service == "mediawiki" else searxng.SearXNG
            yield kind(client, client.url, lang, limit)


def _client(service: str, url: str, settings: Settings) -> web.Client:
    contact, delay = settings.contact, settings.delay
    if contact is None and service == "mediawiki":
        raise OptionError("--from mediawiki needs --contact: your own e-mail address or URL, for the User-Agent.")
    if contact is not None and not (re.fullmatch("[ -~]{1,200}", contact) and _CONTACT.search(f"({contact})")):
        raise OptionError(
            "--contact must be an e-mail address or a URL with http(s)://, or a wiki user as "
            "'wikipedia:en; User:NAME', in ASCII."
        )
    timeout = web.TIMEOUT if settings.timeout is None else settings.timeout
    retries = web.RETRIES if settings.retries is None else settings.retries
    ranges = ("--delay", delay or 0, 0, 600), ("--timeout", timeout, 0.1, 3600), ("--retries", retries, 0, 20)
    for option, value, least, most in ranges:
        if not least <= value <= most:
            raise OptionError(f"{option} is {value}. Give a number from {least} to {most}.")
    pace = {"mediawiki": mediawiki.PACE, "searxng": searxng.PACE}.get(service, web.Pace())
    if delay is not None:
        bound = mediawiki.is_wikimedia(url)
        if bound and delay < pace.gap:
            raise OptionError(f"--delay is {delay}, but Wikimedia's rate limit needs at least {pace.gap}.")
        pace = pace._replace(gap=delay, after_slow=pace.after_slow if bound else 0)
    if service == "searxng":
        url = url.rstrip("/").removesuffix("/search") if url.count("/") > 2 else url
    return web.Client(url, contact=contact, pace=pace, timeout=timeout, retries=retries)
