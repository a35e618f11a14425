"""What the corpus says about pairs of words."""

from typing import NamedTuple

import numpy as np

from morphindex.morphology.surroundings import Halves, Surroundings
from morphindex.runtime.arrays import Array, Sentences

# Words with a profile: the most frequent ones, down to this rank or this frequency.
MAX_EXAMINED, MIN_COUNT = 100_000, 3
# Below this weight, a pair's own contexts cannot carry a verdict.
ENOUGH_EVIDENCE = 0.35
# In the median, the overlap of two forms of one word, and the cosine of one word's two halves.
_USUAL_OVERLAP, _USUAL_FOCUS = 0.5, 0.2
# No more of the tokens than this are names.
_MOST_NAMES = 0.25

WINDOW = 20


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

    def __init__(self, sample: Sample, adjacent: bool = False) -> None:
        self.sample = sample
        words, frequency = sample.words, sample.frequency
        heads: dict[str, int] = {}
        # A class goes by the number of its most frequent word.
        classes = np.array(list(map(heads.setdefault, sample.stems, range(len(words)), strict=True)), np.int32)
        # The limit cuts through words of one frequency: as a floor, a little more text could move it past thousands.
        self.examined = min(int((frequency >= MIN_COUNT).sum()), MAX_EXAMINED)
        halves = Halves(words, classes, sample.text, self.examined)
        self.topics = Surroundings(halves, WINDOW)
        self._surroundings = [self.topics, Surroundings(halves, 1, sided=True)] if adjacent else [self.topics]
        # Rare words come in bursts, within a few documents. Under 1,000 sentences there is less room for that.
        self._burstiness = min((len(sample.text.bounds) / 1000) ** 0.5, 1)

    def about(self, first: Array, second: Array, adjacent: bool = False) -> PairEvidence:
        """By their topics, or by the words that are `adjacent` to them."""
        own, (a, b) = self._surroundings[adjacent], np.minimum([first, second], self.examined)
        tokens, focus = np.minimum(own.tokens[a], own.tokens[b]), np.sqrt(own.own[a] * own.own[b])
        overlap = np.minimum((own.shared(a, b) + 0.004) / (focus + 0.01), 1)
        weight = tokens / (tokens + 6 + 9 * self._burstiness) * focus / (focus + 0.02)
        # A word that keeps to a few documents agrees with itself far more than with its other forms.
        expected = _USUAL_OVERLAP * (_USUAL_FOCUS / np.minimum(focus + 0.02, 0.5)) ** (0.45 * self._burstiness)
        return PairEvidence(overlap, weight, weight * np.log((overlap + 0.05) / np.minimum(expected, 0.8)))
