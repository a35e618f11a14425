"""What the corpus says about pairs of words."""

import zlib
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Rows, Sentences, blocks, bounds_of, frequencies, run_sums, sparse_rows
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.store.counting import RowCounter

# Words with a profile: the most frequent ones, down to this rank or this frequency.
MAX_EXAMINED, MIN_COUNT = 100_000, 3
# Below this weight, a pair's own contexts cannot carry a verdict.
ENOUGH_EVIDENCE = 0.35
# In the median, the overlap of two forms of one word, and the cosine of one word's two halves.
_USUAL_OVERLAP, _USUAL_FOCUS = 0.5, 0.2
# No more of the tokens than this are names.
_MOST_NAMES = 0.25

WINDOW = 20
# A word's profile is made from this many of its tokens at most, and from fewer where all would pass the total.
MAX_TOKENS, _MAX_TOTAL = 600, 8_000_000
_BLOCK_ENTRIES = 500_000
_RAREST_CONTEXT = 3
# A context counts by its pointwise mutual information above the shift, which grammar words do not reach.
_SHIFT, _CEILING = 1.0, 2.5
# Weights are whole numbers, so that sums do not depend on the order of the sentences.
_UNIT = 30_000


class Sample(NamedTuple):
    """What an audit works on. Words are numbered by falling frequency, then spelling, whatever their ids."""

    words: list[str]
    stems: list[str]
    frequency: Array  # in the whole corpus
    text: Sentences  # all of it, or a sample
    capitals: Array  # the share of each word's tokens that start with a capital, other than a sentence's first
    lang: str


def name_shares(frequency: Array, capitals: Array) -> Array:
    """How often each word is written as a name: never, where common nouns take a capital too."""
    return capitals * (frequency[capitals > 0.5].sum() < _MOST_NAMES * frequency.sum())


class PairEvidence(NamedTuple):
    """One value for each pair of words."""

    overlap: Array  # shared contexts: near 0 for strangers, and 1 for a word with itself
    weight: Array  # from 0 to 1, how far the overlap can be trusted
    likeness: Array  # above 0 where the contexts agree more than is usual for forms of a word; 0 without evidence


class Witness:
    """A corpus, ready to be asked about any pairs of its words."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        words, frequency = sample.words, sample.frequency
        heads: dict[str, int] = {}
        # A class goes by the number of its most frequent word.
        self.classes = np.array(list(map(heads.setdefault, sample.stems, range(len(words)), strict=True)), np.int32)
        # The limit cuts through words of one frequency: as a floor, a little more text could move it past thousands.
        self.examined = min(int((frequency >= MIN_COUNT).sum()), MAX_EXAMINED)
        self.topics = Topics(words, self.classes, sample.text, self.examined)
        # Rare words come in bursts, within a few documents. Under 1,000 sentences there is less room for that.
        self._burstiness = min((len(sample.text.bounds) / 1000) ** 0.5, 1)

    def cosines(self, first: Array, second: Array) -> tuple[Array, Array, Array]:
        """Each pair's cosine; its focus, which is what its words reach with themselves; and the trust in its tokens."""
        topics = self.topics
        a, b = np.minimum(first, self.examined), np.minimum(second, self.examined)
        tokens = np.minimum(topics.tokens[a], topics.tokens[b])
        return (
            topics.shared(a, b),
            np.sqrt(topics.own[a] * topics.own[b]),
            tokens / (tokens + 6 + 9 * self._burstiness),
        )

    def about(self, first: Array, second: Array) -> PairEvidence:
        cosine, focus, trust = self.cosines(first, second)
        overlap, weight = np.minimum((cosine + 0.004) / (focus + 0.01), 1), trust * focus / (focus + 0.02)
        # A word that keeps to a few documents agrees with itself far more than with its other forms.
        expected = _USUAL_OVERLAP * (_USUAL_FOCUS / np.minimum(focus + 0.02, 0.5)) ** (0.45 * self._burstiness)
        return PairEvidence(overlap, weight, weight * np.log((overlap + 0.05) / np.minimum(expected, 0.8)))


