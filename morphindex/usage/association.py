"""How far a count is from what chance would give."""

import numpy as np

from morphindex.runtime.arrays import Array


def log_likelihood(both: Array, first: Array | int, second: Array | int, total: Array | int) -> Array:
    """Dunning's G² of the table with this cell, these two margins and this total."""
    first, second, total = (np.asarray(count, np.float64) for count in (first, second, total))
    cells = [
        (both, first * second),
        (first - both, first * (total - second)),
        (second - both, (total - first) * second),
        (total - first - second + both, (total - first) * (total - second)),
    ]
    sums = np.zeros(len(both))
    for observed, margins in cells:
        filled = (observed > 0) & (margins > 0)
        sums += observed * np.log(np.divide(observed * total, margins, out=np.ones(len(both)), where=filled))
    return np.maximum(2 * sums, 0)


def log_ratio(counts: Array, size: int, others: Array, other_size: int) -> Array:
    """Hardie's: a count of zero counts as a half."""
    return np.log2(np.maximum(counts, 0.5) * other_size / (np.maximum(others, 0.5) * size))


def associations(together: Array, word: int, collocates: Array, span: int, tokens: int) -> dict[str, Array]:
    """From the pairs of tokens within a span, and the tokens of the word, of each collocate and of the corpus."""
    places = word * span
    expected = collocates * float(places) / tokens
    # Where spans overlap, a table of tokens can have a cell below zero. Then it is one of all pairs within a span.
    scale = np.where((together > collocates) | (places + collocates - together > tokens), span, 1)
    return {
        "log_dice": 14 + np.log2(2 * together / (word + collocates)),
        "mi": np.log2(together / expected),
        "t_score": (together - expected) / np.sqrt(together),
        "log_likelihood": log_likelihood(together, places, collocates * scale, tokens * scale),
    }
