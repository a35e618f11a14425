"""Frequency lists of words and of n-grams, with their dispersion over the snippets."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.lists import checked_words
from morphindex.results import Table, WordFrequency
from morphindex.runtime.arrays import Array, distinct, marks, run_sums, summed
from morphindex.settings import at_least, refuse_idle
from morphindex.store.corpus import Corpus
from morphindex.store.subcorpus import snippet_sizes
from morphindex.text.packed import PackedWords
from morphindex.usage.hits import CorpusHits, CorpusQuery, runs_of
from morphindex.usage.patterns import from_regex, from_wildcards, has_wildcard, matching_classes, matching_texts
from morphindex.usage.ranking import MAX_ROWS, best_first, cut_note, rows_of

MAX_SIZE = 8
_BLOCK = 1 << 20
# No word has these signs, so a pattern with one is a regular expression.
_NO_WILDCARD = re.compile(r"\.[*+?]|[\[\\^$({]")


class _Listed(NamedTuple):
    """The rows of a list, and its items' tokens."""

    words: list[str]
    total: int  # the rows that there would be without a limit
    rows: Array  # for each token, the row of its item
    snippets: Array


def frequency_list(
    corpus: Corpus, pattern: str | None, size: int | None, regex: bool, min_count: int, limit: int | None
) -> Table[WordFrequency]:
    at_least("--size", size, 1, MAX_SIZE)
    at_least("--min-count", min_count, 1)
    at_least("--limit", limit, 1, MAX_ROWS)
    if implied := not regex and isinstance(pattern, str) and bool(_NO_WILDCARD.search(pattern)):
        regex = True
    terms, expression = _asked(corpus, pattern, size, regex)
    listed = (_words if len(terms) == 1 else _grams)(corpus, terms, expression, min_count, limit)
    sizes = snippet_sizes(corpus.store, corpus.subcorpus)
    tokens, each = max(int(sizes.sum()), 1), summed(np.arange(len(listed.words)), listed.rows, listed.snippets)
    frequency, snippets = each.sums(each.values), np.diff(each.bounds)
    # Gries's DP is half the sum of |own share - snippet's share|, which is 1 less the sum of the smaller of the two.
    overlap = run_sums(np.minimum(each.values / frequency.repeat(snippets), sizes[each.ids] / tokens), each.bounds)
    columns = frequency, frequency * 1e6 / tokens, snippets, (1 - overlap).round(12).clip(0)
    rows = rows_of(WordFrequency, listed.words, *columns)
    notes = cut_note(len(listed.words), listed.total) if listed.total else ["Nothing matches."]
    notes += ["The pattern was read as a regular expression."] * implied
    return Table.of(WordFrequency, rows, notes, listed.total)


def _asked(corpus: Corpus, pattern: str | None, size: int | None, regex: bool) -> tuple[list[Array], str | None]:
    """The words that may stand at each place, and an expression that the whole must match."""
    anything = [np.ones(corpus.store.header.next_word, bool)] * (size or 1)
    if pattern is None:
        refuse_idle("without a pattern", {"regex": regex})
        return anything, None
    if regex:
        return anything, from_regex(checked_words([pattern])[0], corpus.store.header.spelling)
    query = CorpusQuery.of(corpus, pattern)
    if len(query.terms) > (size or MAX_SIZE):
        raise OptionError(
            f"The pattern has {len(query.terms)} words, which is more than a --size of {size or MAX_SIZE}."
        )
    if len(query.terms) == (size or len(query.terms)):
        return query.terms, None
    # A shorter pattern is of the whole n-gram if it has a wildcard, and else may stand anywhere in it.
    if has_wildcard(pattern):
        return anything, _expression(corpus, query).replace("[^ ]*", ".*")
    return anything, f"(.* )?{_expression(corpus, query)}( .*)?"


def _expression(corpus: Corpus, query: CorpusQuery) -> str:
    targets, spelling, parts = corpus.targets or corpus.identity, corpus.store.header.spelling, []
    for typed, term in zip(query.typed, query.terms, strict=True):
        known = [] if has_wildcard(typed) else targets.labels(distinct(targets.classes[term]))
        parts.append(f"({'|'.join(map(from_wildcards, known or spelling(typed).split('|')))})")
    return " ".join(parts)


