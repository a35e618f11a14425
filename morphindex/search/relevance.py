"""`relevance`: stemmers side by side, on a user's documents and queries."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from pytrec_eval import RelevanceEvaluator

from morphindex.errors import InputError, OptionError, some
from morphindex.files.collection import read_collection
from morphindex.files.document import Layout
from morphindex.files.topics import SearchQuery
from morphindex.morphology.stemming import open_morphology
from morphindex.morphology.terms import field_of, marked_terms, terms_of
from morphindex.results import QueryOutcome, QueryShift, Relevance, Table
from morphindex.runtime.arrays import Array
from morphindex.runtime.bootstrap import mean_interval
from morphindex.runtime.budget import Budget
from morphindex.search.bm25 import Analyser, Searcher, Worded, words_at
from morphindex.search.causes import TOP, SearchRun, cause_of
from morphindex.settings import (
    LEARNED,
    NO_STEMMER,
    SNOWBALL,
    Default,
    FilePath,
    Settings,
    StemmerChoice,
    at_least,
    refuse_idle,
)
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import language_stemmer
from morphindex.stemmers.registry import find_stemmer, needs_corpus, repaired_base
from morphindex.store.index_file import IndexFile

DEPTH = 100
_MEASURES = (f"ndcg_cut_{TOP}", f"recall_{DEPTH}", "recip_rank")
# What a character of the documents takes while they are indexed.
_CHARACTER_BYTES = 10

_Grades = list[dict[int, int]]


class RelevanceOptions(NamedTuple):
    stemmers: list[StemmerChoice]
    queries: FilePath | None
    judgements: FilePath | None
    changes: bool
    limit: int | None

    @classmethod
    def of(
        cls, stemmer: StemmerChoice | Sequence[StemmerChoice] | None, stemmers: Sequence[StemmerChoice], *rest: Any
    ) -> RelevanceOptions:
        if stemmer and stemmers:
            raise OptionError("Give either `stemmer` or `stemmers`, not both.")
        given = stemmer or stemmers
        options = cls([given] if isinstance(given, str) or callable(given) else list(given), *rest)
        at_least("--limit", options.limit, 1)
        return options


def relevance(file: IndexFile, path: FilePath, layout: Layout, options: RelevanceOptions) -> Table[Any]:
    lang = file.header().language
    stemmers = options.stemmers or [SNOWBALL if language_stemmer(lang) else NO_STEMMER, LEARNED]
    if not any(map(needs_corpus, stemmers)):
        refuse_idle("on stemmers that learn nothing from the corpus", {"where": file is not file.whole})
    documents, queries, grades, notes = read_collection(path, options.queries, options.judgements, layout)
    if grades is None:
        refuse_idle("without judgements", {"changes": options.changes})
        notes.append("Without judgements, these are the queries whose results change most, for better or worse.")
    if grades and not options.changes:
        refuse_idle("without --changes", {"limit": options.limit})
    elif len(stemmers) < 2:
        raise OptionError("A list of queries compares stemmers. Give --stemmer twice, or leave it out.")

    _check_size(file.budget, sum(map(len, documents)))
    texts, size = Worded.of(documents, [query.text for query in queries], lang), len(documents)
    del documents
    if not len(texts.documents.tokens) or not len(texts.queries.tokens):
        raise InputError(path, "the documents or the queries have no words. Check the files, and --column.")
    if grades is None:
        texts, queries = _without_repeats(texts, queries)
    runs = [run_of(Searcher(texts, _analyser(file, choice, texts.words, lang, notes)), grades) for choice in stemmers]
    for run in runs:
        if unanswered := [query.text for query, hits in zip(queries, run.hits, strict=True) if not hits.best]:
            notes.append(f"Queries that find nothing under {run.stemmer}: {some(unanswered)}.")

    limit = options.limit or Default.changed_queries
    if grades is None:
        shifts = [row for run in runs[1:] for row in _shifts(runs[0], run, queries, limit, notes)]
        return Table.of(QueryShift, shifts, notes)
    if options.changes:
        outcomes = (row for run in runs[1:] for row in _outcomes(runs[0], run, queries, grades, limit))
        return Table.of(QueryOutcome, outcomes, notes)
    hint = " --changes lists the queries that won and lost." * (len(runs) > 1)
    notes.append(f"{len(queries):,} queries over {size:,} documents.{hint}")
    return Table.of(Relevance, _summaries(runs, grades), notes)


def _check_size(budget: Budget, characters: int) -> None:
    if (lacking := characters * _CHARACTER_BYTES - budget.room(0)) > 0:
        needed = (budget.limit + lacking * 5 // 4) // 10**8 + 1
        raise OptionError(f"The documents have {characters:,} characters. Give --memory-limit {needed}00MB.")


def _analyser(file: IndexFile, choice: StemmerChoice, words: list[str], lang: str, notes: list[str]) -> Analyser:
    def by(stemmer: Stemmer) -> Analyser:
        return Analyser(stemmer.name, [(stem,) for stem in stemmer.stem(words)])

    if choice == NO_STEMMER:
        return by(Stemmer(NO_STEMMER, "", list))
    if not needs_corpus(choice):
        return by(find_stemmer(choice, lang))
    with open_morphology(file, Settings(stemmer=choice)) as (corpus, morphology):
        notes += [note for note in corpus.notes if note not in notes]
        if corpus.stemmer and repaired_base(choice):
            return by(corpus.stemmer)
        terms = marked_terms(terms_of(morphology, words))
        return Analyser(morphology.stemmer.name, terms, lambda term: field_of(term).matches)


def run_of(searcher: Searcher, grades: _Grades | None) -> SearchRun:
    if grades:
        return SearchRun(searcher, [searcher.search(at, DEPTH, own) for at, own in enumerate(grades)])
    return SearchRun(searcher, [searcher.search(at, TOP, {}) for at in range(len(searcher.texts.queries.lengths))])


def measured(run: SearchRun, grades: _Grades) -> Array:
    """By trec_eval: a row for each measure, and a column for each query. One that finds nothing scores 0."""
    judged = {str(at): {str(document): grade for document, grade in own.items()} for at, own in enumerate(grades)}
    scores = [float(DEPTH - rank) for rank in range(DEPTH)]
    found = {
        str(at): dict(zip(map(str, own.best), scores, strict=False)) for at, own in enumerate(run.hits) if own.best
    }
    values = RelevanceEvaluator(judged, _MEASURES).evaluate(found)
    return np.array([[values[query][name] if query in found else 0.0 for query in judged] for name in _MEASURES])


def _summaries(runs: list[SearchRun], grades: _Grades) -> Iterator[Relevance]:
    first = measured(runs[0], grades)
    yield Relevance(runs[0].stemmer, *first.mean(axis=1).tolist())
    for run in runs[1:]:
        gains = (own := measured(run, grades))[0] - first[0]
        compared = float(gains.mean()), *mean_interval(gains), int((gains > 0).sum()), int((gains < 0).sum())
        yield Relevance._make((run.stemmer, *own.mean(axis=1).tolist(), *compared))


def _outcomes(
    before: SearchRun, after: SearchRun, queries: list[SearchQuery], grades: _Grades, limit: int
) -> Iterator[QueryOutcome]:
    old, new = (measured(run, grades)[0] for run in (before, after))
    for at in *_largest(new - old, limit), *_largest(old - new, limit):
        figures = float(old[at]), float(new[at]), float(new[at] - old[at])
        cause = cause_of(at, before, after, *((grades[at], {}) if new[at] > old[at] else ({}, grades[at])))
        yield QueryOutcome(after.stemmer, queries[at].id, *figures, *cause, queries[at].text)


def _largest(values: Array, limit: int) -> list[int]:
    """The places of the largest that are above 0."""
    return np.argsort(-values, kind="stable")[: min(limit, (values > 0).sum())].tolist()


def _without_repeats(texts: Worded, log: list[SearchQuery]) -> tuple[Worded, list[SearchQuery]]:
    """Queries with the same words are one, with the sum of their traffic."""
    firsts: dict[tuple[int, ...], int] = {}
    owners = [firsts.setdefault(tuple(words_at(texts.queries, at)), at) for at in range(len(log))]
    traffic, kept = np.bincount(owners, [query.traffic for query in log]), list(firsts.values())
    merged = [log[at]._replace(traffic=int(traffic[at])) for at in kept]
    return texts._replace(queries=texts.queries.take(np.array(kept))), merged


def _shifts(
    before: SearchRun, after: SearchRun, log: list[SearchQuery], limit: int, notes: list[str]
) -> Iterator[QueryShift]:
    pairs = list(zip(before.hits, after.hits, strict=True))
    sizes = np.array([max(len(old.best), len(new.best)) for old, new in pairs])
    change = (sizes - [len({*old.best} & {*new.best}) for old, new in pairs]) / np.maximum(sizes, 1)
    traffic = np.array([query.traffic for query in log])
    share = traffic[change > 0].sum() / max(traffic.sum(), 1)
    notes.append(f"{after.stemmer} changes {(change > 0).sum():,} of {len(log):,} queries, {share:.0%} of the traffic.")
    for at in _largest(change * traffic, limit):
        (old, new), query = pairs[at], log[at]
        exchanged = dict.fromkeys({*old.best} ^ {*new.best}, 1)
        cause = cause_of(at, before, after, exchanged, exchanged)
        yield QueryShift(after.stemmer, query.traffic, float(change[at]), old.matched, new.matched, *cause, query.text)
