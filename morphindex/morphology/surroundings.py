"""The words that a word occurs with, and how far two words share them.

Rare words look unlike everything, themselves included. So each word's sentences are cut into two halves, and what
two words share is set against what each shares with its own other half (Spearman's correction for attenuation).
"""

import zlib

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, blocks, bounds_of, frequencies
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.store.counting import RowCounter

# A word's profile is made from this many of its tokens at most, and from fewer where all would pass the total.
MAX_TOKENS, _MAX_TOTAL = 600, 8_000_000
_BLOCK_ENTRIES = 500_000
_RAREST_CONTEXT = 3
# A context counts by its pointwise mutual information above the shift, which grammar words do not reach.
_SHIFT, _CEILING = 1.0, 2.5
# Weights are whole numbers, so that sums do not depend on the order of the sentences.
_UNIT = 30_000


class Halves:
    """A text, with the tokens of its first `size` words dealt into halves. Contexts are the words' `classes`."""

    def __init__(self, words: list[str], classes: Array, text: Sentences, size: int) -> None:
        counts = frequencies(text.tokens, len(words))
        limit = MAX_TOKENS
        while np.minimum(counts[:size], limit).sum() > _MAX_TOTAL:
            limit = limit * 9 // 10
        codes = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint64, len(words))
        # Sentences go by a hash of their words, so that the order of ingest has no say. A repeated one counts once:
        # in both halves, it would make a word seem to agree with itself.
        order = np.unique(_digests(*text, codes), return_index=True)[1]
        self.tokens = np.zeros(size + 1, np.int64)  # that each word has in its halves
        self.text = Sentences(_halves(*text, order, limit, self.tokens[:size]), text.bounds)
        self.classes, self.contexts = classes[:size], classes[text.tokens]
        totals = np.bincount(classes, counts, max(len(words), 2 * size + 1))
        # In a corpus that is mostly about one class, no context of that class can reach the usual shift.
        sentences_each = (len(text.bounds) - 1) / np.maximum(totals[self.classes], 1)
        self.shifts = np.clip(np.log(np.maximum(sentences_each, 1)) / 4, 0, _SHIFT)
        self.rarity = np.log(max(len(text.tokens), 1) / np.maximum(totals, 1))
        self.rarity[totals < _RAREST_CONTEXT] = -np.inf


class Surroundings:
    """A profile of each word that has halves, and an empty one after them."""

    def __init__(self, halves: Halves, window: int, sided: bool = False) -> None:
        """Where contexts are `sided`, one on the left differs from one on the right. Else a word's class is none."""
        counter = RowCounter(halves.text, len(halves.rarity), window, halves.contexts, apart=sided)
        rarity, classes = np.tile(halves.rarity, 1 + 2 * sided), np.where(sided, -1, halves.classes)

        def weigh(block: slice) -> tuple[Array, ...]:
            rows = counter.rows(np.arange(2 * block.start, 2 * block.stop))
            floors = np.log(np.maximum(rows.sums(rows.values), 1)) + halves.shifts[block].repeat(2)
            return _weigh(*rows[1:], classes[block], floors, rarity)

        work = counter.row_limits[: 2 * len(classes)].reshape(-1, 2).sum(axis=1)
        columns = [bytearray() for _ in range(4)]  # they grow in place, where joining arrays would hold all twice
        with start_workers() as workers:
            for parts in workers.map(weigh, [(block,) for block in blocks(work, _BLOCK_ENTRIES)]):
                for column, part in zip(columns, parts, strict=True):
                    column += part.data
        types = np.int64, np.int32, np.uint16, np.int64
        lengths, self._contexts, self._weights, own = map(np.frombuffer, columns, types, strict=True)
        self._bounds, self._width, self.tokens = bounds_of(np.append(lengths, 0)), len(rarity), halves.tokens
        self.own = np.append(own, 0) / _UNIT**2  # the cosine of each word's two halves

    def shared(self, first: Array, second: Array) -> Array:
        """The mean cosine of a half of one word with a half of the other. Quickest with `first` sorted."""

        def dots(own: Array, others: Array) -> Array:
            return _dots(self._bounds, self._contexts, self._weights, own, others, np.zeros(self._width, np.uint16))

        with start_workers() as workers:
            parts = zip(*(np.array_split(own, workers.count) for own in (first, second)), strict=True)
            return np.concatenate(list(workers.map(dots, parts))) / (4 * _UNIT**2)

    def typical(self, word: int, count: int) -> list[int]:
        """The classes that weigh most in a word's profile."""
        row = slice(*self._bounds[word : word + 2])
        contexts = self._contexts[row]
        return contexts[np.lexsort((contexts, -self._weights[row].astype(np.int64)))[:count]].tolist()


