"""The default score: words pair off across the two sentences, closest first, and rare words count most."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from morphindex.errors import require
from morphindex.results import Match
from morphindex.runtime.arrays import Array, Sentences, blocks, bounds_of, numbered, ratio
from morphindex.runtime.kernels import kernel
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import language_stemmer
from morphindex.sts.resources import Terms
from morphindex.text.languages import library_code
from morphindex.text.normalisation import fold, normalise
from morphindex.text.tokeniser import words_of

_BLOCK_CELLS = 2_000_000
# As in Tversky's ratio model: what two sentences do not share counts for less than what they do.
_DIFFERENCE = 0.6
# Lighter words are function words, which all share their contexts.
_LEAST_MEANING = 0.1
# A corpus finds *man* as like *woman* as *guy*, so this range of `similarity` earns only up to _MOST_CREDIT.
_RELATED, _MOST_CREDIT = (0.2, 0.6), 0.2
_VIAS = ("word", "stem", "spelling", "corpus")

# From 0 to 1, for two arrays of indexes into the labels.
WordSimilarity = Callable[[Array, Array], Array]

# An overlap below the first is chance, and one above the second is the same word.
_CHANCE, _SAME = 0.2, 0.8
_DIGIT = re.compile(r"\d")
_ARABIC_AFFIXES = [
    re.compile("^(?:[وف]?(?:[بك]?ال|لل)(?=..)|و(?=...))"),
    re.compile("(?<=...)(?:هما|ها|هم|هن|نا|كم|ه)$"),
    re.compile("(?<=..)(?:تان|تين|ات|ان|ون|ين|وا|ية|ة|ي|ت|ا)$"),
]
_ARABIC_VOWELS = re.compile("[اويةء]")

_RAREST = 1e-7
_HALF_WEIGHT = 5e-4


class Links(NamedTuple):
    left: Array  # places among the tokens: in a first sentence, and in its second
    right: Array
    similarity: Array
    via: Array  # an index into _VIAS

    def take(self, chosen: Array) -> Links:
        return Links._make(field[chosen] for field in self)


class Alignment(NamedTuple):
    terms: Terms
    weights: Array  # for each label
    links: Links  # in the order of `left`

    def scores(self) -> Array:
        """From 0 to 1, by the harmonic mean of the shares of the two sentences' weights that are matched."""
        text, matched = self.terms.text, np.zeros(len(self.terms.text.tokens))
        matched[self.links.left] = matched[self.links.right] = self.links.similarity
        size = len(text.lengths)
        owners = np.repeat(np.arange(size), text.lengths)
        # A sentence opens with what is given, and goes on to what is new: 1/2, 5/8, 7/10 and so on towards 1.
        weights = self.weights[text.tokens] * (1 - 1.5 / (3 + np.arange(len(owners)) - text.bounds[owners]))
        shares = ratio(np.bincount(owners, weights * matched, size), np.bincount(owners, weights, size))
        shared = ratio(2 * shares[::2] * shares[1::2], shares[::2] + shares[1::2])
        return shared / (shared + _DIFFERENCE * (1 - shared))

    def matches(self) -> list[tuple[Match, ...]]:
        """For each pair, in the order of its first sentence."""
        (labels, text), (left, right, similarity, via) = self.terms, self.links
        first, second = np.array(labels, object)[text.tokens[np.array([left, right])]].tolist()
        found = list(map(Match, first, second, similarity.tolist(), np.array(_VIAS, object)[via].tolist(), strict=True))
        return [tuple(found[start:stop]) for start, stop in pairwise(np.searchsorted(left, text.bounds[::2]).tolist())]


