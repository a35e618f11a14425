"""How much a word counts in its sentence: the rarer it is, the more."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from morphindex.arrays import Array
from morphindex.extras import require
from morphindex.stemmers.snowball import language_stemmer
from morphindex.sts.spelling import without_affixes
from morphindex.text.languages import library_code
from morphindex.text.normalisation import fold
from morphindex.text.tokeniser import words_of

_RAREST = 1e-7
_HALF_WEIGHT = 5e-4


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
        return [without_affixes(fold(word)) for word in words]
    stemmer = language_stemmer(lang)
    return list(map(fold, stemmer.stem(words) if stemmer else words))
