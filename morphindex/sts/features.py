"""The features of Table 5 of Alhawarat, Abdeljaber and Hilal (2021), for each pair of sentences."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, code_points, ratio, run_sums, sparse_rows
from morphindex.runtime.kernels import kernel
from morphindex.sts.choices import TFIDF_FEATURES, needs_vectors
from morphindex.sts.resources import Terms

_BLOCK_SENTENCES = 4096

# A variance this small beside the squares that it came from is rounding error.
_NOISE = 1e-12

_MIX = np.uint64(0x9E3779B97F4A7C15)


class VectorPairs(NamedTuple):
    """Pair k has the values `x[bounds[k]:bounds[k + 1]]` and the same of `y`, and `zeros[k]` more dimensions.

    Those, where both vectors are zero, are counted and never stored.
    """

    x: Array
    y: Array
    bounds: Array
    zeros: Array

    @classmethod
    def dense(cls, x: Array, y: Array) -> VectorPairs:
        return cls(x.ravel(), y.ravel(), np.arange(len(x) + 1) * x.shape[1], np.zeros(len(x), np.int64))

    def measures(self, ranks: bool) -> dict[str, Array]:
        """Each measure by name; the two that compare ranks only if asked. An undefined correlation is 0."""
        a, b, total = self.x, self.y, partial(run_sums, bounds=self.bounds)
        x, y, xx, yy, xy = total(a), total(b), total(a * a), total(b * b), total(a * b)
        size = np.maximum(np.diff(self.bounds) + self.zeros, 1)
        spread_x, spread_y = xx - x * x / size, yy - y * y / size
        spread = spread_x * spread_y * (spread_x > _NOISE * xx) * (spread_y > _NOISE * yy)
        found = {
            "pearson": ratio(xy - x * y / size, np.sqrt(spread)),
            "cosine": ratio(xy, np.sqrt(xx * yy)),
            "euclidean": np.sqrt(total((a - b) ** 2)),
            "manhattan": total(abs(a - b)),
        }
        if ranks:
            for name, (xx, yy, xy) in zip(("kendall", "correlation"), _rank_sums(*self), strict=True):
                found[name] = ratio(xy, np.sqrt(xx * yy))
        return found


class Idf(NamedTuple):
    """TF-IDF as scikit-learn's defaults give it: smoothed, of unit length, without one-letter terms."""

    sentences: int
    holding: dict[str, int]  # for each term, the sentences that have it

    @classmethod
    def of(cls, terms: Terms) -> Idf:
        counts = np.bincount(_counts(terms.text, len(terms.labels)).indices, minlength=len(terms.labels)).tolist()
        holding = {label: count for label, count in zip(terms.labels, counts, strict=True) if len(label) > 1}
        return cls(2 * terms.pairs, holding)

    def vectors(self, terms: Terms) -> VectorPairs:
        """A term that was not counted is the rarest, and adds a dimension to its own pair only."""
        holding = np.array([self.holding.get(label, 0) for label in terms.labels])
        counted = np.array([len(label) > 1 for label in terms.labels])
        weights = (np.log((1 + self.sentences) / (1 + holding)) + 1) * counted
        x, y, bounds, known = _weighted(*terms.text, weights, holding > 0)
        return VectorPairs(x, y, bounds, len(self.holding) - known)


class Overlap(NamedTuple):
    first: Array  # for each pair, the size of the first sentence's set
    second: Array
    shared: Array

    @property
    def dice(self) -> Array:
        return ratio(2 * self.shared, self.first + self.second)

    @property
    def jaccard(self) -> Array:
        return ratio(self.shared, self.first + self.second - self.shared)

    @property
    def cosine(self) -> Array:
        return ratio(self.shared, np.sqrt(self.first * self.second))