class Spelling:
    """How alike two words look: the overlap of their stems' bigrams. Words with a digit match only their equals."""

    def __init__(self, words: list[str], lang: str, stemmer: Stemmer | None) -> None:
        words = [_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), word) for word in words]
        self.is_number = np.array([bool(_DIGIT.search(word)) for word in words], bool)
        found = zip(words, stemmer.stem(words) if stemmer else words, self.is_number.tolist(), strict=True)
        stems = [word if is_number else fold(stem) for word, stem, is_number in found]
        self.stems = numbered(stems, {})
        views = [stems, _roots(words)] if lang == "ar" and stemmer else [stems]
        self._views = list(map(_bigrams, views))

    def similarity(self, first: Array, second: Array) -> Array:
        overlap = np.mean([_dice(*view, first, second) for view in self._views], axis=0)
        alike = np.clip((overlap - _CHANCE) / (_SAME - _CHANCE), 0, 1)
        alike[self.is_number[first] | self.is_number[second]] = 0
        return np.where(self.stems[first] == self.stems[second], 1.0, alike)


def align(terms: Terms, spelling: Spelling, weights: Array, meaning: WordSimilarity | None = None) -> Alignment:
    """Two words are as similar as the higher of their spelling and their `meaning` says."""
    text, parts = terms.text, []
    ranks = np.argsort(sorted(range(len(terms.labels)), key=terms.labels.__getitem__))
    has_meaning = ~spelling.is_number & (weights >= _LEAST_MEANING)
    for block in blocks(text.lengths.reshape(-1, 2).prod(axis=1), _BLOCK_CELLS):
        left, right = _cells(text.bounds[2 * block.start : 2 * block.stop + 1])
        first, second = text.tokens[left], text.tokens[right]
        alike = spelling.similarity(first, second)
        via = (first != second).astype(np.int8) + (spelling.stems[first] != spelling.stems[second])
        if meaning:
            asked = np.flatnonzero((alike < _MOST_CREDIT) & has_meaning[first] & has_meaning[second])
            related = np.interp(meaning(first[asked], second[asked]), _RELATED, (0, _MOST_CREDIT))
            via[asked[related > alike[asked]]] = _VIAS.index("corpus")
            alike[asked] = np.maximum(alike[asked], related)
        links = Links(left, right, alike, via).take(np.flatnonzero(alike > 0))
        parts.append(_one_to_one(links, text.tokens, weights, ranks))
    return Alignment(terms, weights, Links._make(map(np.concatenate, zip(*parts, strict=True))))


def _one_to_one(links: Links, tokens: Array, weights: Array, ranks: Array) -> Links:
    """Ties go by kind, weight and alphabet, so that a score is the same whichever sentence comes first."""
    first, second = tokens[links.left], tokens[links.right]
    a, b = ranks[first], ranks[second]
    alphabetical = np.minimum(a, b) * len(ranks) + np.maximum(a, b)
    order = np.lexsort((alphabetical, -weights[first] - weights[second], links.via, -links.similarity))
    return links.take(np.flatnonzero(_free(order, links.left, links.right, len(tokens))))


# Each choice depends on those before it. scipy's assignment solves another problem: the best sum.
@kernel
def _free(order: Array, left: Array, right: Array, places: int) -> Array:
    """Marks each link whose two words no earlier link has taken."""
    taken, kept = np.zeros(places, np.bool_), np.zeros(len(order), np.bool_)
    for link in order:
        if not taken[left[link]] and not taken[right[link]]:
            taken[left[link]] = taken[right[link]] = kept[link] = True
    return kept


def _cells(bounds: Array) -> tuple[Array, Array]:
    """Each place in a first sentence, with each place in its second."""
    heights, widths = np.diff(bounds).reshape(-1, 2).T
    sizes = heights * widths
    pairs = np.repeat(np.arange(len(sizes)), sizes)
    rows, columns = np.divmod(np.arange(len(pairs)) - bounds_of(sizes)[pairs], widths[pairs])
    return bounds[2 * pairs] + rows, bounds[2 * pairs + 1] + columns


def _without_affixes(word: str) -> str:
    """A folded Arabic word without its article, pronoun and ending."""
    for affix in _ARABIC_AFFIXES:
        word = affix.sub("", word)
    return word


