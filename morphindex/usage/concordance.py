"""The hits of a query in their context."""

import random
from collections import namedtuple
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.results import Line, Table
from morphindex.runtime.arrays import Array, distinct, marks, owners_of
from morphindex.settings import MAX_SPAN, Default, Names, at_least, refuse_idle
from morphindex.store.corpus import Corpus
from morphindex.store.fields import Field, field_named, typed_values
from morphindex.store.lexicon import older_rules
from morphindex.store.passages import read_passages, read_sentences
from morphindex.text.normalisation import bare
from morphindex.usage.hits import CorpusHits, CorpusQuery, find_hits, runs_of
from morphindex.usage.margins import after, before

MAX_LINES, MAX_CHARACTERS = 1_000_000, 1_000_000_000
_SIDES = {"left": -1, "right": 1, "word": 1}
# A sort looks this many words from the hit, in up to so many more sentences.
_SORTED_WORDS, _SORTED_SENTENCES = 12, 4


class LineOptions(NamedTuple):
    limit: int | None
    width: int
    exact: bool
    sort: str | None
    sample: int | None
    seed: int | None
    show: Names | None
    left: int | None  # with `right`, the span within which a second query must stand
    right: int | None


def concordance(corpus: Corpus, word: str, other: str | None, options: LineOptions) -> Table[Line]:
    limit, width, exact, sort, sample, seed, show, left, right = options
    at_least("--limit", limit, 1, MAX_LINES)
    at_least("--sample", sample, 1, MAX_LINES)
    at_least("--width", width, 0)
    at_least("--left", left, 0, MAX_SPAN)
    at_least("--right", right, 0, MAX_SPAN)
    if other is None:
        refuse_idle("without a second query", {"left": left, "right": right})
    if sample is None:
        refuse_idle("without --sample", {"seed": seed})
    limit = limit or sample or Default.concordance_lines
    fields = [
        field_named(corpus.store, name) for name in dict.fromkeys([show] if isinstance(show, str) else show or ())
    ]
    query = CorpusQuery.of(corpus, word)
    if len(query.terms) == 1 and not (corpus.subcorpus or exact or sort or sample or other is not None):
        hits, total = runs_of(corpus, query.terms, limit), int(corpus.postings.frequency.sum(where=query.terms[0]))
    else:
        hits = find_hits(corpus, query, exact)
        if other is not None:
            partners = find_hits(corpus, CorpusQuery.of(corpus, other), exact)
            if left is None and right is None:
                hits = hits.take(np.isin(hits.sentences.ids, partners.sentence_ids)[hits.owners])
            else:
                hits = hits.take(_beside(hits, partners, left or 0, right or 0))
        total = len(hits.starts)
    if sample and sample < total:
        hits = hits.take(np.sort(random.Random(seed or Default.seed).sample(range(total), sample)))
    hits = hits.take(_sorted(corpus, hits, sort, limit) if sort else slice(limit))

    rows: list[Any] = _lines(corpus, hits, width)
    for field in fields:
        rows = [(*row, value) for row, value in zip(rows, _shown(corpus, field, rows), strict=True)]
    columns = (*Line._fields, *(f"{own.name}_field" if own.name in Line._fields else own.name for own in fields))
    make = namedtuple("Line", columns, rename=True)._make if fields else Line._make  # type: ignore[attr-defined]
    notes = corpus.spelling_notes([word] if other is None else [word, other]) + older_rules(corpus.store)
    return Table(
        columns,
        tuple(map(make, rows)),
        (_total_note(total, len(rows), sample, other if left is right is None else None), *notes),
        total,
    )


def _beside(hits: CorpusHits, partners: CorpusHits, left: int, right: int) -> Array:
    """Marks the hits with a partner that ends up to `left` words before them, or starts up to `right` words after."""
    own, theirs = (
        (each.sentences.ids[each.owners].astype(np.int64) << 32) + each.starts - each.sentences.text.bounds[each.owners]
        for each in (hits, partners)
    )
    spans = (own - partners.length + 1 - left, left), (own + hits.length, right)
    return np.any([theirs.searchsorted(first + size) > theirs.searchsorted(first) for first, size in spans], axis=0)


def _total_note(total: int, shown: int, sample: int | None, other: str | None) -> str:
    if not total:
        return "No hits." if other is None else "No hits: no sentence has both."
    hits = "1 hit." if total == 1 else f"{total:,} hits."
    if shown == total:
        return hits
    if sample and sample < total:
        return f"{hits} These are {shown:,} of them, drawn at random. Another --seed draws others."
    return f"{hits} These are the first {shown:,}. --limit shows more."


