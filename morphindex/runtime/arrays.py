"""The array shapes that the layers pass to each other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

Array = NDArray[Any]

# Tokens in a sentence, for guessing the length of a row before it is read.
TYPICAL_SENTENCE = 25
# A mask takes as long for this many tokens as Python does for one slice.
_SLICE_TOKENS = 200


class Row(NamedTuple):
    """One word's sparse row: distinct word ids, in no order, and a value for each."""

    ids: Array
    values: Array


class Rows(NamedTuple):
    """The rows of several words. The row of `words[k]` is `bounds[k]:bounds[k + 1]` of `ids` and `values`."""

    words: Array
    bounds: Array
    ids: Array
    values: Array

    def items(self) -> Iterator[tuple[int, Row]]:
        for word, (start, stop) in zip(self.words.tolist(), pairwise(self.bounds.tolist()), strict=True):
            yield word, Row(self.ids[start:stop], self.values[start:stop])

    def parts(self, words: int) -> Iterator[Rows]:
        """With so many rows each."""
        for first in range(0, len(self.words), words):
            bounds = self.bounds[first : first + words + 1]
            own = slice(bounds[0], bounds[-1])
            yield Rows(self.words[first : first + words], bounds - bounds[0], self.ids[own], self.values[own])

    def sums(self, values: Array) -> Array:
        """Each row's sum, of a value for each entry."""
        return run_sums(values, self.bounds)


class Sentences(NamedTuple):
    """Word ids in text order. Sentence `s` is `tokens[bounds[s]:bounds[s + 1]]`."""

    tokens: Array
    bounds: Array

    @classmethod
    def join(cls, parts: Sequence[Sentences]) -> Sentences:
        if len(parts) == 1:
            return parts[0]
        tokens = np.concatenate([np.empty(0, np.int32), *(part.tokens for part in parts)])
        return cls(tokens, bounds_of(np.concatenate([np.empty(0, np.int64), *(p.lengths for p in parts)])))

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    def parts(self, tokens: int) -> Iterator[Sentences]:
        """Runs of sentences with about this many tokens."""
        for block in blocks(self.lengths, tokens):
            bounds = self.bounds[block.start : block.stop + 1]
            yield Sentences(self.tokens[bounds[0] : bounds[-1]], bounds - bounds[0])

    def select(self, chosen: Array) -> Sentences:
        """Keep the sentences that a boolean mask marks."""
        lengths, dropped = self.lengths, len(chosen) - np.count_nonzero(chosen)
        if dropped * _SLICE_TOKENS >= len(self.tokens):
            return Sentences(self.tokens[np.repeat(chosen, lengths)], bounds_of(lengths[chosen]))
        gaps = np.flatnonzero(~chosen)
        runs = zip([0, *self.bounds[gaps + 1].tolist()], [*self.bounds[gaps].tolist(), None], strict=True)
        return Sentences(np.concatenate([self.tokens[start:stop] for start, stop in runs]), bounds_of(lengths[chosen]))

    def take(self, chosen: Array) -> Sentences:
        """The sentences with these indexes. For a few of them, it is quicker than `select`."""
        starts = self.bounds.take(chosen)
        lengths = self.bounds.take(chosen + 1) - starts
        return Sentences(self.tokens.take(ranges(starts, lengths)), bounds_of(lengths))

    def holding(self, words: Array) -> Array:
        """Mark the sentences with a word that a boolean mask over word ids marks."""
        return marks(owners_of(np.flatnonzero(words.take(self.tokens)), self.bounds), len(self.bounds) - 1)


class Texts(NamedTuple):
    """Strings, end to end."""

    data: Array  # UTF-8
    bounds: Array

    @classmethod
    def of(cls, texts: Sequence[Any]) -> Texts:
        """From strings or from their bytes."""
        if texts and isinstance(texts[0], str):
            # Half of a surrogate pair, as a broken command line gives, becomes a question mark.
            data = np.frombuffer("\n".join(texts).encode(errors="replace"), np.uint8)
            ends = data == 10
            if len(breaks := np.flatnonzero(ends)) == len(texts) - 1:
                return cls(
                    data[~ends], np.concatenate([[0], breaks - np.arange(len(breaks)), [len(data) - len(breaks)]])
                )
            texts = [text.encode(errors="replace") for text in texts]
        return cls(
            np.frombuffer(b"".join(texts), np.uint8), bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        )


def padded(data: Array) -> Array:
    """A copy of some bytes that can be read in 8-byte steps past their end."""
    return np.concatenate([data, np.zeros(24, np.uint8)])