def _roots(words: list[str]) -> list[str]:
    """By way of the lemma, which brings an irregular plural or verb form to its base."""
    lemmatize = require("simplemma", "sts").lemmatize
    return [_consonants(_without_affixes(fold(normalise(lemmatize(word, "ar"), "ar")))) for word in words]


def _consonants(word: str) -> str:
    """Close to an Arabic word's root, which a broken plural or a participle shares where its stem differs."""
    bare = _ARABIC_VOWELS.sub("", word)
    if len(bare) > 3 and bare[0] in "متن":
        return bare[1:]
    return bare if len(bare) > 1 else word


def _bigrams(words: list[str]) -> Sentences:
    """Each word's sorted set. A single letter is its own bigram."""
    sets = [sorted({ord(a) << 21 | ord(b) for a, b in pairwise(word.ljust(2))}) for word in words]
    return Sentences(np.array([key for keys in sets for key in keys], np.int64), bounds_of(list(map(len, sets))))


# With scipy's product of chosen rows, `sts score --pairs` takes a third longer.
@kernel
def _dice(keys: Array, bounds: Array, first: Array, second: Array) -> Array:
    overlaps = np.empty(len(first))
    for pair in range(len(first)):
        a, a_stop = bounds[first[pair]], bounds[first[pair] + 1]
        b, b_stop = bounds[second[pair]], bounds[second[pair] + 1]
        shared, size = 0, a_stop - a + b_stop - b
        while a < a_stop and b < b_stop:
            x, y = keys[a], keys[b]
            shared, a, b = shared + (x == y), a + (x <= y), b + (y <= x)
        overlaps[pair] = 2 * shared / size
    return overlaps


def weights_of(shares: Array, is_number: Array) -> Array:
    """Self-information, damped for common words by the factor a / (a + p) of smooth inverse frequency.

    `shares` has two rows: each word's share of running text, and its stem's. p is their geometric mean.
    The rarest word weighs 1, and so does a number.
    """
    shares = np.sqrt(np.clip(np.where(is_number, 0, shares), _RAREST, 0.5).prod(axis=0))
    return np.log(shares) / np.log(_RAREST) * (_HALF_WEIGHT + _RAREST) / (_HALF_WEIGHT + shares)


def listed_shares(words: list[str], lang: str) -> Array | None:
    """From wordfreq, if it has a list for the language."""
    by_word, by_stem = _listed(lang)
    own = [by_word.get(fold(word), 0.0) for word in words]
    return np.array([own, [by_stem.get(stem, 0.0) for stem in _stems(words, lang)]]) if by_word else None


def shares_by_length(words: list[str]) -> Array:
    """Zipf's law of abbreviation: a short word is likely to be common."""
    return 0.2 * 0.25 ** np.array([list(map(len, words))] * 2, float)


@lru_cache(maxsize=4)
def _listed(lang: str) -> tuple[dict[str, float], dict[str, float]]:
    wordfreq = require("wordfreq", "sts")
    if not (code := library_code(lang, wordfreq.available_languages("small").get)):
        return {}, {}
    listed = wordfreq.get_frequency_dict(code, "small")
    entries = zip(words_of(list(listed), lang), listed.values(), strict=True)
    words, shares = zip(*((word, share) for words, share in entries for word in words), strict=True)
    return _summed(map(fold, words), shares), _summed(_stems(list(words), lang), shares)


def _summed(keys: Iterable[str], shares: Iterable[float]) -> dict[str, float]:
    sums: defaultdict[str, float] = defaultdict(float)
    for key, share in zip(keys, shares, strict=True):
        sums[key] += share
    return sums


def _stems(words: list[str], lang: str) -> list[str]:
    if lang == "ar":  # Snowball would give many a noun the frequency of a particle
        return [_without_affixes(fold(word)) for word in words]
    stemmer = language_stemmer(lang)
    return list(map(fold, stemmer.stem(words) if stemmer else words))
