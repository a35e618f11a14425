"""What one call works with: the terms of its sentences, its language, stemmer and word vectors."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.embeddings import WordVectors, read_vectors
from morphindex.files.reading import name_of
from morphindex.files.writing import Destination
from morphindex.runtime.arrays import Array, Sentences, Texts, bounds_of, numbered
from morphindex.settings import NO_STEMMER, Default, FilePath, StemmerChoice, refuse_idle
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import language_stemmer
from morphindex.stemmers.registry import find_stemmer, needs_corpus
from morphindex.text.languages import language_code, script_of, scripts
from morphindex.text.tokeniser import tokenise
lazy from morphindex.sts.indexed import IndexedWords

# Alignment and the rank correlations take time in the square of a pair's length.
MAX_WORDS = 2_000
_NOT_ARABIC = re.compile("[^\u0621-\u064a]+")

_ASSUMED = "en"


class Terms(NamedTuple):
    """Sentence pairs as numbered terms: words, or their stems."""

    labels: list[str]  # the distinct terms
    text: Sentences  # as indexes into `labels`; pair k is sentences 2k and 2k + 1

    @classmethod
    def of(cls, texts: list[str], lang: str, cleaning: str = Default.cleaning) -> Terms:
        """The paper's cleaning makes a space of all but Arabic letters, so it also cuts words at their vowel signs."""
        if cleaning == "paper":
            texts = [_NOT_ARABIC.sub(" ", text) for text in texts]
        found = tokenise(*Texts.of([text.encode(errors="replace") for text in texts]), lang)
        lengths = np.bincount(found.texts, found.sentences.lengths, len(texts)).astype(np.int64)
        return cls(found.words.tolist(), Sentences(found.sentences.tokens, bounds_of(lengths))).limited()

    def limited(self) -> Terms:
        lengths = self.text.lengths
        if lengths.max(initial=0) > MAX_WORDS:
            raise OptionError(
                f"Pair {lengths.argmax() // 2 + 1:,} has a text of {lengths.max():,} words, and the limit is "
                f"{MAX_WORDS:,}. Compare sentences or paragraphs."
            )
        return self

    def stemmed(self, stemmer: Stemmer | None) -> Terms:
        if stemmer is None:
            return self
        numbers: dict[str, int] = {}
        classes = numbered(stemmer.stem(self.labels), numbers)
        return Terms(list(numbers), Sentences(classes[self.text.tokens], self.text.bounds))

    @property
    def pairs(self) -> int:
        return len(self.text.bounds) // 2

    @property
    def worded(self) -> Array:
        """Marks the pairs with a word in both sentences."""
        return self.text.lengths.reshape(-1, 2).min(axis=1) > 0


class Resources:
    def __init__(self, lang: str | None, corpus: IndexedWords | None, vectors: FilePath | None) -> None:
        self.corpus, self.vectors_file = corpus, vectors
        self.given_lang = corpus.language(lang) if corpus else lang and language_code(lang)
        self.lang = self.given_lang or _ASSUMED
        self.notes: list[str] = []

    def terms(self, texts: list[str], cleaning: str = Default.cleaning) -> Terms:
        if cleaning == "paper" and self.lang != "ar":
            raise OptionError("--cleaning paper keeps Arabic letters only. Give --lang ar, or leave it out.")
        return self.checked(Terms.of(texts, self.lang, cleaning))

    def checked(self, terms: Terms) -> Terms:
        """The words should be in the language's script."""
        tally: Counter[bool] = Counter()
        own = scripts(self.lang)
        for word, count in zip(terms.labels, np.bincount(terms.text.tokens).tolist(), strict=False):
            if word[:1].isalpha():
                tally[script_of(word[0]) in own] += count
        if tally[False] > tally[True]:
            if not self.given_lang:
                raise OptionError("The sentences are not in English. Name their language with --lang, such as ar.")
            self.notes.append(f"Most of the words are in another script than '{self.lang}' uses. Check --lang.")
        if not self.given_lang:
            self.notes.append("Took the language to be English. --lang names another.")
        return terms

    def stemmer(self, choice: StemmerChoice | None) -> Stemmer | None:
        """By default the language's Snowball stemmer, if it has one."""
        if choice is None:
            return language_stemmer(self.lang)
        if isinstance(choice, str) and choice.lower() == NO_STEMMER:
            return None
        return self.corpus.stemmer(choice, self.notes) if self.corpus else find_stemmer(choice, self.lang)

    @property
    def has_vectors(self) -> bool:
        return bool(self.vectors_file or self.corpus)

    def vectors(self, words: list[str]) -> WordVectors:
        if self.vectors_file:
            found, name = read_vectors(self.vectors_file, words, self.lang), Path(name_of(self.vectors_file)).name
        elif self.corpus:
            found, name = self.corpus.vectors(words, self.notes), "the index"
        else:
            raise OptionError("The vectors- features need word vectors. Give --vectors FILE, or an index with --db.")
        known = int(found.rows.any(axis=1).sum())
        self.notes.append(f"Word vectors from {name} ({found.source}) cover {known:,} of {len(words):,} terms.")
        return found

    def destination(self, out: FilePath, inputs: Iterable[FilePath | None]) -> Destination:
        inputs = [*inputs, self.vectors_file]
        return self.corpus.destination(out, inputs) if self.corpus else Destination(out, inputs)

    def refuse_idle_vectors(self) -> None:
        refuse_idle("without a vectors- feature", {"vectors": self.vectors_file})

    def refuse_idle_sources(self, *stemmers: Stemmer | None) -> None:
        """For a model without vectors, to which an index can give only a learned or repaired stemmer."""
        self.refuse_idle_vectors()
        if not any(stemmer and needs_corpus(stemmer.name) for stemmer in stemmers):
            refuse_idle("without a vectors- feature, or a learned or repaired stemmer", {"db": self.corpus})