# With numpy and scipy in its place, a profile takes twice as long.
@kernel
def _weigh(
    bounds: Array, ids: Array, values: Array, classes: Array, floors: Array, rarity: Array
) -> tuple[Array, Array, Array, Array]:
    """From two rows for each word: the sum of their unit vectors as one sparse row, and their dot product."""
    lengths, dots = np.zeros(len(classes), np.int64), np.zeros(len(classes), np.int64)
    contexts, weights = np.empty(len(ids) + 1, np.int32), np.empty(len(ids), np.uint16)
    raw, spread, count = np.empty(len(ids)), np.zeros(len(rarity), np.uint16), 0
    for word in range(len(classes)):
        first = count
        for half in range(2 * word, 2 * word + 2):
            total = 0.0
            for k in range(bounds[half], bounds[half + 1]):
                excess, root = rarity[np.uint32(ids[k])] - floors[half], 1.0
                if values[k] > 1:
                    excess, root = excess + np.log(values[k]), np.sqrt(values[k])
                raw[k] = np.floor(1024 * min(max(excess, 0), _CEILING) * root) * (ids[k] != classes[word])
                total += raw[k] ** 2
            scale = _UNIT / np.sqrt(max(total, 1))
            for k in range(bounds[half], bounds[half + 1]):
                context, weight = np.uint32(ids[k]), np.int64(raw[k] * scale)
                seen = np.int64(spread[context])
                contexts[count], spread[context] = context, seen + weight
                dots[word] += seen * weight
                count += (seen == 0) & (weight > 0)
        for k in range(first, count):
            weights[k], spread[np.uint32(contexts[k])] = spread[np.uint32(contexts[k])], 0
        lengths[word] = count - first
    return lengths, contexts[:count], weights[:count], dots


# With numpy and scipy in place of this and `_halves`, an audit takes about a quarter longer.
@kernel
def _digests(tokens: Array, bounds: Array, codes: Array) -> Array:
    digests = np.empty(len(bounds) - 1, np.uint64)
    for sentence in range(len(digests)):
        code = np.uint64(0)
        for at in range(bounds[sentence], bounds[sentence + 1]):
            code = (code ^ codes[tokens[at]]) * np.uint64(0x9E3779B97F4A7C15)
            code ^= code >> np.uint64(32)
        digests[sentence] = code
    return digests


@kernel
def _halves(tokens: Array, bounds: Array, order: Array, limit: int, dealt: Array) -> Array:
    """Each token as 2 × word + half. A word's sentences are dealt to its halves in turn, up to `limit` tokens.

    Tokens that are left out get the next number. `dealt` receives the count of each word.
    """
    size = len(dealt)
    halves = np.full_like(tokens, 2 * size)
    last, half = np.full(size, -1), np.zeros(size, np.int32)
    for sentence in order:
        for at in range(bounds[sentence], bounds[sentence + 1]):
            word = tokens[at]
            if word < size and dealt[word] < limit:
                half[word] ^= last[word] != sentence
                halves[at], last[word] = 2 * word + half[word], sentence
                dealt[word] += 1
    return halves


# With scipy's product of chosen rows, an audit takes two fifths longer.
@kernel
def _dots(bounds: Array, contexts: Array, weights: Array, first: Array, second: Array, spread: Array) -> Array:
    dots = np.zeros(len(first), np.int64)
    for pair in range(len(first)):
        word = first[pair]
        if pair == 0 or first[pair - 1] != word:
            for k in range(bounds[word], bounds[word + 1]):
                spread[contexts[k]] = weights[k]
        total = np.int64(0)
        for k in range(bounds[second[pair]], bounds[second[pair] + 1]):
            total += np.int64(spread[np.uint32(contexts[k])]) * np.int64(weights[k])
        dots[pair] = total
        if pair == len(first) - 1 or first[pair + 1] != word:
            for k in range(bounds[word], bounds[word + 1]):
                spread[contexts[k]] = 0
    return dots
