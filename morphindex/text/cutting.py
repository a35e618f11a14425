"""Where the tokens of UTF-8 text start and stop. For a few lines, this loads no compiled code."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Texts, distinct, padded
from morphindex.runtime.kernels import INTERPRETED_ITEMS, late_kernel
from morphindex.text.languages import ELIDING, INNER_DOT
from morphindex.text.markup import masked
from morphindex.text.normalisation import APOSTROPHES, INVISIBLE, normalise

_LETTER, _DIGIT, _MARK, _APOSTROPHE, _DECIMAL, _IDEOGRAPH, _OTHER, _UNCLASSED = range(8)
_ATTACHED = re.compile(f"[{INVISIBLE}\u200c]")


class Spans(NamedTuple):
    """The tokens of packed texts."""

    written: Texts  # without markup
    masked: Array  # those bytes as they were cut, padded
    start: Array  # for each token, its offsets in both
    stop: Array
    bounds: Array  # each text's range of tokens


def spans_of(texts: Texts, lang: str, has_markup: bool = False) -> Spans:
    data, copy, offsets = masked(*texts, lang, has_markup)
    classes, text = _classes(lang), padded(copy)
    kinds = np.empty_like(text)
    while len(unclassed := distinct(_classify(text, classes, kinds))):
        classes[unclassed] = [_class_of(chr(point), lang) for point in unclassed.tolist()]
    return Spans(Texts(data, offsets), text, *_cut(text, kinds, offsets))


def prepare_for(tokens: int, lang: str) -> None:
    """Load the kernels, if so many tokens are sure to need them."""
    if tokens >= INTERPRETED_ITEMS:
        spans_of(Texts.of([b" " * INTERPRETED_ITEMS]), lang)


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
@late_kernel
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


@late_kernel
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