def _words(corpus: Corpus, terms: list[Array], expression: str | None, min_count: int, limit: int | None) -> _Listed:
    targets = corpus.targets or corpus.identity
    frequency = targets.totals(corpus.postings.frequency * terms[0])
    if expression:
        frequency = frequency * marks(matching_classes(corpus, expression), len(frequency))
    ids = np.flatnonzero(frequency >= min_count)
    best, words = best_first(frequency[ids], limit, lambda places: targets.labels(ids[places]))
    rows = np.full(targets.size, -1, np.int32)
    rows[ids[best]] = np.arange(len(best))
    rows = rows.take(targets.classes)
    hits = runs_of(corpus, [rows >= 0])
    return _Listed(words, len(ids), rows[hits.sentences.text.tokens[hits.starts]], hits.snippets)


def _grams(corpus: Corpus, terms: list[Array], expression: str | None, min_count: int, limit: int | None) -> _Listed:
    hits, targets = runs_of(corpus, terms), corpus.targets or corpus.identity
    keys, decoded = _packed(hits, targets.of(hits.sentences.text.tokens), targets.size)
    grams, frequency = _counted(keys, min_count)
    names, used = np.full(targets.size, "", object), np.flatnonzero(targets.totals(corpus.postings.frequency))
    names[used] = targets.labels(used)
    packed = PackedWords.of(names.tolist())

    def spelled(chosen: Array) -> PackedWords:
        words = packed.take(decoded(chosen).ravel())
        words.data[words.bounds[1:].reshape(-1, len(terms))[:, :-1] - 1] = ord(" ")
        return PackedWords(words.data, words.bounds[:: len(terms)])

    if expression:
        places = np.arange(len(grams))
        parts = [places[at : at + _BLOCK] for at in range(0, len(grams) + 1, _BLOCK)]
        kept = np.concatenate([matching_texts(corpus, expression, spelled(grams[own]).texts(), own) for own in parts])
        grams, frequency = grams[kept], frequency[kept]
    best, words = best_first(frequency, limit, lambda places: spelled(grams[places]).tolist())
    rows = _places_among(grams[best], keys)
    return _Listed(words, len(grams), rows[rows >= 0], hits.take(rows >= 0).snippets)


def _packed(hits: CorpusHits, tokens: Array, size: int) -> tuple[Array, Callable[[Array], Array]]:
    """A number for each hit's run of words, and the way back. Before it would overflow, those so far are numbered."""
    keys, tables, room = np.zeros(len(hits.starts), np.int64), dict[int, Array](), 1
    for place in range(hits.length):
        if room * size >= 2**63:
            tables[place], keys = np.unique(keys, return_inverse=True)
            room = len(tables[place])
        keys *= size
        for start in range(0, len(keys), _BLOCK):
            keys[start : start + _BLOCK] += tokens[place:].take(hits.starts[start : start + _BLOCK])
        room *= size

    def decoded(chosen: Array) -> Array:
        words = np.empty((len(chosen), hits.length), np.int64)
        for place in reversed(range(hits.length)):
            chosen, words[:, place] = np.divmod(chosen, size)
            chosen = tables[place][chosen] if place in tables else chosen
        return words

    return keys, decoded


def _counted(keys: Array, min_count: int) -> tuple[Array, Array]:
    ordered = np.sort(keys)
    firsts = np.append(True, ordered[1:] != ordered[:-1])[: len(keys)]
    grams = ordered[firsts]
    del ordered
    counts = np.diff(np.flatnonzero(np.append(firsts, True)))
    return (grams[counts >= min_count], counts[counts >= min_count]) if min_count > 1 else (grams, counts)


def _places_among(known: Array, keys: Array) -> Array:
    """Or -1. A table of remainders turns most keys away, which spares them the search."""
    order, places, modulus = np.argsort(known), np.full(len(keys), -1, np.int32), 1_000_003
    possible, ordered = marks(known % modulus, modulus), known[order]
    for start in range(0, len(keys), _BLOCK):
        own = start + np.flatnonzero(possible.take(keys[start : start + _BLOCK] % modulus))
        found = ordered.searchsorted(keys[own]).clip(max=len(known) - 1)
        places[own] = np.where(ordered[found] == keys[own], order[found], -1)
    return places
