"""What sentence similarity takes from an index."""

from collections.abc import Iterable

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.embeddings import WordVectors
from morphindex.files.writing import Destination
from morphindex.morphology.stemming import open_corpus
from morphindex.runtime.arrays import Array
from morphindex.settings import FilePath, Settings, StemmerChoice
from morphindex.similarity.scoring import Scorer
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import find_stemmer, needs_corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.sources import guarded_destination


class IndexedWords:
    def __init__(self, file: IndexFile) -> None:
        self._file = file

    def language(self, lang: str | None) -> str:
        with self._file.read() as store:
            if not store.header.next_word:
                raise OptionError(f"{self._file.path} is empty. Ingest some text, or leave out --db.")
        return self._file.language(lang)

    def destination(self, out: FilePath, inputs: Iterable[FilePath | None]) -> Destination:
        return guarded_destination(self._file, out, inputs)

    def stemmer(self, choice: StemmerChoice, notes: list[str]) -> Stemmer:
        """Any stemmer, the learned and the repaired ones included."""
        if not needs_corpus(choice):
            return find_stemmer(choice, self._file.language(None))
        settings = Settings(stemmer=choice)

        def stem(words: list[str]) -> list[str]:
            with open_corpus(self._file, settings) as corpus:
                assert corpus.stemmer
                return corpus.stemmer.stem(words)

        with open_corpus(self._file, settings) as corpus:
            assert corpus.stemmer
            notes += [note for note in corpus.notes if note not in notes]
            return Stemmer(corpus.stemmer.name, corpus.stemmer.version, stem)

    def shares(self, words: list[str]) -> Array:
        """Two rows: each word's share of the tokens, and its stem's. What the corpus lacks counts as half a token."""
        with open_corpus(self._file, Settings()) as corpus:
            exact, classes, frequency = corpus.lexicon.find(words), corpus.classes[0], corpus.forms.frequency
            mates = corpus.find_forms(words).ids
        totals = np.bincount(classes, frequency[: len(classes)])
        counts = [frequency[exact.ids] * (exact.ids >= 0), totals[classes[mates]] * (mates >= 0)]
        return np.maximum(counts, 0.5) / max(totals.sum(), 1)

    def similarity(self, words: list[str], first: Array, second: Array) -> Array:
        """That of `words[first[k]]` and `words[second[k]]`, or 0 where it is unknown."""
        with open_corpus(self._file, Settings()) as corpus:
            scorer, values = Scorer(corpus), np.zeros(len(first))
            ids = corpus.find_forms(words).ids.astype(np.int64)
            a, b = np.sort([ids[first], ids[second]], axis=0)
            keys, places = np.unique((a << 32 | b)[a >= 0], return_inverse=True)
            if len(keys):
                values[a >= 0] = np.nan_to_num(scorer.similarity.scores(keys >> 32, keys & 0xFFFFFFFF))[places]
        return values

    def vectors(self, words: list[str], notes: list[str]) -> WordVectors:
        with open_corpus(self._file, Settings()) as corpus:
            scorer = Scorer(corpus)
            if not scorer.vectors:
                raise OptionError("The index has no vectors. Run `morphindex materialize vectors`, or give --vectors.")
            found, vectors = scorer.find_vectors(words)
        if not len(vectors):
            raise OptionError("The index has a vector for none of these words. Check --db and the sentences.")
        notes += scorer.stale_vectors
        rows = np.where(found.ids[:, None] >= 0, vectors[found.ids], 0).astype(np.float32)
        return WordVectors(rows, f"materialised in {rows.shape[1]} dimensions")
