"""A dictionary from simplemma's file, expanded by a kernel into one text of sorted forms.

The file has a record for each form: how many bytes it shares with the one before, the size of its rest, that rest, and
how many bytes the lemma drops from the form. Unless the lemma is the last one again, its own size and rest follow.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import repeat

import numpy as np

from morphindex.runtime.arrays import Array
from morphindex.runtime.kernels import kernel

_SAME_LEMMA, _DROPS_ALL = 254, 255
# In the text, a gap surrounds each word, and a marked lemma comes before each run of its forms. UTF-8 has neither byte.
_GAP, _MARK = 255, 254
_RUN = re.compile(rb"\xfe([^\xfe]*)\xff")
_BLOCK_FORMS = 32


class FrontCoded(Mapping[str, str]):
    def __init__(self, stream: bytes) -> None:
        """`stream` follows the format's name. Its first byte tells whether the words are spelled backwards."""
        self._step, data = -1 if stream[0] & 1 else 1, np.frombuffer(stream, np.uint8)
        self._count, starts = _expand(data, np.zeros(0, np.uint8))
        self._text = bytearray([_GAP]) * int(starts[-1])
        _expand(data, np.frombuffer(self._text, np.uint8))
        self._starts = starts.tolist()
        self._firsts = [bytes(self._word(at)) for at in self._starts[1:-1]]

    def _word(self, at: int) -> bytearray:
        return self._text[at : self._text.find(_GAP, at)]

    def get(self, key: str, default: None = None) -> str | None:  # type: ignore[override]
        form = key.encode()[:: self._step]
        block = bisect_right(self._firsts, form)
        at = self._text.find(b"\xff%b\xff" % form, self._starts[block] - 1, self._starts[block + 1])
        return default if at < 0 else self._word(self._text.rfind(_MARK, 0, at) + 1)[:: self._step].decode()

    def items(self) -> Iterator[tuple[str, str]]:  # type: ignore[override]
        for run in _RUN.finditer(self._text):
            words = run[1].replace(b"\xff", b"\0")[:: self._step].decode().split("\0")
            lemma, *forms = words[:: self._step]
            yield from zip(forms, repeat(lemma), strict=False)

    def __getitem__(self, key: str) -> str:
        if (lemma := self.get(key)) is None:
            raise KeyError(key)
        return lemma

    def __iter__(self) -> Iterator[str]:
        return (form for form, _ in self.items())

    def __len__(self) -> int:
        return self._count


@kernel
def _expand(data: Array, text: Array) -> tuple[int, Array]:
    """The number of forms, where each block's first one starts in the text, and last the size of that.

    The text is full of gaps, or else empty and only measured. simplemma takes over ten times as long.
    """

    def number(at: int) -> tuple[int, int]:
        value = shift = 0
        while data[at] >= 128:
            value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        return value | data[at] << shift, at + 1

    def copy(source: Array, start: int, size: int, to: int) -> int:
        for step in range(size if len(text) else 0):
            text[np.uint64(to + step)] = source[np.uint64(start + step)]
        return to + size

    count, at = number(1)
    starts, form, end = np.zeros((count - 1) // _BLOCK_FORMS + 2, np.int64), 0, 0
    for record in range(count):
        shared, at = number(at)
        size, rest = number(at)
        dropped, at = data[rest + size], rest + size + 1
        if dropped != _SAME_LEMMA:
            if len(text):
                text[end] = _MARK
            kept = 0 if dropped == _DROPS_ALL else shared + size - dropped
            added, at = number(at)
            end = copy(data, rest, max(kept - shared, 0), copy(text, form, min(kept, shared), end + 1))
            end, at = copy(data, at, added, end) + 1, at + added
        form, end = end, copy(data, rest, size, copy(text, form, shared, end)) + 1
        if record % _BLOCK_FORMS == 0:
            starts[record // _BLOCK_FORMS] = form
    starts[-1] = end
    return count, starts
