"""Cut UTF-8 into tokens and the gaps between them, and number the distinct ones.

The language's rules then run once for each distinct token or gap, not once for each occurrence.
"""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Texts, blocks, bounds_of, padded
from morphindex.text.cutting import spans_of
from morphindex.text.interner import Interner
from morphindex.text.markup import LONG_SNIPPET
from morphindex.text.normalisation import ONE_SENTENCE
from morphindex.text.packed import PackedWords

_NO_GAP = "a"
# Scanning a block at a time keeps the scratch arrays in the cache.
BLOCK_BYTES = 1 << 21


class Scan(NamedTuple):
    forms: PackedWords  # the distinct tokens, as written
    gaps: list[str]  # the distinct gaps
    form: Array  # for each token, its index in `forms`
    bounds: Array  # each text's range of tokens
    gapped: Array  # the tokens that another follows in the same text, after anything but one space
    gap: Array  # for each of those, the index in `gaps` of what follows it
    start: Array  # for each token, its byte offset in its text without markup
    whole: Array  # for each text, whether it is marked as one sentence
    plain: dict[int, bytes]  # the long texts that had markup, without it


class Scanner:
    """Scans texts as they arrive, on two threads of its own."""

    def __init__(self, lang: str, has_markup: bool = True) -> None:
        self.lang, self._has_markup = lang, has_markup
        self._forms, self._gaps = Interner(), Interner(separator=_NO_GAP)
        self._threads = ThreadPoolExecutor(2)
        self._blocks: list[Future[tuple[Array, ...]]] = []
        self._tokens = self._texts = 0
        self._plain: dict[int, bytes] = {}

    def feed(self, data: Array, offsets: Array) -> None:
        """Add the texts `data[offsets[i]:offsets[i + 1]]`, which must be valid UTF-8."""
        for block in blocks(np.diff(offsets), BLOCK_BYTES):
            wait(self._blocks[:1])  # the first loads the kernels, which crawls while another thread wants the GIL
            own = offsets[block.start : block.stop + 1]
            arguments = data[own[0] : own[-1]], own - own[0], self._blocks[-1:]
            self._blocks.append(self._threads.submit(self._scan, *arguments))

    def finish(self) -> Scan:
        self._threads.shutdown()
        nothing = np.empty(0, np.int32), *np.empty((3, 0), np.int64), np.empty(0, np.int32), np.empty(0, bool)
        parts, self._blocks = [nothing, *(block.result() for block in self._blocks)], []
        form, lengths, *rest = map(np.concatenate, zip(*parts, strict=True))
        gaps = self._gaps.strings().data.tobytes().decode().split(_NO_GAP)[:-1]
        return Scan._make((PackedWords(*self._forms.strings()), gaps, form, bounds_of(lengths), *rest, self._plain))

    def _scan(self, data: Array, offsets: Array, earlier: list[Future[tuple[Array, ...]]]) -> tuple[Array, ...]:
        given, cuts = data, offsets
        (data, offsets), text, start, stop, bounds = spans_of(Texts(data, offsets), self.lang, self._has_markup)
        odd, written = _odd_gaps(text, start, stop, bounds), padded(data)
        wait(earlier)  # blocks are numbered in order
        form, gap = self._forms.number(written, start, stop), self._gaps.number(text, stop[odd], start[odd + 1])
        found = form, np.diff(bounds), odd + self._tokens, gap
        for row in np.flatnonzero(np.diff(cuts) >= LONG_SNIPPET).tolist():
            if not np.array_equal(own := data[offsets[row] : offsets[row + 1]], given[cuts[row] : cuts[row + 1]]):
                self._plain[self._texts + row] = own.tobytes()
        self._tokens, self._texts = self._tokens + len(start), self._texts + len(offsets) - 1
        mark = np.frombuffer(ONE_SENTENCE.encode(), np.uint8)
        endings = text[offsets[1:, None] + np.arange(-len(mark), 0)]
        return *found, start - offsets[:-1].astype(np.int32).repeat(np.diff(bounds)), (endings == mark).all(axis=1)


def scan(data: Array, offsets: Array, lang: str, has_markup: bool = True) -> Scan:
    scanner = Scanner(lang, has_markup)
    scanner.feed(data, offsets)
    return scanner.finish()


def _odd_gaps(data: Array, start: Array, stop: Array, bounds: Array) -> Array:
    odd = np.zeros(len(start) + 1, bool)  # before each token
    odd[1:-1] = (start[1:] - stop[:-1] != 1) | (data.take(stop[:-1]) != 32)
    odd[bounds] = False
    return np.flatnonzero(odd[1:])
