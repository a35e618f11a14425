"""A large vocabulary as one array. A Python string for each word costs more than most work on it, and holds the GIL."""

from collections.abc import Sequence

import numpy as np

from morphindex.runtime.arrays import Array, Texts, bounds_of, ranges

_NEWLINE = 10
# The places of this many words' bytes stay in the cache.
_BLOCK_WORDS = 8192


class PackedWords:
    def __init__(self, data: Array, bounds: Array | None = None) -> None:
        """`data` is UTF-8 with a newline after each word, and `bounds` are where the words start and the last ends."""
        self.data = data
        self.bounds = np.append(0, np.flatnonzero(data == _NEWLINE) + 1) if bounds is None else bounds

    @classmethod
    def of(cls, words: Sequence[str]) -> PackedWords:
        """None may have a line break."""
        return cls.of_lines("\n".join(words) + "\n" * bool(words))

    @classmethod
    def of_lines(cls, text: str) -> PackedWords:
        return cls(np.frombuffer(text.encode(), np.uint8))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __add__(self, other: PackedWords) -> PackedWords:
        return PackedWords(np.append(self.data, other.data), np.append(self.bounds, other.bounds[1:] + len(self.data)))

    def lines(self) -> str:
        return str(self.data.data, "utf-8")

    def tolist(self) -> list[str]:
        words = self.lines().split("\n")
        words.pop()
        return words

    def texts(self) -> Texts:
        return Texts(self.data[self.data != _NEWLINE], self.bounds - np.arange(len(self.bounds)))

    def take(self, rows: Array) -> PackedWords:
        starts = self.bounds.take(rows)
        sizes = self.bounds.take(rows + 1) - starts
        parts = [slice(at, at + _BLOCK_WORDS) for at in range(0, len(rows) + 1, _BLOCK_WORDS)]
        data = np.concatenate([self.data.take(ranges(starts[part], sizes[part])) for part in parts])
        return PackedWords(data, bounds_of(sizes))

    def initials(self) -> Array:
        """The code point of each word's first character."""
        points = np.frombuffer(self.lines().encode("utf-32-le"), np.uint32)
        return points.take(np.append(0, np.flatnonzero(points == _NEWLINE) + 1)[:-1])

    def longer_than(self, characters: int) -> dict[int, str]:
        """Such words by their places."""
        rows = np.flatnonzero(np.diff(self.bounds) > characters + 1)
        words = zip(rows.tolist(), self.take(rows).tolist(), strict=True)
        return {row: word for row, word in words if len(word) > characters}
