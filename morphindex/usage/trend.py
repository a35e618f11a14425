"""How much text each value of a field has, and how frequent words are in it."""

import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from morphindex.errors import OptionError, UnknownWordError
from morphindex.files.writing import Destination
from morphindex.results import FieldValue, Rate, Table
from morphindex.runtime.arrays import Array, distinct, numbered, ratio
from morphindex.settings import one_of
from morphindex.store.corpus import Corpus
from morphindex.store.fields import NUMBER, field_named, typed_values
from morphindex.store.subcorpus import DATE, snippet_sizes
from morphindex.usage.hits import CorpusQuery, find_hits
from morphindex.usage.ranking import check_rows, rows_of
from morphindex.usage.trend_plot import draw_trend

_Z = 1.959963984540054
_PERIODS = {"year": 4, "month": 7, "day": 10}


def trend(
    corpus: Corpus, words: Sequence[str], by: str, step: float | str | None, exact: bool, out: Destination | None
) -> Table[Rate]:
    if not words:
        raise OptionError("Name a word, such as: morphindex trend war peace --by year")
    field, sizes = field_named(corpus.store, by), snippet_sizes(corpus.store, corpus.subcorpus)
    labels, numbers = _stepped(field.values, step), dict[str, int]()
    snippets, places = corpus.values_of_snippets(field)
    pairs = distinct(numbered(labels, numbers).astype(np.int64)[places] << 32 | snippets)
    groups, snippets = pairs >> 32, pairs & 0xFFFFFFFF
    kept = np.flatnonzero(np.bincount(groups, sizes[snippets], len(numbers)) * [bool(label) for label in numbers])
    check_rows(corpus.store, len(kept) * len(words), "Choose a field with fewer values, give --step")
    values, notes, rows = typed_values(np.array(list(numbers), object)[kept].tolist()), [], list[Rate]()

    def sums(figures: Array) -> Array:
        return np.bincount(groups, figures, len(numbers))[kept]

    tokens, unknown = sizes[snippets].astype(np.float64), dict[str, UnknownWordError]()
    total, squares, counted = sums(tokens), sums(tokens * tokens), sums(tokens > 0)
    for word in (words := list(dict.fromkeys(words))):
        hits = np.zeros(len(sizes))
        try:
            for found in find_hits(corpus, CorpusQuery.of(corpus, word), exact):
                np.add.at(hits, found.snippets, 1.0)
        except UnknownWordError as error:
            unknown[word] = error
        hits = hits[snippets]
        frequency = sums(hits)
        share = frequency / total
        scatter = sums(hits * hits) - 2 * share * sums(hits * tokens) + share**2 * squares
        low, high = _interval(share, total, scatter, counted)
        columns = frequency.astype(np.int64), share * 1e6, low * 1e6, high * 1e6, total.astype(np.int64)
        rows += rows_of(Rate, [word] * len(values), values, *columns)
    if len(unknown) == len(words):
        raise unknown[words[0]]
    sizes[snippets[np.isin(groups, kept)]] = 0
    if lacking := np.count_nonzero(sizes):
        notes.append(f"Snippets without a value of {field.name}, which are left out: {lacking:,}.")
    if out:
        draw_trend(out, rows, field.name if step is None else f"{field.name}, from the start of each {_period(step)}")
    return Table.of(Rate, rows, [*notes, *map(str, unknown.values())])


def field_values(corpus: Corpus, name: str) -> Table[FieldValue]:
    field, sizes = field_named(corpus.store, name), snippet_sizes(corpus.store, corpus.subcorpus)
    snippets, places = corpus.values_of_snippets(field)
    kept = distinct(places)
    values = typed_values([field.values[at] for at in kept.tolist()])
    counts = (np.bincount(places, weights)[kept].astype(np.int64) for weights in (None, sizes[snippets]))
    return Table.of(FieldValue, rows_of(FieldValue, values, *counts))


def _interval(share: Array, tokens: Array, scatter: Array, snippets: Array) -> tuple[Array, Array]:
    """Wilson's, at 95%. The tokens count for less by as much as the snippets differ more than chance would have it.

    `scatter` is the sum of the squares by which each snippet's hits differ from its expected ones.
    """
    effect = ratio(scatter * snippets, (snippets - 1) * tokens * share * (1 - share))
    weight = _Z**2 * np.maximum(effect, 1) / tokens
    middle, reach = share + weight / 2, np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return np.clip((middle - reach) / (1 + weight), 0, share), np.clip((middle + reach) / (1 + weight), share, 1)


def _period(step: float | str) -> str:
    return f"step of {step}" if NUMBER.fullmatch(str(step)) else str(step)


def _stepped(values: list[str], step: float | str | None) -> list[str]:
    """Each value's period, or the multiple of the step that it rounds down to. One that has neither gets ''."""
    if step is None:
        return values
    if NUMBER.fullmatch(step := str(step).lower()) and 1e-9 <= (width := Decimal(step)) <= 1e18:
        numbers = (value[:4] if DATE.fullmatch(value) else value.strip() for value in values)
        labels = [
            f"{(math.floor(Decimal(own) / width) * width).normalize():f}" if NUMBER.fullmatch(own) else ""
            for own in numbers
        ]
    else:
        one_of("--step", step, [*_PERIODS, "or a number above 0"])
        labels = [value[: _PERIODS[step]] if DATE.fullmatch(value) else "" for value in values]
    if not any(labels):
        kind = "dates such as 2024-12-31" if step in _PERIODS else "numbers or dates"
        raise OptionError(f"--step {step} needs a field of {kind}, but this has values such as '{values[0][:40]}'.")
    return labels
