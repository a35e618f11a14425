"""How much each word of a sentence counts: the rarer, the more."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from morphindex.errors import require
from morphindex.runtime.arrays import Array
from morphindex.stemmers.packaged import language_stemmer
from morphindex.sts.tuning import Tuning
from morphindex.sts.wording import Wording
from morphindex.text.arabic_words import can_be_definite, without_affixes
from morphindex.text.languages import library_code
from morphindex.text.normalisation import fold_all
from morphindex.text.tokeniser import words_of

_RAREST = 1e-7
# Not 0, for a sentence may have no other word.
_DUMMY = 0.01


def weights_of(wording: Wording, shares: Array, tuning: Tuning) -> Array:
    """For each token: self-information, damped for common words by a / (a + p), as in smooth inverse frequency.

    `shares` has two rows: each label's share of running text, and its stem's. p is their geometric mean.
    """
    shares, half = np.sqrt(np.clip(shares, _RAREST, 0.5).prod(axis=0)), 10**tuning.half_weight
    weights = np.log(shares) / np.log(_RAREST) * half / (half + shares)
    if wording.lang == "ar":  # a verb's uses are spread over more forms than a noun's, so it seems rarer than it is
        listed = frequency_lists("ar")[0]
        weights *= np.where([can_be_definite(word, listed) for word in fold_all(wording.labels)], tuning.noun, 1)
    weights += tuning.number_word * (wording.is_number & wording.is_content)
    weights[wording.has_digit] = tuning.digits
    weights[wording.among(wording.grammar.dummies)] *= _DUMMY
    # A sentence opens with what is given, and goes on to what is new.
    places = np.arange(len(wording.tokens)) - wording.bounds[wording.sentences]
    return weights[wording.tokens] * (1 - tuning.opening * 3 / (3 + places))


def listed_shares(words: list[str], lang: str) -> Array | None:
    """From wordfreq, if it has a list for the language."""
    by_word, by_stem = frequency_lists(lang)
    own = [by_word.get(word, 0.0) for word in fold_all(words)]
    return np.array([own, [by_stem.get(stem, 0.0) for stem in _stems(words, lang)]]) if by_word else None


def shares_by_length(words: list[str]) -> Array:
    """Zipf's law of abbreviation: a short word is likely to be common."""
    return 0.2 * 0.25 ** np.array([list(map(len, words))] * 2, float)


@lru_cache(maxsize=4)
def frequency_lists(lang: str) -> tuple[dict[str, float], dict[str, float]]:
    """The shares of running text, by folded word and by stem."""
    wordfreq = require("wordfreq", "sts")
    if not (code := library_code(lang, wordfreq.available_languages("small").get)):
        return {}, {}
    listed = wordfreq.get_frequency_dict(code, "small")
    entries = zip(words_of(list(listed), lang), listed.values(), strict=True)
    words, shares = zip(*((word, share) for words, share in entries for word in words), strict=True)
    return _summed(fold_all(list(words)), shares), _summed(_stems(list(words), lang), shares)


def _summed(keys: Iterable[str], shares: Iterable[float]) -> dict[str, float]:
    sums: defaultdict[str, float] = defaultdict(float)
    for key, share in zip(keys, shares, strict=True):
        sums[key] += share
    return sums


def _stems(words: list[str], lang: str) -> list[str]:
    if lang == "ar":  # Snowball would give many a noun the frequency of a particle
        return list(map(without_affixes, fold_all(words)))
    stemmer = language_stemmer(lang)
    return fold_all(stemmer.stem(words) if stemmer else words)
