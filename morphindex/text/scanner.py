"""Cut UTF-8 into tokens and the gaps between them, and number the distinct ones.

The language's rules then run once for each distinct token or gap, not once for each occurrence.
"""

import re
import unicodedata
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, blocks, bounds_of, distinct
from morphindex.runtime.kernels import kernel
from morphindex.text.interner import Interner, padded
from morphindex.text.languages import ELIDING, INNER_DOT
from morphindex.text.markup import masked
from morphindex.text.normalisation import APOSTROPHES, INVISIBLE, ONE_SENTENCE, normalise
from morphindex.text.packed import PackedWords

_LETTER, _DIGIT, _MARK, _APOSTROPHE, _DECIMAL, _IDEOGRAPH, _OTHER, _UNCLASSED = range(8)
_ATTACHED = re.compile(f"[{INVISIBLE}\u200c]")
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
    start: Array  # for each token, its byte offset, if that was asked for
    whole: Array  # for each text, whether it is marked as one sentence


class Scanner:
    """Scans texts as they arrive, on two threads of its own."""

    def __init__(self, lang: str, places: bool = False) -> None:
        """Removing markup would move the `places` of tokens, so whoever asks for those removes it first."""
        self.lang, self._places = lang, places
        self._forms, self._gaps = Interner(), Interner(separator=_NO_GAP)
        self._threads = ThreadPoolExecutor(2)
        self._blocks: list[Future[tuple[Array, ...]]] = []
        self._bytes = self._tokens = 0

    def feed(self, data: Array, offsets: Array) -> None:
        """Add the texts `data[offsets[i]:offsets[i + 1]]`, which must be valid UTF-8."""
        for block in blocks(np.diff(offsets), BLOCK_BYTES):
            wait(self._blocks[:1])  # the first loads the kernels, which crawls while another thread wants the GIL
            own = offsets[block.start : block.stop + 1]
            arguments = data[own[0] : own[-1]], own - own[0], self._blocks[-1:]
            self._blocks.append(self._threads.submit(self._scan, *arguments))

    def finish(self) -> Scan:
        self._threads.shutdown()
        nothing = np.empty(0, np.int32), *np.empty((4, 0), np.int64), np.empty(0, bool)
        parts, self._blocks = [nothing, *(block.result() for block in self._blocks)], []
        form, lengths, gapped, gap, *rest = map(np.concatenate, zip(*parts, strict=True))
        gaps = self._gaps.strings().data.tobytes().decode().split(_NO_GAP)[:-1]
        return Scan(PackedWords(*self._forms.strings()), gaps, form, bounds_of(lengths), gapped, gap, *rest)

    def _scan(self, data: Array, offsets: Array, earlier: list[Future[tuple[Array, ...]]]) -> tuple[Array, ...]:
        data, copy, offsets = masked(data, offsets, self.lang, has_markup=not self._places)
        classes, text = _classes(self.lang), padded(copy)
        kinds = np.empty_like(text)
        while len(unclassed := distinct(_classify(text, classes, kinds))):
            classes[unclassed] = [_class_of(chr(point), self.lang) for point in unclassed.tolist()]
        start, stop, bounds = _cut(text, kinds, offsets)
        odd, written = _odd_gaps(text, start, stop, bounds), padded(data)
        wait(earlier)  # blocks are numbered in order
        form, gap = self._forms.number(written, start, stop), self._gaps.number(text, stop[odd], start[odd + 1])
        found = form, np.diff(bounds), odd + self._tokens, gap, (start if self._places else start[:0]) + self._bytes
        self._bytes, self._tokens = self._bytes + len(data), self._tokens + len(start)
        mark = np.frombuffer(ONE_SENTENCE.encode(), np.uint8)
        endings = text[offsets[1:, None] + np.arange(-len(mark), 0)]
        return *found, (endings == mark).all(axis=1)


