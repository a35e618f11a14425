"""The verb that grows the corpus from search queries."""

import os
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from morphindex.errors import OptionError, ServiceError
from morphindex.index.base import IndexBase, Progress
from morphindex.index.corpus import corpus_notes
from morphindex.index.settings import WordList, at_least, one_of
from morphindex.memory import DEFAULT_LIMIT, Budget
from morphindex.options import refuse_idle
from morphindex.readers.files import STDIN, FilePath

if TYPE_CHECKING:
    from morphindex.harvesters.base import Answers, Harvester, Query
    from morphindex.store.ledger import Harvest

# Its batches (18 MB) and merges (3M tokens) keep a commit within the time that a query waits for the lock.
_COMMIT_BUDGET = Budget(850 * 10**6)
_NAMED_FAULTS = 10


class Planned(NamedTuple):
    source: str
    words: int
    already_done: int
    queries: int
    requests: int
    seconds: float | None
    seconds_if_slow: float | None
    notes: tuple[str, ...]


class Harvested(NamedTuple):
    source: str  # the harvest's name, for `remove`
    words: int
    already_done: int
    done: int
    unfinished: int  # failed, partial or not reached
    failed: tuple[str, ...]  # the words that met a fault
    requests: int
    hits: int
    snippets_added: int
    snippets_removed: int  # where new hits took the place of a query's earlier ones
    tokens: int
    new_words: int
    seconds: float
    notes: tuple[str, ...]


class _Plan(NamedTuple):
    harvest: "Harvest"
    words: list[str]  # those to ask
    already_done: int


