"""The language, stemmer and word vectors that one call works with."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from morphindex.errors import OptionError
from morphindex.options import refuse_idle
from morphindex.readers.files import FilePath, name_of
from morphindex.readers.vectors import WordVectors, read_vectors
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import StemmerChoice, find_stemmer
from morphindex.stemmers.snowball import language_stemmer
from morphindex.sts.corpus import Corpus
from morphindex.sts.names import ORIGINAL
from morphindex.sts.terms import Terms
from morphindex.text.languages import language_code, scripts
from morphindex.writing import Destination

_ASSUMED = "en"


class Resources:
    def __init__(self, lang: str | None, corpus: Corpus | None, vectors: FilePath | None) -> None:
        self.corpus, self.vectors_file = corpus, vectors
        self.given_lang = corpus.language(lang) if corpus else lang and language_code(lang)
        self.lang = self.given_lang or _ASSUMED
        self.notes: list[str] = []

    def terms(self, texts: list[str], cleaning: str = "standard") -> Terms:
        """The texts' words, which should be in the language's script."""
        if cleaning == "paper" and self.lang != "ar":
            raise OptionError("--cleaning paper keeps Arabic letters only. Give --lang ar, or leave it out.")
        terms = Terms.of(texts, self.lang, cleaning)
        tally: Counter[bool] = Counter()
        own = scripts(self.lang)
        for word, count in zip(terms.labels, np.bincount(terms.text.tokens).tolist(), strict=False):
            if word[:1].isalpha():
                tally[unicodedata.name(word[0], "OTHER").split()[0] in own] += count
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
        if isinstance(choice, str) and choice.lower() == ORIGINAL:
            return None
        return self.corpus.stemmer(choice) if self.corpus else find_stemmer(choice, self.lang)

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
        """For a model without vectors, to which an index can give only a repaired stemmer."""
        self.refuse_idle_vectors()
        if not any(stemmer and stemmer.name.startswith("repaired") for stemmer in stemmers):
            refuse_idle("without a vectors- feature or a repaired stemmer", {"db": self.corpus})
