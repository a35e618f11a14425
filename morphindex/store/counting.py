"""Sentences in, counts out. Ingest, removal, merging, stems and wider windows all count here."""

from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Rows, Sentences, bounds_of, frequencies
from morphindex.runtime.kernels import kernel

# Longer lists save little space and slow down the reading of one word's row.
LIST_LENGTH = 128
# No sentence is longer, so a span fits a byte.
_WIDEST = 255


class Packed(NamedTuple):
    """Rows as they are stored: each id in `others[bounds[k]:bounds[k + 1]]` has the count `n[k]` with `words[k]`."""

    words: Array
    n: Array
    widths: Array  # the bytes of each id in a list, big-endian
    bounds: Array
    others: Array


class RowCounter:
    """Counts any word's row on demand, from a list of the word's places in the text."""

    def __init__(self, sentences: Sentences, size: int, window: int | None, contexts: Array | None = None):
        """With no `window`, a row counts shared sentences; with one, the tokens within that many places.

        `size` exceeds every id. `contexts` gives each token of `sentences` another id to be counted under.
        """
        tokens, bounds = sentences
        if window is None:
            tokens, bounds = _once_each(tokens, bounds, np.full(size, -1, np.int32), np.empty_like(tokens))
        self.occurrences = frequencies(tokens, size)
        self._text = (tokens if contexts is None else contexts).view(np.uint32)
        self._bounds = bounds_of(self.occurrences)
        self._places = np.empty(len(tokens), np.uint32)
        self._spans = np.empty((len(tokens), 2), np.uint8)  # how many tokens before and after a place count
        reach = np.zeros(size, np.int64)
        window = min(window or _WIDEST, _WIDEST)
        _post(tokens, bounds, window, self._bounds[:-1].copy(), self._places, self._spans, reach)
        self.row_limits = np.minimum(reach, size)  # a length that each word's row cannot exceed

    def rows(self, words: Array) -> Rows:
        room = int(self.row_limits[words].sum()) + 1
        ids, values = np.empty(room, np.int32), np.empty(room, np.uint32)
        tally = np.zeros(len(self.occurrences), np.uint32)
        words = words.astype(np.int32)
        bounds = _tally(self._text, self._places, self._spans, self._bounds, words, tally, ids, values)
        return Rows(words, bounds, ids[: bounds[-1]], values[: bounds[-1]])

    def packed(self, words: Array) -> Packed:
        rows = self.rows(words)
        return Packed(*_pack(*rows, int(np.diff(rows.bounds).max(initial=0)), int(rows.values.max(initial=1))))


# With the kernels from here on, an ingest is two to three times as fast as one by scikit-learn's sparse product.
@kernel
def _once_each(tokens: Array, bounds: Array, last: Array, kept: Array) -> tuple[Array, Array]:
    """Drop a word's repeats within each sentence."""
    kept_bounds = np.zeros_like(bounds)
    at = 0
    for sentence in range(len(bounds) - 1):
        for word in tokens[bounds[sentence] : bounds[sentence + 1]]:
            if last[np.uint32(word)] != sentence:
                last[np.uint32(word)] = sentence
                kept[at] = word
                at += 1
        kept_bounds[sentence + 1] = at
    return kept[:at], kept_bounds


@kernel
def _post(tokens: Array, bounds: Array, window: int, cursors: Array, places: Array, spans: Array, reach: Array) -> None:
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for at in range(start, stop):
            word = np.uint32(tokens[at])
            before, after = min(window, at - start), min(window, stop - 1 - at)
            slot = np.uint64(cursors[word])
            places[slot], spans[slot, 0], spans[slot, 1] = at, before, after
            cursors[word] += 1
            reach[word] += before + after