class HarvestVerbs(IndexBase):
    def harvest(
        self,
        words: WordList | None = None,
        from_: str = "mediawiki",
        *,
        url: FilePath | Iterable[FilePath] | None = None,
        lang: str | None = None,
        limit: int = 1000,
        source: str | None = None,
        rare: int | None = None,
        min_count: int | None = None,
        columns: str | None = None,
        dry_run: bool = False,
        contact: str | None = None,
        delay: float | None = None,
        timeout: float | None = None,
        retries: int | None = None,
        index: str | None = None,
        field: str | None = None,
        input_format: str | None = None,
        unit: str | None = None,
        column: str | list[str] | None = None,
        sentences: bool = False,
        encoding: str | None = None,
        memory_limit: str = DEFAULT_LIMIT,
        progress: Progress | None = None,
    ) -> Harvested | Planned:
        """Search for each word that this source has not yet answered, and keep the snippets.

        `words` are strings, or the path of a word list or gold file. For `files`, `url` is one or more paths.
        A word that fails is named in the summary, not raised. `dry_run` only counts the requests.
        """
        from morphindex.harvesters.sources import SOURCES, Settings, open_harvester
        from morphindex.harvesters.words import words_to_ask

        one_of("--from", from_, list(SOURCES))
        places = [os.fspath(place) for place in ([url] if isinstance(url, str | os.PathLike) else url or [])]
        _check(words, places, limit, source, rare, min_count)
        if not (word_file := isinstance(words, str | os.PathLike)):
            idle = {"columns": columns, "encoding": None if from_ == "files" else encoding}
            refuse_idle("without a file of words", idle)
        language, budget, progress = self._language(lang), Budget.of(memory_limit), progress or (lambda *_: None)
        settings = Settings(
            contact, delay, timeout, retries, index, field, input_format, unit, column, sentences or None
        )
        with open_harvester(from_, places, language, limit, settings, encoding, word_file, progress) as harvester:
            listed, notes = ([], []) if words is None else words_to_ask(words, language, columns, encoding)
            harvester.notes += notes
            plan = self._plan(harvester, from_, source, listed, rare, min_count or 1)
            if not dry_run:
                return self._gather(harvester, plan, budget, progress)
            sizes = len(plan.words) + plan.already_done, plan.already_done, len(plan.words)
            return Planned(plan.harvest.harvest, *sizes, *harvester.estimate(len(plan.words)), tuple(harvester.notes))

    def _plan(
        self, harvester: "Harvester", service: str, name: str | None, words: list[str], rare: int | None, floor: int
    ) -> _Plan:
        from morphindex.store import ledger

        harvest, states = ledger.Harvest(name or service, service, harvester.location, harvester.limit), {}
        if rare or self._exists():
            with self._read() as store:
                harvest = harvest._replace(harvest=ledger.harvest_name(store, name, service, harvester.location))
                states = ledger.states(store, harvest)
                if rare and "pending" in states.values():
                    # The counts have changed since, so choosing anew would not end where one whole run does.
                    words = [word for word, state in states.items() if state not in ("done", "short")]
                    harvester.notes.append("Took up the words that an earlier run left. The next run chooses anew.")
                elif rare:
                    words = ledger.rare_words(store, rare, floor)
        askable = harvester.askable(words)
        if left_out := sorted(set(words).difference(askable)):
            message = f"{len(left_out):,} of the entries cannot be searched for as a word: {_some(left_out)}."
            if not askable:
                raise OptionError(f"{message} List one word a line.")
            harvester.notes.append(message)
        # Words that failed before come last, so that they cannot stop a run before it reaches the others.
        unfinished = (word for word in askable if states.get(word) != "done")
        asked = sorted(unfinished, key=lambda word: states.get(word) == "failed")
        return _Plan(harvest, asked, len(askable) - len(asked))

    def _gather(self, harvester: "Harvester", plan: _Plan, budget: Budget, progress: Progress) -> Harvested:
        started = time.perf_counter()
        from morphindex.harvesters.batching import Batcher
        from morphindex.store import ledger
        from morphindex.store.ingestion import Ingestion, Tally
        from morphindex.store.sources import FileState, note_files
        from morphindex.workers import start_workers

        tally, unlisted, commit_budget = Tally(), list(plan.words), min(budget, _COMMIT_BUDGET)
        answered: list[Query] = []
        stop: list[str] = []

        def answers() -> Iterator["Answers"]:
            try:
                for part in harvester.answers(plan.words):
                    answered.extend(part.queries)
                    progress(len(answered), len(plan.words))
                    yield part
            except ServiceError as error:
                if not answered:
                    raise
                stop.append(f"Stopped early: {error}")

        def commit(batch: "Answers") -> None:
            entry = ledger.Entry(plan.harvest, batch)
            self._create(harvester.lang)
            with self._write_text(budget, harvester.notes) as store, store.transaction():
                if unlisted:
                    # Another harvest may have taken the name since it was chosen.
                    ledger.harvest_name(store, *plan.harvest[:3])
                    ledger.enlist(store, plan.harvest, unlisted)
                    note_files(store, plan.harvest.harvest, list(map(FileState, harvester.files)))
                entry.commit(Ingestion(store, workers, commit_budget, tally))
            unlisted.clear()

        if plan.words:
            with start_workers() as workers:
                ledger.load_kernels(workers, harvester.lang)
                if self.path.exists():  # an index that cannot take the answers is refused before any is asked for
                    with self._write_text(budget, harvester.notes):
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
    words: WordList | None,
    places: list[str],
    limit: int,
    source: str | None,
    rare: int | None,
    min_count: int | None,
) -> None:
    if (words is None) == (rare is None):
        raise OptionError("Give either a file of words or --rare, to choose among the index's own words.")
    for option, value, least in ("--limit", limit, 1), ("--rare", rare, 2), ("--min-count", min_count, 1):
        if value is not None:
            at_least(option, value, least)
    refuse_idle("without --rare", {"min_count": None if rare else min_count})
    if isinstance(words, str) and words == STDIN and STDIN in places:
        raise OptionError("The words and the collection cannot both come from stdin. Name a file for one.")
    if source is not None and not (source.strip() and source.isprintable() and "/" not in source):
        raise OptionError("--source must be a name without a slash, since each query is named SOURCE/word.")


def _some(words: list[str]) -> str:
    return ", ".join(repr(word[:40]) for word in words[:5]) + (", …" if len(words) > 5 else "")
