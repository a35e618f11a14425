"""Text to sentences of word numbers: a pure function of a batch, so any thread or machine can run it."""

from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from morphindex.arrays import Array, Sentences, bounds_of, renumber
from morphindex.text.normalisation import normalise_all
from morphindex.text.scanner import Scan, scan
from morphindex.text.sentences import sentence_ends

# A sentence of n words has n² pairs, so longer ones are cut into pieces of this many tokens.
MAX_SENTENCE_TOKENS = 250
MAX_WORD_CHARACTERS = 10_000


class Tokenised(NamedTuple):
    words: list[str]  # the distinct normalised words
    sentences: Sentences  # as indexes into `words`
    texts: Array  # for each sentence, the index of its text
    size: int  # how many texts there were
    cut: int  # how many sentences were too long


class Token(NamedTuple):
    word: str
    start: int  # the token is text[start:stop]
    stop: int


def pack(texts: Sequence[bytes]) -> tuple[Array, Array]:
    """UTF-8 texts as one array of bytes and their offsets in it."""
    return np.frombuffer(b"".join(texts), np.uint8), bounds_of(list(map(len, texts)))


def tokenise(data: Array, offsets: Array, lang: str) -> Tokenised:
    """Tokenise packed texts. No sentence runs from one text into the next."""
    return tokenise_scan(scan(data, offsets, lang), lang)


def tokenise_scan(found: Scan, lang: str) -> Tokenised:
    words = normalise_all(found.forms, lang)
    numbers: dict[str, int] = {}
    bounds, cut = _sentence_bounds(sentence_ends(found, words, lang))
    renumber(found.form, _number(words, numbers))
    texts = np.searchsorted(found.bounds, bounds[:-1], side="right") - 1
    return Tokenised(list(numbers), Sentences(found.form, bounds), texts, len(found.bounds) - 1, cut)


def join(parts: Sequence[Tokenised]) -> Tokenised:
    """What tokenising the texts of all the parts at once would give."""
    if len(parts) == 1:
        return parts[0]
    numbers: dict[str, int] = {}
    sentences = [
        Sentences(_number(part.words, numbers)[part.sentences.tokens], part.sentences.bounds) for part in parts
    ]
    firsts = bounds_of([part.size for part in parts])
    texts = np.concatenate([part.texts + first for part, first in zip(parts, firsts, strict=False)])
    return Tokenised(list(numbers), Sentences.join(sentences), texts, int(firsts[-1]), sum(p.cut for p in parts))


def words_of(texts: Sequence[str], lang: str) -> list[list[str]]:
    """Each text's normalised words, in order."""
    found = scan(*pack([text.encode() for text in texts]), lang)
    words = np.array(normalise_all(found.forms, lang), object)[found.form].tolist()
    return [words[start:stop] for start, stop in pairwise(found.bounds.tolist())]


def locate(text: str, lang: str) -> list[list[Token]]:
    """The sentences of one text without markup, with the place of each token in the text."""
    data, offsets = pack([text.encode()])
    found = scan(data, offsets, lang, places=True)
    words = normalise_all(found.forms, lang)
    starts = (np.cumsum(data & 0xC0 != 0x80) - 1)[found.start].tolist()
    tokens = [
        Token(words[form], start, start + len(found.forms[form]))
        for form, start in zip(found.form.tolist(), starts, strict=True)
    ]
    bounds, _ = _sentence_bounds(sentence_ends(found, words, lang))
    return [tokens[start:stop] for start, stop in pairwise(bounds.tolist())]


def _number(words: list[str], numbers: dict[str, int]) -> Array:
    sizes = map(len, repeat(numbers))  # read anew before each word
    return np.fromiter(map(numbers.setdefault, words, sizes), np.int32, len(words))


def _sentence_bounds(ends: Array) -> tuple[Array, int]:
    bounds = np.concatenate([[0], ends + 1])
    long = np.flatnonzero(np.diff(bounds) > MAX_SENTENCE_TOKENS).tolist()
    cuts = [np.arange(bounds[at], bounds[at + 1], MAX_SENTENCE_TOKENS)[1:] for at in long]
    return np.sort(np.concatenate([bounds, *cuts])), len(long)