def _lines(corpus: Corpus, hits: CorpusHits, width: int) -> list[tuple[int, str, str, str]]:
    sentences, texts, start, stop, _ = read_passages(corpus.store, hits.sentence_ids)
    own = hits.within(sentences)
    if np.minimum(list(map(len, texts)), 2 * width).take(own.owners).sum() > MAX_CHARACTERS:
        raise OptionError(f"These lines would have over {MAX_CHARACTERS:,} characters. Lower --limit or --width.")
    places = own.owners, sentences.snippets[own.owners], start[own.starts], stop[own.starts + own.length - 1]
    return [
        (
            snippet,
            before(texts[row], first, width).strip(),
            " ".join(texts[row][first:last].decode().split()),
            after(texts[row], last, width).strip(),
        )
        for row, snippet, first, last in zip(*(each.tolist() for each in places), strict=True)
    ]


def _shown(corpus: Corpus, field: Field, rows: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
    """A snippet with several values has them as a tuple."""
    snippets, places = corpus.values_of_snippets(field)
    wanted = np.isin(snippets, [row[0] for row in rows])
    values, found = typed_values(field.values), dict[int, list[Any]]()
    for snippet, place in zip(snippets[wanted].tolist(), places[wanted].tolist(), strict=True):
        found.setdefault(snippet, []).append(values[place])
    for own in (found.get(row[0], [None]) for row in rows):
        yield own[0] if len(own) == 1 else tuple(own)


def _sorted(corpus: Corpus, hits: CorpusHits, sort: str, limit: int) -> Array:
    """The first hits in that order. Those that cannot be among them drop out after each word."""
    if sort.lower() not in _SIDES:
        return _by_field(corpus, hits, sort)[:limit]
    step, rows = _SIDES[sort.lower()], np.arange(len(hits.starts))
    ids = hits.sentence_ids + step * np.arange(_SORTED_SENTENCES + 1)[:, None]
    hits = hits.within(read_sentences(corpus.store, distinct(ids.ravel()[ids.ravel() >= 0])))
    first = {"left": -1, "right": hits.length, "word": 0}[sort.lower()]
    ranks = np.zeros(len(rows), np.int64)
    for distance in islice(count(first, step), _SORTED_WORDS):
        keys = ranks << 32 | _alphabetical(corpus, _words_at(hits.take(rows), distance))
        if len(keys) > limit:
            kept = keys <= np.partition(keys, limit - 1)[limit - 1]
            rows, keys = rows[kept], keys[kept]
        ranks = (known := distinct(keys)).searchsorted(keys)
        if len(known) == len(keys):
            break
    return rows[np.argsort(ranks, kind="stable")[:limit]]


def _words_at(hits: CorpusHits, distance: int) -> Array:
    """The word so far from each hit's first, or -1 beyond its snippet."""
    (ids, snippets, text), own, places = hits.sentences, hits.owners, hits.starts + distance
    rows = owners_of(within := places.clip(0, max(len(text.tokens) - 1, 0)), text.bounds)
    reached = (within == places) & (snippets[rows] == snippets[own]) & (ids[rows] - ids[own] == rows - own)
    return np.where(reached, text.tokens[within], -1)


def _alphabetical(corpus: Corpus, words: Array) -> Array:
    """Ranks. An accented letter stands with the plain one, unless the language has it as a letter of its own."""
    ranks = np.zeros(corpus.store.header.next_word + 1, np.int64)
    labels = corpus.identity.labels(ids := np.flatnonzero(marks(words, len(ranks))[:-1]))
    order = sorted(zip(bare(labels, corpus.lang), labels, ids.tolist(), strict=True))
    ranks[[word for _, _, word in order]] = np.arange(1, len(ids) + 1)
    return ranks[words]


def _by_field(corpus: Corpus, hits: CorpusHits, name: str) -> Array:
    try:
        field = field_named(corpus.store, name)
    except OptionError as error:
        raise OptionError(f"--sort takes {', '.join(_SIDES)} or a field. {error}") from None
    ranks = np.full(corpus.store.header.next_snippet, len(field.values))
    np.minimum.at(ranks, *corpus.values_of_snippets(field))
    return np.argsort(ranks[hits.snippets], kind="stable")
