"""Frequency lists of words and of n-grams, with their dispersion over the snippets."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.lists import checked_words
from morphindex.results import Table, WordFrequency
from morphindex.runtime.arrays import Array, Rows, distinct, marks, run_sums, summed
from morphindex.settings import at_least, refuse_idle
from morphindex.store.corpus import Corpus
from morphindex.store.subcorpus import snippet_sizes
from morphindex.text.packed import PackedWords
from morphindex.usage.grams import Grams
from morphindex.usage.hits import CorpusQuery, HitBlocks
from morphindex.usage.patterns import from_regex, from_wildcards, has_wildcard, matching_classes, matching_texts
from morphindex.usage.ranking import MAX_ROWS, best_first, cut_note, rows_of

MAX_SIZE = 8
_BLOCK = 1 << 18
# No word has these signs, so a pattern with one is a regular expression.
_NO_WILDCARD = re.compile(r"\.[*+?]|[\[\\^$({]")


class _Listed(NamedTuple):
    """The rows of a list, and its items' tokens."""

    words: list[str]
    frequency: Array
    total: int  # the rows that there would be without a limit
    tokens: Iterable[tuple[Array, Array]]  # in blocks: for each, the row of its item, and its snippet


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
    tokens, frequency = max(int(sizes.sum()), 1), listed.frequency
    snippets, overlap = np.zeros(len(frequency), np.int64), np.zeros(len(frequency))
    for each in _by_snippet(listed):
        snippets += (own := np.diff(each.bounds))
        # Gries's DP is half the sum of |own share - snippet's share|, which is 1 less the sum of the smaller share.
        overlap += run_sums(np.minimum(each.values / frequency.repeat(own), sizes[each.ids] / tokens), each.bounds)
    columns = frequency, frequency * 1e6 / tokens, snippets, (1 - overlap).round(12).clip(0)
    rows = rows_of(WordFrequency, listed.words, *columns)
    notes = cut_note(len(listed.words), listed.total) if listed.total else ["Nothing matches."]
    notes += ["The pattern was read as a regular expression."] * implied
    return Table.of(WordFrequency, rows, notes, listed.total)


def _by_snippet(listed: _Listed) -> Iterator[Rows]:
    """Each item's tokens in some snippets. The last snippet of a block may go on in the next."""
    items, rest = np.arange(len(listed.words)), np.empty((2, 0), np.int32)
    for block in listed.tokens:
        rows, snippets = both = np.concatenate([rest, block], axis=1)
        rest = both[:, (last := snippets.searchsorted(snippets[-1]) if len(snippets) else 0) :]
        yield summed(items, rows[:last], snippets[:last])
    yield summed(items, *rest)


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
    best, words = best_first(corpus.store, frequency[ids], limit, lambda places: targets.labels(ids[places]))
    rows = np.full(targets.size, -1, np.int32)
    rows[ids[best]] = np.arange(len(best))
    rows = rows.take(targets.classes)
    tokens = ((rows[hits.sentences.text.tokens[hits.starts]], hits.snippets) for hits in HitBlocks(corpus, [rows >= 0]))
    return _Listed(words, frequency[ids[best]], len(ids), tokens)


def _grams(corpus: Corpus, terms: list[Array], expression: str | None, min_count: int, limit: int | None) -> _Listed:
    targets, store = corpus.targets or corpus.identity, corpus.store
    names, used = np.full(targets.size, "", object), np.flatnonzero(targets.totals(corpus.postings.frequency))
    names[used] = targets.labels(used)
    packed, grams, total = PackedWords.of(names.tolist()), Grams(corpus, terms), 0
    del names

    def spelled(keys: Array) -> PackedWords:
        words = packed.take(grams.words(keys).ravel())
        words.data[words.bounds[1:].reshape(-1, len(terms))[:, :-1] - 1] = ord(" ")
        return PackedWords(words.data, words.bounds[:: len(terms)])

    def matching(expression: str, keys: Array) -> Array:
        parts = (np.arange(at, min(at + _BLOCK, keys.shape[1])) for at in range(0, keys.shape[1] + 1, _BLOCK))
        return np.concatenate([matching_texts(corpus, expression, spelled(keys[:, own]).texts(), own) for own in parts])

    def leaders(keys: Array, counts: Array) -> tuple[Array, Array, list[str]]:
        best, words = best_first(store, counts, limit, lambda places: spelled(keys[:, places]).tolist())
        return keys[:, best], counts[best], words

    found = []
    for keys, counts in grams.counted(min_count):
        if expression:
            keys, counts = keys[:, (kept := matching(expression, keys))], counts[kept]
        total += len(counts)
        found.append(leaders(keys, counts))
        del keys, counts
        if len(found) > 1:
            found = [leaders(np.hstack([own[0] for own in found]), np.hstack([own[1] for own in found]))]
    ((keys, counts, words),) = found
    return _Listed(words, counts, total, grams.tokens(keys))
