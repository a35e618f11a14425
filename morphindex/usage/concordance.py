"""The hits of a query in their context."""

import random
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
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
from morphindex.store.passages import read_sentences
from morphindex.text.normalisation import bare
from morphindex.usage.hits import CorpusHits, CorpusQuery, HitBlocks, as_typed, find_hits, hits_in, written_blocks
from morphindex.usage.margins import after, before
from morphindex.usage.ranking import check_rows

MAX_LINES, _LINE_BYTES = 1_000_000, 1000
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
    query, first = CorpusQuery.of(corpus, word), _ordering(corpus, sort, limit)
    if len(query.terms) == 1 and not (corpus.subcorpus or exact or sort or sample or other is not None):
        hits, total = find_hits(corpus, query).first(limit), int(corpus.postings.frequency.sum(where=query.terms[0]))
    else:
        found = find_hits(corpus, query, exact) if other is None else _with_partner(corpus, query, other, options)
        total = sum(len(own.starts) for own in found) if sample else 0
        drawn = _drawn(found, total, sample, seed or Default.seed) if sample and sample < total else found
        hits, seen = _leaders(drawn, first)
        total = total or seen
    order = first(hits)
    lines = _lines(corpus, hits.take(places := np.sort(order)), width)
    rows: list[Any] = [lines[at] for at in places.searchsorted(order).tolist()]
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


def _with_partner(corpus: Corpus, query: CorpusQuery, other: str, options: LineOptions) -> HitBlocks:
    second, left, right = CorpusQuery.of(corpus, other), options.left, options.right

    def narrowed(hits: CorpusHits) -> CorpusHits:
        partners = hits_in(hits.sentences, second.terms)
        partners = as_typed(corpus, second, partners) if options.exact else partners
        if left is None and right is None:
            hits = hits.take(marks(partners.owners, len(hits.sentences.ids))[hits.owners])
        else:
            hits = hits.take(_beside(hits, partners, left or 0, right or 0))
        return as_typed(corpus, query, hits) if options.exact else hits

    return HitBlocks(corpus, query.terms, narrowed)


def _drawn(found: HitBlocks, total: int, size: int, seed: int) -> Iterator[CorpusHits]:
    places = np.sort(random.Random(seed).sample(range(total), size))
    for hits in found:
        yield hits.take(places[: (end := places.searchsorted(len(hits.starts)))])
        places = places[end:] - len(hits.starts)


def _leaders(found: Iterable[CorpusHits], first: Callable[[CorpusHits], Array]) -> tuple[CorpusHits, int]:
    """Hits that include the first in that order, in the corpus's own; and the number of all."""
    kept, total = None, 0
    for hits in found:
        total += len(hits.starts)
        if kept is not None:
            hits = kept.take(np.sort(first(kept))).alone().followed_by(hits)
        kept = hits
    assert kept is not None
    return kept, total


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
    lines, characters = list[tuple[int, str, str, str]](), 0
    for own, (sentences, texts, start, stop, _) in written_blocks(corpus, hits):
        characters += np.minimum(list(map(len, texts)), 2 * width).take(own.owners).sum()
        each = _LINE_BYTES + 2 * int(characters) // (len(lines) + len(own.starts))
        check_rows(corpus.store, len(hits.starts), "Lower --limit or --width", each)
        places = own.owners, sentences.snippets[own.owners], start[own.starts], stop[own.starts + own.length - 1]
        lines += [
            (
                snippet,
                before(texts[row], first, width).strip(),
                " ".join(texts[row][first:last].decode().split()),
                after(texts[row], last, width).strip(),
            )
            for row, snippet, first, last in zip(*(each.tolist() for each in places), strict=True)
        ]
    return lines


def _shown(corpus: Corpus, field: Field, rows: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
    """A snippet with several values has them as a tuple."""
    snippets, places = corpus.values_of_snippets(field)
    wanted = np.isin(snippets, [row[0] for row in rows])
    values, found = typed_values(field.values), dict[int, list[Any]]()
    for snippet, place in zip(snippets[wanted].tolist(), places[wanted].tolist(), strict=True):
        found.setdefault(snippet, []).append(values[place])
    for own in (found.get(row[0], [None]) for row in rows):
        yield own[0] if len(own) == 1 else tuple(own)


def _ordering(corpus: Corpus, sort: str | None, limit: int) -> Callable[[CorpusHits], Array]:
    """From hits to the places of the first in that order."""
    if not sort:
        return lambda hits: np.arange(min(limit, len(hits.starts)))
    if sort.lower() in _SIDES:
        return partial(_by_words, corpus, sort.lower(), limit)
    ranks = _field_ranks(corpus, sort)
    return lambda hits: np.argsort(ranks[hits.snippets], kind="stable")[:limit]


def _by_words(corpus: Corpus, side: str, limit: int, hits: CorpusHits) -> Array:
    """Hits that cannot be among the first drop out after each word."""
    step, rows = _SIDES[side], np.arange(len(hits.starts))
    ids = hits.sentence_ids + step * np.arange(_SORTED_SENTENCES + 1)[:, None]
    hits = hits.within(read_sentences(corpus.store, distinct(ids.ravel()[ids.ravel() >= 0])))
    first = {"left": -1, "right": hits.length, "word": 0}[side]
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


def _field_ranks(corpus: Corpus, name: str) -> Array:
    """By snippet."""
    try:
        field = field_named(corpus.store, name)
    except OptionError as error:
        raise OptionError(f"--sort takes {', '.join(_SIDES)} or a field. {error}") from None
    ranks = np.full(corpus.store.header.next_snippet, len(field.values))
    np.minimum.at(ranks, *corpus.values_of_snippets(field))
    return ranks
