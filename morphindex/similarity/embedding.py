"""Vectors of length 1 whose cosines follow a ranking: the nearer a word ranks, the larger its cosine."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, marks
from morphindex.runtime.kernels import summing_kernel
from morphindex.runtime.shelf import Shelf

# The most words that can be ranked, since the index of one takes the last bits of a 32-bit sort key.
MAX_RANKED = 1 << 14
_NEVER = -1e30
# A rank is drawn in inverse proportion to itself plus the offset. A series has this many draws.
_RANK_OFFSET, _DRAWS = 3, 160
# A word has one series for this many tokens, and more by their square root. No word counts for more than `_AMPLE`.
_SERIES_TOKENS, _AMPLE = 5, 700
# benchmarks/vectors_fit.py chooses these, in the order of `Training`.
_FITTED = (0.75, 0.5, 0.4)


class Training(NamedTuple):
    nearest: float  # the cosine of the first rank. It falls to 0 by the logarithm of the rank
    step: float  # the first one, which shrinks to 0
    weight: float  # the power of a drawn word's frequency in its step


TRAINING = Training(*_FITTED)


class Draws(NamedTuple):
    """Series of ranked words. One that has no score at all takes the rank after the last."""

    owners: Array  # the word that each series is for
    words: Array
    ranks: Array


class Series(NamedTuple):
    """Draws that are put aside, to be taken a step at a time."""

    owners: Array
    scored: Array  # those of them that have any score
    steps: list[Callable[[], tuple[Array, Array]]]  # the words and the ranks of each

    @classmethod
    def of(cls, draws: list[Draws], words: int, shelf: Shelf) -> Series:
        owners, others, ranks = map(np.concatenate, zip(*draws, strict=True))
        steps = [shelf.put((others[:, at].copy(), ranks[:, at].copy()), 4 * len(owners)) for at in range(_DRAWS)]
        return cls(owners, owners[ranks.min(axis=1) < min(words, MAX_RANKED)], steps)


def drawn(rows: slice, scores: Array, frequency: Array) -> Draws:
    """For these rows of words, which have a score for each of the first words."""
    size = scores.shape[1]
    keys = np.maximum(scores, _NEVER, dtype=np.float32).view(np.int32)
    keys &= -MAX_RANKED
    keys |= np.arange(size, dtype=np.int32)
    keys.view(np.float32).sort()
    series = np.ceil(np.sqrt(np.minimum(frequency[rows], _AMPLE) / _SERIES_TOKENS)).astype(int)
    own = np.repeat(np.arange(len(scores), dtype=np.int32), series)[:, None]
    # Steps of irrational length spread the draws evenly, and differently for each series.
    spread = (np.arange(len(own) * _DRAWS).reshape(-1, _DRAWS) * (5**0.5 - 1) / 2 + rows.start * 2**0.5) % 1
    ranks = (_RANK_OFFSET * ((1 + size / _RANK_OFFSET) ** spread - 1)).astype(np.int16).clip(max=size - 1)
    words = keys[own, size - 1 - ranks] & MAX_RANKED - 1
    ranks[scores[own, words] < _NEVER] = size
    return Draws(own[:, 0] + rows.start, words.astype(np.int16), ranks)


def fitted(series: list[Series], frequency: Array, dimensions: int, training: Training = TRAINING) -> Array:
    """A vector for each word, by stochastic gradient descent. One that has no scores gets zeros."""
    size = min(len(frequency), MAX_RANKED)
    cosines = (training.nearest * (1 - np.log1p(np.arange(size + 1)) / np.log1p(size)).clip(0)).astype(np.float32)
    weights = (np.minimum(frequency, _AMPLE) / min(frequency.max(), _AMPLE)) ** training.weight
    vectors = np.random.default_rng(0).standard_normal((len(frequency), dimensions), np.float32)
    for at in range(_DRAWS):
        steps = (weights[:size] * training.step * (1 - at / _DRAWS)).astype(np.float32)
        for own in series:
            words, ranks = own.steps[at]()
            _descend(vectors, own.owners, words, cosines[ranks], steps)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors *= marks(np.concatenate([own.scored for own in series]), len(vectors))[:, None]
    return vectors


@summing_kernel
def _descend(vectors: Array, owners: Array, others: Array, cosines: Array, steps: Array) -> None:
    """Turn each vector and one other towards their cosine, and scale both back to about length 1."""
    for row in range(len(owners)):
        if others[row] == owners[row]:
            continue
        x, y = vectors[owners[row]], vectors[others[row]]
        xx = xy = yy = np.float32(0)
        for k in range(len(x)):
            xx, xy, yy = xx + x[k] * x[k], xy + x[k] * y[k], yy + y[k] * y[k]
        to_x, to_y = np.float32(xx**-0.5), np.float32(yy**-0.5)
        cosine = xy * to_x * to_y
        pull = steps[others[row]] * (cosines[row] - cosine)
        kept = np.float32(1 - pull * cosine)
        for k in range(len(x)):
            one, other = x[k] * to_x, y[k] * to_y
            x[k], y[k] = kept * one + pull * other, kept * other + pull * one