def bounds_of(lengths: Array | list[int]) -> Array:
    """Turn the lengths of consecutive runs into their n + 1 offsets."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def owners_of(places: Array | np.integer, bounds: Array) -> Array:
    """The run that each place lies in."""
    return np.searchsorted(bounds, places, side="right") - 1


def ranges(starts: Array, sizes: Array) -> Array:
    """The numbers of several ranges, one range after another."""
    bounds = bounds_of(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def marks(places: Array | list[int], size: int) -> Array:
    marked = np.zeros(size, bool)
    marked[places] = True
    return marked


def frequencies(tokens: Array, size: int) -> Array:
    """As `np.bincount`, without its 64-bit copy of the tokens."""
    counts = np.zeros(size, np.int64)
    np.add.at(counts, tokens, 1)
    return counts


def numbered(labels: Sequence[str], numbers: dict[str, int]) -> Array:
    """Each label's number. One that `numbers` lacks gets the next, and is added."""
    sizes = map(len, repeat(numbers))  # read anew before each label
    return np.fromiter(map(numbers.setdefault, labels, sizes, strict=False), np.int32, len(labels))


def sparse_rows(values: Array, ids: Array, bounds: Array, width: int) -> Any:
    """A scipy matrix. With 64-bit bounds it would widen the ids too, so those are used only where they are needed."""
    return csr_array((values, ids, bounds.astype(np.int32 if len(ids) < 2**31 else np.int64)), (len(bounds) - 1, width))


def run_sums(values: Array, bounds: Array) -> Array:
    """The sum of each of the consecutive runs that make up `values`."""
    sums, filled = np.zeros(len(bounds) - 1, values.dtype), np.diff(bounds) > 0
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled])
    return sums


def stacked(rows: dict[int, Row]) -> Rows:
    ids, values = (np.concatenate(column) for column in zip(*rows.values(), strict=True))
    return Rows(np.array(list(rows)), bounds_of([len(row.ids) for row in rows.values()]), ids, values)


def blocks(weights: Array, budget: float) -> list[slice]:
    """Cut a sequence into runs that weigh about `budget`, or one item where that weighs more."""
    starts = np.flatnonzero(np.diff((np.cumsum(weights) - weights) // budget, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(weights)], strict=False)]


def gathered[T](items: Iterable[T], weigh: Callable[[T], int], least: int) -> Iterator[list[T]]:
    """Runs of items that weigh at least so much, and then the rest."""
    held, weight = [], 0
    for item in items:
        held.append(item)
        if (weight := weight + weigh(item)) >= least:
            yield held
            held, weight = [], 0
    if held:
        yield held


def distinct(ids: Array) -> Array:
    """Sorted, without repeats. For integers this is faster than `np.unique`, which also imports `numpy.ma`."""
    ordered = np.sort(ids)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def first_equals(keys: Array) -> Array:
    """For each key, the place of the first that equals it."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[inverse]


def renumber(ids: Array, numbers: Array) -> None:
    """Replace each id by `numbers[id]` in place, without a second array of the same size."""
    for start in range(0, len(ids), 1 << 18):
        block = ids[start : start + (1 << 18)]
        block[:] = numbers.take(block)


def summed(words: Array, row: Array, ids: Array, counts: Array | None = None) -> Rows:
    """Add up counts with the same row (an index into `words`) and id, by one sort of keys that pack all three.

    Without `counts`, each entry counts once. A row's ids come in order.
    """
    low, middle = 0 if counts is None else int(counts.max(initial=0)).bit_length(), int(ids.max(initial=0)).bit_length()
    bits = low + middle + len(words).bit_length()
    if counts is not None and len(words) > 1 and bits > 63:
        half = len(words) // 2
        a = summed(words[:half], *(column[row < half] for column in (row, ids, counts)))
        b = summed(words[half:], *(column[row >= half] for column in (row - half, ids, counts)))
        bounds = np.append(a.bounds, b.bounds[1:] + a.bounds[-1])
        return Rows(words, bounds, np.append(a.ids, b.ids), np.append(a.values, b.values))
    keys: Array = row.astype(np.int32 if bits < 32 else np.int64)
    keys <<= middle
    keys |= ids
    if counts is not None:
        keys <<= low
        keys |= counts
    keys.sort()
    if counts is not None:
        running = bounds_of(keys & (1 << low) - 1)
        keys >>= low
    edges = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]])[: len(keys) + 1])
    keys = keys.take(edges[:-1])
    bounds = np.searchsorted(keys, (np.arange(len(words) + 1) << middle).astype(keys.dtype))
    keys &= (1 << middle) - 1
    return Rows(
        words, bounds, keys.astype(np.int32, copy=False), np.diff(edges if counts is None else running.take(edges))
    )


def code_points(labels: list[str]) -> Sentences:
    """Each string as its code points."""
    points = np.frombuffer("".join(labels).encode("utf-32-le", "replace"), np.int32)
    return Sentences(points, bounds_of(list(map(len, labels))))


def chance(log_odds: Array) -> Array:
    return (1 + np.tanh(log_odds / 2)) / 2


def ratio(above: Array, below: Array) -> Array:
    """A quotient that is 0 where it is undefined."""
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
