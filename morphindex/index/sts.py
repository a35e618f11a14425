"""Sentence similarity that draws on an index."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from morphindex.arrays import Array
from morphindex.errors import OptionError
from morphindex.index.base import IndexBase
from morphindex.index.scorer import Scorer
from morphindex.index.session import SessionVerbs
from morphindex.index.settings import Settings
from morphindex.readers.files import FilePath
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import StemmerChoice, find_stemmer, repaired_base
from morphindex.writing import Destination

if TYPE_CHECKING:
    from morphindex.readers.vectors import WordVectors
    from morphindex.sts.api import Sts


class SentenceVerbs(IndexBase):
    @property
    def sts(self) -> "Sts":
        """The verbs of sentence similarity, with this corpus's weights, similarity and vectors."""
        from morphindex.sts.api import Sts

        return Sts(self._lang, corpus=IndexCorpus(self.path, wait=self._wait))


class IndexCorpus(SessionVerbs):
    """The `Corpus` of morphindex.sts."""

    def language(self, lang: str | None) -> str:
        with self._read() as store:
            if not store.header.next_word:
                raise OptionError(f"{self.path} is empty. Ingest some text, or leave out --db.")
        return self._language(lang)

    def destination(self, out: FilePath, inputs: Iterable[FilePath | None]) -> Destination:
        return self._destination(out, inputs)

    def stemmer(self, choice: StemmerChoice) -> Stemmer:
        if not repaired_base(choice):
            return find_stemmer(choice, self._language(None))
        settings = Settings(stemmer=choice)

        def stem(words: list[str]) -> list[str]:
            with self._session(settings) as session:
                assert session.stemmer
                return session.stemmer.stem(words)

        with self._session(settings) as session:
            assert session.stemmer
            return Stemmer(session.stemmer.name, session.stemmer.version, stem)

    def shares(self, words: list[str]) -> Array:
        """What the corpus lacks counts as half a token."""
        with self._session(Settings()) as session:
            scorer = Scorer(session)
            exact, classes, frequency = scorer.exact(words), scorer.classes[0], session.forms.frequency
            mates = scorer.find("similarity", words, exact).ids
        totals = np.bincount(classes, frequency[: len(classes)])
        counts = [frequency[exact.ids] * (exact.ids >= 0), totals[classes[mates]] * (mates >= 0)]
        return np.maximum(counts, 0.5) / max(totals.sum(), 1)

    def similarity(self, words: list[str], first: Array, second: Array) -> Array:
        with self._session(Settings()) as session:
            scorer, values = Scorer(session), np.zeros(len(first))
            ids = scorer.find("similarity", words).ids.astype(np.int64)
            a, b = np.sort([ids[first], ids[second]], axis=0)
            keys, places = np.unique((a << 32 | b)[a >= 0], return_inverse=True)
            if len(keys):
                values[a >= 0] = np.nan_to_num(scorer.similarity.scores(keys >> 32, keys & 0xFFFFFFFF))[places]
        return values

    def vectors(self, words: list[str], notes: list[str]) -> "WordVectors":
        from morphindex.readers.vectors import WordVectors

        with self._session(Settings()) as session:
            scorer = Scorer(session)
            if not scorer.vectors:
                raise OptionError("The index has no vectors. Run `morphindex materialize vectors`, or give --vectors.")
            found, vectors = scorer.find_vectors(words, scorer.exact(words))
        if not len(vectors):
            raise OptionError("The index has a vector for none of these words. Check --db and the sentences.")
        notes += scorer.stale_vectors
        rows = np.where(found.ids[:, None] >= 0, vectors[found.ids], 0).astype(np.float32)
        return WordVectors(rows, f"materialised in {rows.shape[1]} dimensions")
