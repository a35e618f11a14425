"""Numbers for the distinct strings among millions, without the GIL."""

import numpy as np

from morphindex.runtime.arrays import Array, Texts, padded
from morphindex.runtime.kernels import kernel
from morphindex.text.packed import PackedWords

_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 32


def first_seen(texts: Texts | PackedWords) -> tuple[Array, Array]:
    """Number non-empty strings in order of first appearance. Also returns the place of each number's first."""
    numbers = Interner(len(texts.bounds)).number(
        padded(texts.data), *(ends.astype(np.int32) for ends in (texts.bounds[:-1], texts.bounds[1:]))
    )
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def _wide(data: Array) -> Array:
    """The 8 bytes from each offset on, as one number."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=(1,))


class Interner:
    """Numbers the distinct byte strings of a text, without making a Python object for each occurrence.

    It is an open-addressing table. A string's first 16 bytes are its key, so most lookups compare no more.
    """

    def __init__(self, expected: int = 500, separator: str = "\n") -> None:
        """`strings` needs a `separator` that none of them has."""
        self._separator, room = separator, 1 << expected.bit_length()
        self._table = np.zeros((2 * room, 3), np.uint64)  # two words of key; length << 32 | number
        self._starts = np.zeros(room, np.int64)  # where each number's string is in the pool
        self._pool = np.zeros(0, np.uint8)
        self._count = 0

    def number(self, text: Array, start: Array, stop: Array) -> Array:
        """Number the non-empty spans of a `padded` text, in order of first appearance."""
        numbers = np.empty(len(start), np.int32)
        needed = self._starts[self._count] + len(text) + len(start)
        if needed > len(self._pool):
            self._pool = _grown(self._pool, 2 * needed)
        done = 0
        while True:
            state = self._table, self._starts, self._pool, self._count, ord(self._separator)
            done, self._count = _number(text, _wide(text), start, stop, done, numbers, *state)
            if done == len(start):
                return numbers
            self._table = _doubled(self._table)
            self._starts = _grown(self._starts, len(self._table) // 2)

    def strings(self) -> Texts:
        """Each ends in the separator."""
        return Texts(self._pool[: self._starts[self._count]], self._starts[: self._count + 1])


def _grown(values: Array, size: int) -> Array:
    grown = np.zeros(size, values.dtype)
    grown[: len(values)] = values
    return grown


@kernel
def _slot(first: np.uint64, second: np.uint64, slots: int) -> np.uint64:
    mixed = (first * _MIX ^ second ^ first >> np.uint64(29)) * _MIX
    return (mixed ^ mixed >> np.uint64(32)) * _MIX >> np.uint64(32) & np.uint64(slots - 1)


@kernel
def _number(
    text: Array,
    wide: Array,
    start: Array,
    stop: Array,
    done: int,
    numbers: Array,
    table: Array,
    starts: Array,
    pool: Array,
    count: int,
    separator: int,
) -> tuple[int, int]:
    """Stops early when the table is half full. Returns the spans done and the strings known."""
    keys = np.empty((_AHEAD, 4), np.uint64)
    for span in range(done, len(start)):
        at = np.uint64(span - done) % np.uint64(_AHEAD)
        # Reading the slots of the next spans in one loop lets their cache misses overlap.
        for ahead in range(0 if at else min(_AHEAD, len(start) - span)):
            begin, size = np.uint64(start[span + ahead]), stop[span + ahead] - start[span + ahead]
            first = wide[begin] & _MASKS[np.uint64(min(size, 8))]
            second = wide[begin + np.uint64(8)] & _MASKS[np.uint64(min(max(size - 8, 0), 8))]
            for k in range(16, size):
                second = second * _MIX + np.uint64(text[begin + np.uint64(k)])
            keys[ahead, 0], keys[ahead, 1], keys[ahead, 2] = first, second, _slot(first, second, len(table))
        for ahead in range(0 if at else min(_AHEAD, len(start) - span)):
            keys[ahead, 3] = table[keys[ahead, 2], 0] + table[keys[ahead, 2], 2]
        begin, size = np.uint64(start[span]), stop[span] - start[span]
        first, second, slot = keys[at, 0], keys[at, 1], keys[at, 2]
        while table[slot, 2]:
            entry = table[slot, 2]
            if (table[slot, 0] == first) & (table[slot, 1] == second) & (entry >> np.uint64(32) == size):
                differs = 0
                for k in range(8, size if size > 16 else 0):
                    differs |= pool[starts[np.uint32(entry)] + k] ^ text[begin + np.uint64(k)]
                if not differs:
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
        if not table[slot, 2]:
            if count + 1 == len(starts):
                return span, count
            table[slot, 0], table[slot, 1], table[slot, 2] = first, second, size << 32 | count
            for k in range(size):
                pool[starts[count] + k] = text[begin + np.uint64(k)]
            pool[starts[count] + size] = separator
            starts[count + 1] = starts[count] + size + 1
            count += 1
        numbers[span] = np.uint32(table[slot, 2])
    return len(start), count


@kernel
def _doubled(table: Array) -> Array:
    larger = np.zeros((2 * len(table), 3), np.uint64)
    for old in range(len(table)):
        if table[old, 2]:
            slot = _slot(table[old, 0], table[old, 1], len(larger))
            while larger[slot, 2]:
                slot = (slot + np.uint64(1)) & np.uint64(len(larger) - 1)
            for field in range(3):
                larger[slot, field] = table[old, field]
    return larger