class Topics:
    """The topics that a word occurs with, and how far two words share them.

    Rare words look unlike everything, themselves included. So each word's sentences are cut into two halves, and what
    two words share is set against what each shares with its own other half (Spearman's correction for attenuation).
    """

    def __init__(self, words: list[str], classes: Array, text: Sentences, size: int) -> None:
        """Profiles of the first `size` words, and an empty one after them. Contexts are classes, but not the word's."""
        counts = frequencies(text.tokens, len(words))
        limit = MAX_TOKENS
        while np.minimum(counts[:size], limit).sum() > _MAX_TOTAL:
            limit = limit * 9 // 10
        codes = np.array([zlib.crc32(word.encode()) for word in words], np.uint64)
        # Sentences go by a hash of their words, so that the order of ingest has no say. A repeated one counts once:
        # in both halves, it would make a word seem to agree with itself.
        order = np.unique(_digests(*text, codes), return_index=True)[1]
        self.tokens = np.zeros(size + 1, np.int64)
        halves = Sentences(_halves(*text, order, limit, self.tokens[:size]), text.bounds)
        counter = RowCounter(halves, max(len(words), 2 * size + 1), WINDOW, classes[text.tokens])
        self._totals = np.bincount(classes, counts, len(words))
        # In a corpus that is mostly about one class, no context of that class can reach the usual shift.
        sentences_each = (len(text.bounds) - 1) / np.maximum(self._totals[classes[:size]], 1)
        shifts = np.clip(np.log(np.maximum(sentences_each, 1)) / 4, 0, _SHIFT)
        rarity = np.log(max(len(text.tokens), 1) / np.maximum(self._totals, 1))
        rarity[self._totals < _RAREST_CONTEXT] = -np.inf

        def weigh(block: slice) -> tuple[Array, ...]:
            rows = counter.rows(np.arange(2 * block.start, 2 * block.stop))
            return _weigh(rows, classes[block], shifts[block], rarity)

        work = counter.row_limits[: 2 * size].reshape(-1, 2).sum(axis=1)
        with start_workers() as workers:
            parts = list(workers.map(weigh, [(block,) for block in blocks(work, _BLOCK_ENTRIES) or [slice(0, 0)]]))
        lengths, self._contexts, self._weights, own = map(np.concatenate, zip(*parts, strict=True))
        self._bounds = bounds_of(np.append(lengths, 0))
        self.own = np.append(own, 0) / _UNIT**2  # the cosine of each word's two halves

    def shared(self, first: Array, second: Array) -> Array:
        """The mean cosine of a half of one word with a half of the other. Quickest with `first` sorted."""

        def dots(own: Array, others: Array) -> Array:
            return _dots(
                self._bounds, self._contexts, self._weights, own, others, np.zeros(len(self._totals), np.uint16)
            )

        with start_workers() as workers:
            parts = zip(*(np.array_split(own, workers.count) for own in (first, second)), strict=True)
            return np.concatenate(list(workers.map(dots, parts))) / (4 * _UNIT**2)

    def typical(self, word: int, count: int) -> list[int]:
        """The classes that weigh most in a word's profile."""
        row = slice(*self._bounds[word : word + 2])
        contexts = self._contexts[row]
        return contexts[np.lexsort((contexts, -self._weights[row].astype(np.int64)))[:count]].tolist()


def _weigh(rows: Rows, classes: Array, shifts: Array, rarity: Array) -> tuple[Array, Array, Array, Array]:
    """From two rows for each word: the sum of their unit vectors as one sparse row, and their dot product."""
    sizes, floors = np.diff(rows.bounds), np.log(np.maximum(rows.sums(rows.values), 1)) + shifts.repeat(2)
    excess = rarity.take(rows.ids) - floors.repeat(sizes) + np.log(rows.values)
    kept = np.flatnonzero((excess > 0) & (rows.ids != classes.repeat(2).repeat(sizes)))
    raw = np.floor(1024 * np.minimum(excess.take(kept), _CEILING) * np.sqrt(rows.values.take(kept)))
    bounds = np.searchsorted(kept, rows.bounds)
    raw *= (_UNIT / np.sqrt(np.maximum(run_sums(raw * raw, bounds), 1))).repeat(np.diff(bounds))
    halves = sparse_rows(raw.astype(np.int32), rows.ids.take(kept), bounds, len(rarity))
    first, second = halves[::2], halves[1::2]
    both = first + second
    return np.diff(both.indptr), both.indices, both.data.astype(np.uint16), (first * second).sum(axis=1)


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