def scan(data: Array, offsets: Array, lang: str, places: bool = False) -> Scan:
    scanner = Scanner(lang, places)
    scanner.feed(data, offsets)
    return scanner.finish()


@cache
def _classes(lang: str) -> Array:
    """Each code point's class. Those beyond ASCII are filled in as they are met."""
    classes = np.full(0x110000, _UNCLASSED, np.uint8)
    classes[:128] = [_class_of(chr(point), lang) for point in range(128)]
    return classes


def _class_of(character: str, lang: str) -> int:
    category = unicodedata.category(character)
    if character in APOSTROPHES:
        return _OTHER if lang in ELIDING else _APOSTROPHE
    if character in "׳״" or (character in "·\u2027" and lang in INNER_DOT):
        return _APOSTROPHE
    if category[0] == "M" or _ATTACHED.match(character):
        return _MARK
    if category[0] == "L" or category == "Nl":
        if not normalise(character, lang):
            return _MARK
        unspaced = unicodedata.name(character, "").startswith(("CJK", "HIRAGANA"))
        return _IDEOGRAPH if unspaced else _LETTER
    if category == "Nd":
        return _DIGIT
    return _DECIMAL if character in ".,\u066b\u066c" else _OTHER


# With the kernels from here on, tokenising is six times as fast as by scikit-learn's CountVectorizer.
@kernel
def _classify(data: Array, classes: Array, kinds: Array) -> Array:
    """Give each byte the class of its character. Returns the code points whose class is not yet known."""
    unclassed = np.empty(len(data), np.int32)
    count = 0
    at = np.uint64(0)
    while at < len(data):
        point = np.uint64(data[at])
        if point < 0x80:
            kinds[at] = classes[point]
            at += np.uint64(1)
            continue
        size = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
        point &= np.uint64(0x7F >> size)
        for k in range(1, 4):  # loops of a fixed length unroll, and the text is padded
            if k < size:
                point = point << np.uint64(6) | np.uint64(data[at + np.uint64(k)] & 0x3F)
        kind = classes[point]
        kinds[at] = kind
        for k in range(1, 4):
            kinds[at + np.uint64(k)] = kind if kind <= _DIGIT else _MARK
        if kind == _UNCLASSED:
            unclassed[count] = point
            count += 1
        at += np.uint64(size)
    return unclassed[:count]


@kernel
def _cut(data: Array, kinds: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """A token is letters and digits with their marks, apostrophes before letters, and points in numbers."""
    room = len(data) // 2 + len(offsets)
    start, stop = np.empty(room, np.int32), np.empty(room, np.int32)
    bounds = np.zeros(len(offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        while at < end:
            first, opening = at, kinds[np.uint64(at)]
            at += 1
            if opening > _DIGIT and opening != _IDEOGRAPH:
                continue
            while opening == _IDEOGRAPH and at < end and kinds[at] == _MARK:
                at += 1
            while opening != _IDEOGRAPH:
                while at < end and kinds[np.uint64(at)] <= _MARK:
                    at += 1
                if at == end or kinds[np.uint64(at)] > _DECIMAL:
                    break
                after = at + 1
                while data[after] & 0xC0 == 0x80:
                    after += 1
                in_word = kinds[at] == _APOSTROPHE and kinds[after] == _LETTER
                in_number = kinds[at] == _DECIMAL and kinds[at - 1] == _DIGIT and kinds[after] == _DIGIT
                if after == end or not (in_word or in_number):
                    break
                at = after
            start[count], stop[count] = first, at
            count += 1
        bounds[text + 1] = count
    return start[:count], stop[:count], bounds


def _odd_gaps(data: Array, start: Array, stop: Array, bounds: Array) -> Array:
    odd = np.zeros(len(start) + 1, bool)  # before each token
    odd[1:-1] = (start[1:] - stop[:-1] != 1) | (data.take(stop[:-1]) != 32)
    odd[bounds] = False
    return np.flatnonzero(odd[1:])