@kernel
def _tally(
    text: Array, places: Array, spans: Array, posted: Array, words: Array, tally: Array, ids: Array, values: Array
) -> Array:
    # Copying 64 spans before counting them lets their cache misses overlap, which is three times as fast.
    # Unsigned indexes spare the test for negative ones, and adding a comparison spares a branch.
    one = np.uint64(1)
    near = np.empty(64 * 2 * (_WIDEST + 1), np.uint32)
    bounds = np.zeros(len(words) + 1, np.int64)
    count = np.uint64(0)
    for row in range(len(words)):
        stop = posted[words[row] + 1]
        for first in range(posted[words[row]], stop, 64):
            size = np.uint64(0)
            for slot in range(first, min(first + 64, stop)):
                before, after = np.uint64(spans[slot, 0]), np.uint64(spans[slot, 1])
                start = np.uint64(places[slot]) - before
                for k in range(before + after):
                    near[size + np.uint64(k)] = text[start + np.uint64(k)]
                near[size + before] = text[start + before + after]  # the last token takes the word's own slot
                size += before + after
            for k in range(size):
                other = near[np.uint64(k)]
                seen = tally[other]
                tally[other] = seen + one
                ids[count] = other
                count += np.uint64(seen == 0)
        for k in range(np.uint64(bounds[row]), count):
            other = np.uint32(ids[k])
            values[k], tally[other] = tally[other], 0
        bounds[row + 1] = count
    return bounds


@kernel
def _pack(words: Array, bounds: Array, ids: Array, values: Array, longest: int, largest: int) -> tuple[Array, ...]:
    """Group each row by count, so that a count is stored once for a list of words."""
    ordered, large = np.empty(longest + 2, np.uint32), np.empty(longest + 2, np.uint32)
    repeated, present = np.empty(longest + 2, np.uint32), np.empty(longest + 3, np.uint32)
    owners, counts, widths = np.empty(len(ids), np.int32), np.empty(len(ids), np.int64), np.empty(len(ids), np.int8)
    starts, packed = np.zeros(len(ids) + 1, np.int64), np.empty(4 * len(ids) + 4, np.uint8)
    cursors = np.zeros(largest + 1, np.uint32)
    lists = 0
    for row in range(len(words)):
        # Most counts are 1, and most ids fit two bytes. Setting those aside without a branch leaves little to sort.
        small, wide, rest = np.uint64(0), np.uint64(0), np.uint64(0)
        for k in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            ordered[small], large[wide], repeated[rest] = ids[k], ids[k], k
            once, narrow = values[k] == 1, ids[k] < 65_536
            small += np.uint64(once & narrow)
            wide += np.uint64(once & ~narrow)
            rest += np.uint64(not once)
        for k in range(wide):
            ordered[small + np.uint64(k)] = large[k]
        present[0], present[1], cursors[0], cursors[1], kinds = 0, 1, small, wide, 2  # 0 stands for the small ids
        for k in repeated[:rest]:
            present[kinds] = values[k]
            kinds += cursors[values[k]] == 0
            cursors[values[k]] += 1
        at = 0
        for n in present[:kinds]:
            cursors[n], at = at + (cursors[n] if n < 2 else 0), at + cursors[n]
        for k in repeated[:rest]:
            ordered[cursors[values[k]]] = ids[k]
            cursors[values[k]] += 1
        at = 0
        for n in present[:kinds]:
            stop, cursors[n] = int(cursors[n]), 0
            for start in range(at, stop, LIST_LENGTH):
                width, starts[lists + 1] = _write(
                    ordered[start : min(start + LIST_LENGTH, stop)], packed, starts[lists]
                )
                owners[lists], counts[lists], widths[lists] = words[row], max(n, 1), width
                lists += 1
            at = stop
    ends = starts[: lists + 1].copy()
    return owners[:lists].copy(), counts[:lists].copy(), widths[:lists].copy(), ends, packed[: ends[-1]]


@kernel
def _write(ids: Array, packed: Array, start: int) -> tuple[Any, Any]:
    """Write ids in as few bytes as the largest needs. Returns that width, and where they end."""
    largest = np.uint32(0)
    for other in ids:
        largest |= other
    width, byte = 1 + (largest >= 1 << 8) + (largest >= 1 << 16) + (largest >= 1 << 24), np.uint64(start)
    for other in ids:
        top = other << np.uint32(32 - 8 * width)
        for k in range(4):  # the next id overwrites the bytes past the width
            packed[byte + np.uint64(k)] = top >> np.uint32(24 - 8 * k)
        byte += np.uint64(width)
    return width, start + width * len(ids)
