"""Strings as 64-bit polynomial hashes. Making and finding millions of slices would take three times as long."""

import numpy as np

from morphindex.runtime.arrays import Array, code_points

LONGEST_HASHED = 255
_BASE = 0x9E3779B97F4A7C15
POWERS, _INVERSES = (
    np.array([pow(_BASE, sign * place, 2**64) for place in range(LONGEST_HASHED + 1)], np.uint64) for sign in (1, -1)
)


class Hashed:
    """Strings, ready for the hash of any start or end. That is the sum of letter × base^(place + 1)."""

    def __init__(self, strings: list[str]) -> None:
        points, self._bounds = code_points(strings)
        self.lengths = np.diff(self._bounds)
        places = np.arange(1, len(points) + 1) - np.repeat(self._bounds[:-1], self.lengths)
        self._sums = np.zeros(len(points) + 1, np.uint64)
        np.cumsum(POWERS[places] * points.view(np.uint32), out=self._sums[1:])
        self.whole = np.diff(self._sums[self._bounds])

    def starts(self, strings: Array, lengths: Array) -> Array:
        first = self._bounds[strings]
        return self._sums[first + lengths] - self._sums[first]

    def cut(self, strings: Array, places: Array) -> tuple[Array, Array]:
        """The hashes of both sides."""
        left = self.starts(strings, places)
        return left, (self.whole[strings] - left) * _INVERSES[places]
