"""How alike two words are without a corpus: by stem, lemma, value or spelling."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
lazy from simplemma import lemmatize

from morphindex.runtime.arrays import Array, Sentences, bounds_of, code_points, distinct, numbered
from morphindex.runtime.kernels import kernel
from morphindex.stemmers.base import Stemmer
from morphindex.sts.tuning import Tuning
from morphindex.sts.weights import frequency_lists
from morphindex.sts.wording import Wording
from morphindex.text.arabic_words import consonants, synonym_set, without_affixes, without_particles
from morphindex.text.grammar import negated_verb, weak_grade, word_list
from morphindex.text.normalisation import fold_all, normalise_all
from morphindex.text.packed import PackedWords

VIAS = ("word", "stem", "number", "negation", "lemma", "synonym", "spelling", "corpus")
WORD, STEM, NUMBER, NEGATION, LEMMA, SYNONYM, SPELLING, CORPUS = range(len(VIAS))
# simplemma takes seconds to load its German and Finnish lists.
_LEMMATISED = frozenset({"ar", "el", "en", "tr"})


class Likeness:
    """Without a stemmer, no lemmas, roots or synonyms are used either."""

    def __init__(self, wording: Wording, stemmer: Stemmer | None) -> None:
        words, lang, has_digit = wording.labels, wording.lang, wording.has_digit
        stems = fold_all(stemmer.stem(words) if stemmer else words)
        self.stems = np.where(has_digit, -1 - np.arange(len(words), dtype=np.int32), numbered(stems, {}) + 1)
        unspelled = has_digit | ~wording.is_content  # a is not like are, nor 120 like 12
        self._spellings, self._roots = _bigrams(stems, unspelled), None
        self.is_opposite, bases = _bases(wording, stemmer, stems)
        self._bases = np.where(self.is_opposite, -1 - bases, 1 + bases)
        verbs = [negated_verb(word, _lemmatiser(lang)) for word in words] if lang == "tr" else [None] * len(words)
        self.has_negative_suffix = np.array(list(map(bool, verbs)), bool)

        # For each label and each way to match, a class. 0 is none.
        self._classes = classes = np.zeros((len(words), SPELLING), np.int32)
        values = {value: at for at, value in enumerate(dict.fromkeys([None, *wording.values]))}
        classes[:, WORD], classes[:, STEM] = 1 + np.arange(len(words)), self.stems
        classes[:, NUMBER], classes[:, NEGATION] = [values[value] for value in wording.values], wording.is_negator
        if not stemmer:
            return
        if lang == "ar":
            words = [without_particles(word, frequency_lists(lang)[0]) for word in words]
        lemmas = _lemmas([verb or word for verb, word in zip(verbs, words, strict=True)], lang)
        if lang == "ar":
            found = zip(fold_all(words), lemmas, strict=True)
            classes[:, SYNONYM] = [synonym_set(word) or synonym_set(lemma) for word, lemma in found]
            lemmas = _once_each(without_affixes, lemmas)
            self._roots = _bigrams(_once_each(consonants, lemmas), unspelled)
        elif lang == "en":
            lemmas = stemmer.stem(lemmas)
        elif lang == "fi":
            lemmas = list(map(weak_grade, words, stemmer.stem(words), strict=True))
        pronouns = wording.entries_in(wording.grammar.pronouns)
        classes[:, LEMMA] = np.where(pronouns, -pronouns, (numbered(lemmas, {}) + 1) * ~has_digit)

    def between(self, first: Array, second: Array, tuning: Tuning) -> tuple[Array, Array]:
        """For two arrays of labels: a similarity from 0 to 1, and an index into VIAS."""
        overlap = _dice(*self._spellings, first, second)
        if self._roots:
            overlap += tuning.root * (_dice(*self._roots, first, second) - overlap)
        alike = np.clip((overlap - tuning.chance) / (1 - tuning.chance), 0, 1)
        return alike, _by_class(self._classes, self._bases, first, second, alike, tuning.synonym)


@kernel
def _by_class(classes: Array, bases: Array, first: Array, second: Array, alike: Array, synonym: float) -> Array:
    """Each pair's first way to match, which also sets its place in `alike`."""
    via = np.full(len(first), SPELLING, np.int8)
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        if bases[a] == -bases[b]:
            alike[pair], via[pair] = 1, NEGATION
        elif classes[a, NUMBER] and classes[b, NUMBER] and classes[a, NUMBER] != classes[b, NUMBER]:
            alike[pair] = 0  # thirteen is not thirty
        else:
            for way in range(SPELLING):
                worth = synonym if way == SYNONYM else 1.0
                if classes[a, way] == classes[b, way] and classes[a, way] and worth >= alike[pair]:
                    alike[pair], via[pair] = worth, way
                    break
    return via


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


def _lemmatiser(lang: str) -> Callable[[str], str]:
    return partial(lemmatize, lang=lang) if lang in _LEMMATISED else str


def _lemmas(words: list[str], lang: str) -> list[str]:
    return fold_all(normalise_all(PackedWords.of(_once_each(_lemmatiser(lang), words)), lang).tolist())


def _once_each(convert: Callable[[str], str], words: list[str]) -> list[str]:
    return list(map(cache(convert), words))


def _bigrams(words: list[str], skipped: Array) -> Sentences:
    """Each word's sorted set. One pairs the first letter with a space, since a word's beginning changes least."""
    letters = code_points(words)
    owners = np.repeat(np.arange(len(words)), letters.lengths)
    before = np.where(np.diff(owners, prepend=-1), ord(" "), np.roll(letters.tokens, 1)).astype(np.int64)
    keys = before << 21 | letters.tokens
    kinds = distinct(keys)
    owners, keys = np.divmod(
        distinct((owners * len(kinds) + np.searchsorted(kinds, keys))[~skipped[owners]]), len(kinds)
    )
    return Sentences(keys.astype(np.int32), bounds_of(np.bincount(owners, minlength=len(words))))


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
        overlaps[pair] = 2 * shared / max(size, 1)
    return overlaps
