"""`harvest`: from its options to the words to ask, the place to search, and the commits."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError, OptionError, ServiceError, first_few
from morphindex.files.inputs import InputFiles, full_name, layout_of
from morphindex.files.lists import Rating, read_gold, read_words
from morphindex.files.reading import STDIN
from morphindex.harvest import mediawiki, searxng
from morphindex.harvest.harvester import Answers, Harvester, Query
from morphindex.harvest.ledger import (
    Batcher,
    Delivery,
    Harvest,
    enlist,
    harvest_name,
    rare_words,
    word_states,
)
from morphindex.harvest.opensearch import OpenSearch
from morphindex.harvest.sampling import Files
from morphindex.results import Harvested, Planned
from morphindex.runtime.budget import Budget
from morphindex.runtime.http import Client, Pace, checked_url
from morphindex.runtime.workers import start_workers
from morphindex.settings import Default, FilePath, Progress, WordList, at_least, one_of, refuse_idle
from morphindex.store.connection import Store
from morphindex.store.index_file import IndexFile
from morphindex.store.ingestion import Ingestion, Tally
from morphindex.store.sources import FileState, note_files
from morphindex.store.updates import corpus_notes, writing_text

# Its batches (18 MB) and merges (3M tokens) keep a commit within the time that a query waits for the lock.
_COMMIT_BUDGET = Budget(850 * 10**6)
_NAMED_FAULTS = 10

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


class SourceOptions(NamedTuple):
    """The options that only some sources take. None: not given."""

    contact: str | None
    delay: float | None
    timeout: float | None
    retries: int | None
    index: str | None  # type: ignore[assignment]
    field: str | None
    input_format: str | None
    unit: str | None
    column: str | list[str] | None
    sentences: bool


class _Plan(NamedTuple):
    harvest: Harvest
    words: list[str]  # those to ask
    already_done: int


class Asking(NamedTuple):
    """The options that every source takes."""

    words: WordList | None
    rare: int | None
    min_count: int | None
    columns: str | None
    encoding: str | None
    lang: str | None
    limit: int
    source: str | None
    dry_run: bool


def harvest(
    file: IndexFile,
    from_: str,
    url: FilePath | Iterable[FilePath] | None,
    own: SourceOptions,
    asking: Asking,
    progress: Progress | None,
) -> Harvested | Planned:
    words, rare, min_count, columns, encoding, lang, limit, source, dry_run = asking
    one_of("--from", from_, list(SOURCES))
    places = [os.fspath(place) for place in ([url] if isinstance(url, str | os.PathLike) else url or [])]
    _check(words, places, limit, source, rare, min_count)
    if not (word_file := isinstance(words, str | os.PathLike)):
        idle = {"columns": columns, "encoding": None if from_ == "files" else encoding}
        refuse_idle("without a file of words", idle)
    language, progress = file.language(lang), progress or (lambda *_: None)
    with _open_harvester(from_, places, language, limit, own, encoding, word_file, progress) as harvester:
        listed, notes = ([], []) if words is None else _words_to_ask(words, language, columns, encoding)
        harvester.notes += notes
        plan = _plan(file, harvester, from_, source, listed, rare, min_count or Default.harvest_min_count)
        if not dry_run:
            return _gather(file, harvester, plan, progress)
        sizes = len(plan.words) + plan.already_done, plan.already_done, len(plan.words)
        return Planned(plan.harvest.harvest, *sizes, *harvester.estimate(len(plan.words)), tuple(harvester.notes))


def _plan(
    file: IndexFile,
    harvester: Harvester,
    service: str,
    name: str | None,
    words: list[str],
    rare: int | None,
    floor: int,
) -> _Plan:
    harvest, states = Harvest(name or service, service, harvester.location, harvester.limit), {}
    if rare or file.exists():
        with file.read() as store:
            harvest = harvest._replace(harvest=harvest_name(store, name, service, harvester.location))
            states = word_states(store, harvest)
            if rare and "pending" in states.values():
                # The counts have changed since, so choosing anew would not end where one whole run does.
                words = [word for word, state in states.items() if state not in ("done", "short")]
                harvester.notes.append("Took up the words that an earlier run left. The next run chooses anew.")
            elif rare:
                words = rare_words(store, rare, floor)
    askable = harvester.askable(words)
    if left_out := sorted(set(words).difference(askable)):
        named = first_few([repr(word[:40]) for word in left_out[:6]], 5)
        message = f"{len(left_out):,} of the entries cannot be searched for as a word: {named}."
        if not askable:
            raise OptionError(f"{message} List one word a line.")
        harvester.notes.append(message)
    # Words that failed before come last, so that they cannot stop a run before it reaches the others.
    unfinished = (word for word in askable if states.get(word) != "done")
    asked = sorted(unfinished, key=lambda word: states.get(word) == "failed")
    return _Plan(harvest, asked, len(askable) - len(asked))


def _gather(file: IndexFile, harvester: Harvester, plan: _Plan, progress: Progress) -> Harvested:
    started = time.perf_counter()

    tally, unlisted, commit_budget = Tally(), list(plan.words), min(file.budget, _COMMIT_BUDGET)
    answered: list[Query] = []
    stop: list[str] = []

    def answers() -> Iterator[Answers]:
        try:
            for part in harvester.answers(plan.words):
                answered.extend(part.queries)
                progress(len(answered), len(plan.words))
                yield part
        except ServiceError as error:
            if not answered:
                raise
            stop.append(f"Stopped early: {error}")

    def begin(store: Store) -> None:
        if unlisted:
            # Another harvest may have taken the name since it was chosen.
            harvest_name(store, *plan.harvest[:3])
            enlist(store, plan.harvest, unlisted)
            note_files(store, plan.harvest.harvest, list(map(FileState, harvester.files)))

    def commit(batch: Answers) -> None:
        entry = Delivery(plan.harvest, batch)
        file.create(harvester.lang)
        with writing_text(file, harvester.notes) as store:
            entry.commit(Ingestion(store, workers, commit_budget, tally), partial(begin, store))
        unlisted.clear()

    if plan.words:
        with start_workers() as workers:
            if file.exists():  # an index that cannot take the answers is refused before any is asked for
                with writing_text(file, harvester.notes):
                    pass
            Batcher(commit, commit_budget.batch_bytes).run(answers())

    failed = [query for query in answered if query.fault]
    done, seconds = len(answered) - len(failed), time.perf_counter() - started
    notes = [*harvester.notes, *corpus_notes(tally, harvester.lang)]
    notes += [f"{query.word}: {query.fault}" for query in failed[:_NAMED_FAULTS]] + stop
    if unfinished := len(plan.words) - done:
        notes.append(f"{unfinished:,} of the words are unfinished. Run the same command again to ask for them.")
    if plan.already_done and not plan.words:
        notes.append(f"Every word is done. To ask anew, first run: morphindex remove {plan.harvest.harvest}")
    return Harvested(
        plan.harvest.harvest,
        len(plan.words) + plan.already_done,
        plan.already_done,
        done,
        unfinished,
        tuple(query.word for query in failed),
        harvester.requests,
        sum(query.hits for query in answered),
        tally.added,
        tally.removed,
        tally.tokens,
        tally.new_words,
        seconds,
        tuple(notes),
    )


def _check(
    words: WordList | None, places: list[str], limit: int, source: str | None, rare: int | None, min_count: int | None
) -> None:
    if (words is None) == (rare is None):
        raise OptionError("Give either a file of words or --rare, to choose among the index's own words.")
    at_least("--limit", limit, 1)
    at_least("--rare", rare, 2)
    at_least("--min-count", min_count, 1)
    refuse_idle("without --rare", {"min_count": None if rare else min_count})
    if isinstance(words, str) and words == STDIN and STDIN in places:
        raise OptionError("The words and the collection cannot both come from stdin. Name a file for one.")
    if source is not None and not (source.strip() and source.isprintable() and "/" not in source):
        raise OptionError("--source must be a name without a slash, since each query is named SOURCE/word.")


@contextmanager
def _open_harvester(
    service: str,
    places: list[str],
    lang: str,
    limit: int,
    own: SourceOptions,
    encoding: str | None,
    word_file: bool,
    progress: Progress,
) -> Iterator[Harvester]:
    """Check the options. Nothing is contacted or read yet. With a `word_file`, `encoding` is that file's too."""
    refuse_idle(f"with --from {service}", own._asdict(), SOURCES[service])
    if service == "mediawiki":
        places = places or [mediawiki.wikipedia_url(lang)]
    if not places:
        wanted = "--path, a file or folder of the collection" if service == "files" else "--url, your server's address"
        raise OptionError(f"--from {service} needs {wanted}.")
    if service == "files":
        layout = layout_of(own.input_format, own.unit, own.column, encoding)
        inputs = InputFiles(places, layout, also=["encoding"] if word_file else [])
        names = sorted(set(map(full_name, places)))
        named = own._replace(column=",".join(layout.column))
        reading = [f"{name}={value}" for name in SOURCES[service] if (value := getattr(named, name))]
        location, sentences = " ".join(names + reading), own.sentences
        yield Files(inputs, location, lang, limit, sentences, lambda: progress(inputs.bytes_read, inputs.total_bytes))
        return
    if len(places) > 1:
        raise OptionError(f"--from {service} takes one --url. Run a harvest for each.")
    with _client(service, checked_url(places[0]), own) as client:
        if service == "opensearch":
            yield OpenSearch(client, own.index or "", own.field or Default.field, lang, limit)
        else:
            kind = mediawiki.MediaWiki if service == "mediawiki" else searxng.SearXNG
            yield kind(client, client.url, lang, limit)