def features_of(names: Sequence[str], terms: Terms, idf: Idf | None = None, vectors: Array | None = None) -> Array:
    """A row for each pair and a column for each name. `vectors` has a row for each term.

    Without `idf`, these sentences give it.
    """
    found = {name: _character_overlap(terms, n).dice for name, n in (("bigrams", 2), ("trigrams", 3)) if name in names}
    if {"common-words", "jaccard"} & set(names):
        words = word_overlap(terms)
        found |= {"common-words": words.dice, "jaccard": words.jaccard}
    if set(TFIDF_FEATURES) & set(names):
        found |= _measures("tfidf", (idf or Idf.of(terms)).vectors(terms), names)
    if needs_vectors(names) and vectors is not None:
        counts, vectors, parts = _counts(terms.text, len(vectors)), vectors.astype(np.float64), []
        known = np.maximum(counts @ vectors.any(axis=1), 1)  # a sentence's mean is over the words that have a vector
        for start in range(0, 2 * terms.pairs, _BLOCK_SENTENCES):
            block = slice(start, start + _BLOCK_SENTENCES)
            means = counts[block] @ vectors / known[block, None]
            parts.append(_measures("vectors", VectorPairs.dense(means[::2], means[1::2]), names))
        found |= {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return np.column_stack([found[name] for name in names])


def _counts(text: Sentences, size: int) -> Any:
    """A sparse row for each sentence."""
    counts = sparse_rows(np.ones(len(text.tokens)), text.tokens.astype(np.int32), text.bounds, size)
    counts.sum_duplicates()
    return counts


def _measures(kind: str, pairs: VectorPairs, names: Sequence[str]) -> dict[str, Array]:
    ranks = f"{kind}-kendall" in names or f"{kind}-correlation" in names
    return {f"{kind}-{name}": values for name, values in pairs.measures(ranks).items()}


# scipy's rank correlations need each pair as two dense vectors, and take over 1,000 times as long.
@kernel
def _rank_sums(x: Array, y: Array, bounds: Array, zeros: Array) -> Array:
    """The three inner products behind Kendall's tau-b, and those behind Spearman's rho.

    Tau-b is the cosine between the signs of all differences, and a centred rank is the sum of a value's signs.
    One more point, the origin, stands for all the dimensions where both vectors are zero.
    """
    sums = np.zeros((2, 3, len(zeros)))
    for pair in range(len(zeros)):
        xs, ys = x[bounds[pair] : bounds[pair + 1]], y[bounds[pair] : bounds[pair + 1]]
        for point in range(len(xs) + 1):
            a, b, times = (xs[point], ys[point], 1.0) if point < len(xs) else (0.0, 0.0, float(zeros[pair]))
            p, q = int(a > 0) - int(a < 0), int(b > 0) - int(b < 0)
            rank_x, rank_y = p * zeros[pair], q * zeros[pair]
            pp, qq, pq = p * rank_x, q * rank_y, p * rank_y
            for other in range(len(xs)):
                p, q = int(a > xs[other]) - int(a < xs[other]), int(b > ys[other]) - int(b < ys[other])
                rank_x, rank_y, pp, qq, pq = rank_x + p, rank_y + q, pp + p * p, qq + q * q, pq + p * q
            for place, value in enumerate((pp, qq, pq)):
                sums[0, place, pair] += times * value
            for place, value in enumerate((rank_x * rank_x, rank_y * rank_y, rank_x * rank_y)):
                sums[1, place, pair] += times * value
    return sums


def word_overlap(terms: Terms) -> Overlap:
    return Overlap(*_overlap(*terms.text, 1))


def _character_overlap(terms: Terms, size: int) -> Overlap:
    """Over each sentence's terms, with one space between them."""
    letters = code_points([f" {label}" for label in terms.labels])
    return Overlap(*_overlap(*_joined(*terms.text, *letters), size))


# With numpy's gather, the bigram feature needs 1.7 times the memory.
@kernel
def _joined(tokens: Array, bounds: Array, points: Array, starts: Array) -> tuple[Array, Array]:
    size = 0
    for token in tokens:
        size += starts[token + 1] - starts[token]
    joined, ends = np.empty(size, np.int32), np.zeros_like(bounds)
    size = 0
    for sentence in range(len(bounds) - 1):
        for at in range(bounds[sentence], bounds[sentence + 1]):
            for place in range(starts[tokens[at]] + (at == bounds[sentence]), starts[tokens[at] + 1]):
                joined[size] = points[place]
                size += 1
        ends[sentence + 1] = size
    return joined, ends


# With scipy's sparse sets, scoring pairs by a model takes half as long again.
@kernel
def _overlap(items: Array, bounds: Array, size: int) -> Array:
    """A hash table holds each n-gram with the last sentence that had it, so it never needs clearing."""
    counts = np.zeros((3, len(bounds) // 2), np.int64)
    keys, holders = np.empty(0, np.uint64), np.empty(0, np.int64)
    for sentence in range(len(bounds) - 1):
        pair, side = divmod(sentence, 2)
        slots = 1 << 10
        while slots < 4 * (bounds[2 * pair + 2] - bounds[2 * pair]):
            slots *= 2
        if slots > len(keys):
            keys, holders = np.empty(slots, np.uint64), np.full(slots, -1)
        mask = np.uint64(slots - 1)
        for start in range(bounds[sentence], bounds[sentence + 1] - size + 1):
            key = np.uint64(0)
            for at in range(start, start + size):
                key = key << np.uint64(21) | np.uint64(items[at])  # three code points fit
            slot = key * _MIX >> np.uint64(32) & mask
            while holders[slot] >= 2 * pair and keys[slot] != key:
                slot = slot + np.uint64(1) & mask
            counts[side, pair] += holders[slot] != sentence
            counts[2, pair] += side & (holders[slot] == 2 * pair)
            keys[slot], holders[slot] = key, sentence
    return counts


# With scipy's sparse rows, these features take a fifth longer or more, and a quarter more memory.
@kernel
def _weighted(tokens: Array, bounds: Array, weights: Array, is_known: Array) -> tuple[Array, Array, Array, Array]:
    """Both vectors over the terms of each pair, and how many of those terms are known."""
    values, places = np.zeros((2, len(tokens))), np.full(len(weights), -1)
    ends, known = np.zeros(len(bounds) // 2 + 1, np.int64), np.zeros(len(bounds) // 2, np.int64)
    size = 0
    for pair in range(len(known)):
        for side in range(2):
            for token in tokens[bounds[2 * pair + side] : bounds[2 * pair + side + 1]]:
                if weights[token]:
                    if places[token] < ends[pair]:
                        places[token] = size
                        known[pair] += is_known[token]
                        size += 1
                    values[side, places[token]] += weights[token]
        ends[pair + 1] = size
        for side in range(2):
            squares = 0.0
            for at in range(ends[pair], size):
                squares += values[side, at] ** 2
            for at in range(ends[pair], size if squares else 0):
                values[side, at] /= np.sqrt(squares)
    return values[0, :size], values[1, :size], ends, known
