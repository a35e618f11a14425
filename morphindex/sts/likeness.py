"""How alike two words are without a corpus: by stem, lemma, value or spelling."""

from itertools import pairwise

import numpy as np

from morphindex.errors import require
from morphindex.runtime.arrays import Array, Sentences, bounds_of, numbered
from morphindex.runtime.kernels import kernel
from morphindex.stemmers.base import Stemmer
from morphindex.sts.tuning import Tuning
from morphindex.sts.weights import frequency_lists
from morphindex.sts.wording import Wording
from morphindex.text.arabic_words import consonants, synonym_set, without_affixes, without_particles
from morphindex.text.grammar import has_negative_suffix, weak_grade, word_list
from morphindex.text.normalisation import fold_all, normalise

VIAS = ("word", "stem", "number", "negation", "lemma", "synonym", "spelling", "corpus")
WORD, STEM, NUMBER, NEGATION, LEMMA, SYNONYM, SPELLING, CORPUS = range(len(VIAS))
# simplemma takes seconds to load its German and Finnish lists.
_LEMMATISED = frozenset({"ar", "el", "en", "tr"})


class Likeness:
    """Without a stemmer, no lemmas or roots are used either."""

    def __init__(self, wording: Wording, stemmer: Stemmer | None) -> None:
        words, lang, rules = wording.labels, wording.lang, wording.grammar
        self._has_digit = wording.has_digit
        stems = fold_all(stemmer.stem(words) if stemmer else words)
        self.stems = numbered(stems, {})
        self.stems[wording.has_digit] = -1 - np.flatnonzero(wording.has_digit)
        self._spellings, self._roots = _bigrams(stems), None

        # For each way to match, a class for each label. 0 is no class.
        values = {value: at for at, value in enumerate(dict.fromkeys([None, *wording.values]))}
        self._classes = {
            NUMBER: np.array([values[value] for value in wording.values], np.int32),
            NEGATION: wording.among(f"{rules.negators} {rules.withouts}"),
        }
        self.is_opposite, self._bases = _bases(wording, stemmer, stems)
        self.has_negative_suffix = np.zeros(len(words), bool)
        bases = [without_particles(word, frequency_lists(lang)[0]) for word in words] if lang == "ar" else words
        lemmas = _lemmas(bases, lang) if lang in _LEMMATISED else words
        if lang == "tr":
            self.has_negative_suffix[:] = list(map(has_negative_suffix, words, lemmas))
        if not stemmer:
            return
        lemmas = fold_all(lemmas)
        if lang == "ar":
            found = zip(fold_all(bases), lemmas, strict=True)
            self._classes[SYNONYM] = np.array([synonym_set(a) or synonym_set(b) for a, b in found], np.int32)
            lemmas = list(map(without_affixes, lemmas))
            self._roots = _bigrams(list(map(consonants, lemmas)))
        elif lang == "en":
            lemmas = stemmer.stem(lemmas)
        elif lang == "fi":
            lemmas = list(map(weak_grade, stemmer.stem(words)))
        self._classes[LEMMA] = (numbered(lemmas, {}) + 1) * ~wording.has_digit
        for at in np.flatnonzero(wording.among(rules.pronouns)).tolist():
            self._classes[LEMMA][at] = -word_list(rules.pronouns, lang).place(words[at])

    def between(self, first: Array, second: Array, tuning: Tuning) -> tuple[Array, Array]:
        """For two arrays of labels: a similarity from 0 to 1, and an index into VIAS."""
        overlap = _dice(*self._spellings, first, second)
        if self._roots:
            overlap += tuning.root * (_dice(*self._roots, first, second) - overlap)
        alike, via = np.clip((overlap - tuning.chance) / (1 - tuning.chance), 0, 1), np.full(len(first), SPELLING, np.int8)
        alike[self._has_digit[first] | self._has_digit[second]] = 0
        for way, classes in sorted(self._classes.items(), reverse=True):
            own, worth = classes[first], tuning.synonym if way == SYNONYM else 1
            found = np.flatnonzero((own == classes[second]) & (own != 0) & (alike <= worth))
            alike[found], via[found] = worth, way
        opposed = (self._bases[first] == self._bases[second]) & (self.is_opposite[first] != self.is_opposite[second])
        for way, same in (STEM, self.stems[first] == self.stems[second]), (NEGATION, opposed), (WORD, first == second):
            alike[same], via[same] = 1, way
        # Thirteen is not thirty, however they are spelled.
        a, b = self._classes[NUMBER][first], self._classes[NUMBER][second]
        alike[(a != b) & (a > 0) & (b > 0)] = 0
        return alike, via


def _bases(wording: Wording, stemmer: Stemmer | None, stems: list[str]) -> tuple[Array, Array]:
    """Marks the words with a negative affix, and numbers the stems that are left without that or its counterpart."""
    rules, stems, is_opposite = wording.grammar, stems.copy(), np.zeros(len(stems), bool)
    for entries in filter(None, (rules.positives, rules.opposites)):
        base_of = word_list(entries, wording.lang).base
        bases = {at: base for at, word in enumerate(wording.labels) if (base := base_of(word))}
        words = list(bases.values())
        for at, stem in zip(bases, fold_all(stemmer.stem(words) if stemmer else words), strict=True):
            stems[at], is_opposite[at] = stem, entries == rules.opposites
    return is_opposite, numbered(stems, {})


def _lemmas(words: list[str], lang: str) -> list[str]:
    lemmatize = require("simplemma", "sts").lemmatize
    return [lemma if (lemma := lemmatize(word, lang)) == word else normalise(lemma, lang) for word in words]


def _bigrams(words: list[str]) -> Sentences:
    """Each word's sorted set. One pairs the first letter with a space, since a word's beginning changes least."""
    sets = [sorted({ord(a) << 21 | ord(b) for a, b in pairwise(f" {word:1}")}) for word in words]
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