def _client(service: str, url: str, own: SourceOptions) -> Client:
    contact, delay = own.contact, own.delay
    if contact is None and service == "mediawiki":
        raise OptionError("--from mediawiki needs --contact: your own e-mail address or URL, for the User-Agent.")
    if contact is not None and not (re.fullmatch("[ -~]{1,200}", contact) and _CONTACT.search(f"({contact})")):
        raise OptionError(
            "--contact must be an e-mail address or a URL with http(s)://, or a wiki user as "
            "'wikipedia:en; User:NAME', in ASCII."
        )
    timeout = Default.timeout if own.timeout is None else own.timeout
    retries = Default.retries if own.retries is None else own.retries
    ranges = ("--delay", delay or 0, 0, 600), ("--timeout", timeout, 0.1, 3600), ("--retries", retries, 0, 20)
    for option, value, least, most in ranges:
        if not least <= value <= most:
            raise OptionError(f"{option} is {value}. Give a number from {least} to {most}.")
    pace = {"mediawiki": mediawiki.PACE, "searxng": searxng.PACE}.get(service, Pace())
    if delay is not None:
        bound = mediawiki.is_wikimedia(url)
        if bound and delay < pace.gap:
            raise OptionError(f"--delay is {delay}, but Wikimedia's rate limit needs at least {pace.gap}.")
        pace = pace._replace(gap=delay, after_slow=pace.after_slow if bound else 0)
    if service == "searxng":
        url = url.rstrip("/").removesuffix("/search") if url.count("/") > 2 else url
    return Client(url, contact=contact, pace=pace, timeout=timeout, retries=retries)


def _words_to_ask(
    words: FilePath | Iterable[str], lang: str, columns: str | None, encoding: str | None
) -> tuple[list[str], list[str]]:
    """The distinct normalised words, and notes on how they were read."""
    if not isinstance(words, str | os.PathLike):
        return read_words(words, lang), []
    ratings = read_gold(words, columns, encoding) if columns else _ratings(words, encoding)
    if not ratings:
        return read_words(words, lang, encoding), []
    both = (word for rating in ratings for word in (rating.word1, rating.word2))
    return read_words(both, lang), [f"Read {words} as a gold file, and took both words of its {len(ratings):,} pairs."]


def _ratings(path: FilePath, encoding: str | None) -> list[Rating]:
    """None unless the rows are rated pairs. A pipe cannot be read twice, so it is taken for a list."""
    if not Path(path).is_file():
        return []
    try:
        ratings = read_gold(path, None, encoding)
    except InputError as error:
        if "--columns" in str(error):  # rated pairs, but unclear ones
            raise
        return []
    with suppress(InputError):
        # One odd line at the end of a list also reads as a rated pair, below a very long title.
        if len(read_words(path, "en", encoding)) > 2 * len(ratings) + 1:
            return []
    return ratings
