"""Pairs of words as people type them in, scores out."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.lists import checked_words
from morphindex.results import Score, Table
from morphindex.runtime.arrays import Array, numbered
from morphindex.runtime.fingerprints import Inputs
from morphindex.settings import MEASURES, PAPER_MEASURES, Names, one_of
from morphindex.similarity.blend import Similarity
from morphindex.similarity.network import NetworkMeasures
from morphindex.similarity.profiles import Profiles
from morphindex.store.corpus import Corpus
from morphindex.store.lexicon import Found
from morphindex.store.runs import stored_vectors
from morphindex.store.staleness import Run, vectors_print
from morphindex.text.normalisation import closest_spelling


class Scores(NamedTuple):
    values: Array  # NaN where undefined or unknown
    known: Array  # for each pair, whether each of its words is known
    via: list[str | None]


class Scorer:
    """Every measure on one corpus. Each is set up on first use."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def network(self) -> NetworkMeasures:
        return NetworkMeasures(self._corpus.counts, self._corpus.candidates(stemmed=True), self._corpus.settings)

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(Profiles(self._corpus.form_counts, *self._corpus.classes))

    @cached_property
    def vectors(self) -> Run | None:
        """The stored vectors, unless they were made with another stemmer than the one asked for."""
        corpus = self._corpus
        run = next(iter(corpus.store.staleness.runs("vectors")), None)
        if run and corpus.settings.stemmer:
            alike = all(run.settings[key] == corpus.recorded[key] for key in ("rules", "apply_to"))
            return run if alike and run.stemmer == corpus.stemmer_name else None
        return run

    def measures(self, asked: Names | None, also: Sequence[str] = ()) -> list[str]:
        """The measures asked for, or all that there are. Refuses the options that none of them, nor `also`, uses."""
        names = checked_words([asked] if isinstance(asked, str) else asked or ())
        chosen = list(dict.fromkeys(part.strip().lower() for name in names for part in name.split(",")))
        for name in chosen:
            one_of("--measure", name, MEASURES)
        if "vector" in chosen and not self.vectors:
            raise OptionError("There are no vectors for these settings. Run `morphindex materialize vectors` first.")
        chosen = chosen or list(MEASURES if self.vectors else MEASURES[:-1])
        used = self._corpus.settings.used_by(chosen).union(also)
        self._corpus.refuse_idle(f"on {' or '.join(chosen)}", used, False if chosen == ["vector"] else None)
        return chosen

    def made_from(self, measure: str) -> Inputs:
        """The inputs of this measure's scores."""
        if measure == "vector" and self.vectors:
            # The corpus's own stemmer finds stand-ins for the words that have no vector.
            return self._corpus.made_from("paper", self.stemmer_of("similarity")) | {
                "vectors": vectors_print(self.vectors)
            }
        return self._corpus.made_from("similarity" if measure == "similarity" else "paper", self.stemmer_of(measure))

    @property
    def stale_vectors(self) -> list[str]:
        """A note, if they are."""
        cause = self.vectors and self.vectors.cause
        return [f"The vectors are stale: {cause}. `morphindex materialize vectors` renews them."] if cause else []

    def stemmer_of(self, measure: str) -> str | None:
        if measure == "vector" and self.vectors:
            return self.vectors.stemmer
        stemmer = self._corpus.stemmer
        return stemmer.name if stemmer and measure == "similarity" else self._corpus.stemmer_name

    def score(self, measures: Sequence[str], pairs: Sequence[tuple[str, str]]) -> dict[str, Scores]:
        numbers: dict[str, int] = {}
        places = numbered(checked_words(word for pair in pairs for word in pair), numbers).reshape(-1, 2)
        words = list(numbers)
        scores = {}
        for measure in measures:
            if measure == "vector":
                found, vectors = self.find_vectors(words)
            else:
                found = self.find(measure, words)
            ids = found.ids[places]
            known, values = ids >= 0, np.full(len(pairs), np.nan)
            both = known.all(axis=1)
            a, b = ids[both].T
            if not both.any():
                pass
            elif measure == "vector":
                values[both] = np.clip([vectors[x] @ vectors[y] for x, y in zip(a, b, strict=True)], -1, 1)
            elif measure == "similarity":
                values[both] = self.similarity.scores(a, b)
            else:
                values[both] = getattr(self.network, measure.replace("-", "_"))(a, b)
            via: list[str | None] = [None] * len(pairs)
            each = found.via
            for at in np.flatnonzero(np.array(list(map(bool, each)), bool)[places].any(axis=1) & both).tolist():
                via[at] = ", ".join(dict.fromkeys(filter(None, (each[place] for place in places[at]))))
            scores[measure] = Scores(values, known, via)
        return scores

    def find(self, measure: str, typed: Sequence[str]) -> Found:
        """The ids that a measure works on: of classes under a stemmer for the paper's, else of words."""
        return self._corpus.find_targets(typed) if measure in PAPER_MEASURES else self._corpus.find_forms(typed)

    def find_vectors(self, typed: Sequence[str]) -> tuple[Found, Array]:
        """Rows of the array returned. A word without a vector takes that of its closest classmate."""
        assert self.vectors
        store, found = self._corpus.store, self._corpus.lexicon.find(typed)
        words = found.spellings
        stored, vectors = stored_vectors(store, self.vectors.id, words)
        lacking = [word for word in set(words) if word not in stored]
        mates = dict(zip(lacking, self._corpus.classmates(lacking), strict=True))
        if any(mates.values()):
            stored, vectors = stored_vectors(
                store, self.vectors.id, [*stored, *(m for ms in mates.values() for m in ms)]
            )
        found.ids[:] = [stored.get(word, -1) for word in words]
        for at, word in enumerate(words):
            if usable := [mate for mate in mates.get(word, ()) if mate in stored]:
                mate = usable[closest_spelling(word, usable)]
                found.ids[at], found.words[at], found.stand_ins[at] = stored[mate], word, mate
        return found, vectors.astype(np.float64)


def similar(corpus: Corpus, pair: tuple[str, str], measure: Names | None, scorer: Scorer | None = None) -> Table[Score]:
    scorer = scorer or Scorer(corpus)
    scores, ids = scorer.score(scorer.measures(measure), [pair]), corpus.lexicon.find(pair).ids
    notes = corpus.lexicon.rarity_notes(pair) + corpus.spelling_notes(pair)
    for at, word in enumerate(pair):
        blind = [name for name, scored in scores.items() if not scored.known[0, at]]
        if blind and ids[at] < 0:
            if len(blind) == len(scores):
                raise corpus.lexicon.unknown(word)
            notes.append(f"'{word}' is not in the corpus, so it is scored through its stem, where a measure uses one.")
    return _table(scorer, [pair], scores, [*corpus.notes, *notes])


def similar_pairs(
    corpus: Corpus, pairs: list[tuple[str, str]], measure: Names | None, notes: list[str]
) -> Table[Score]:
    """`notes` tell how the pairs were read."""
    scorer = Scorer(corpus)
    scores = scorer.score(scorer.measures(measure), pairs)
    known = np.any([scored.known for scored in scores.values()], axis=0).all(axis=1)
    lacking = [] if known.all() else [f"{(~known).sum():,} of {len(known):,} pairs have a word the corpus lacks."]
    spelled = corpus.spelling_notes(list({word: None for pair in pairs for word in pair}))
    return _table(scorer, pairs, scores, [*corpus.notes, *notes, *lacking, *spelled])


def _table(scorer: Scorer, pairs: list[tuple[str, str]], scores: dict[str, Scores], notes: list[str]) -> Table[Score]:
    stale = scorer.stale_vectors if "vector" in scores else []
    columns = [(name, scored.values.tolist(), scored.via) for name, scored in scores.items()]
    rows = (
        Score(a, b, name, None if math.isnan(values[at]) else values[at], via[at], bool(stale) and name == "vector")
        for at, (a, b) in enumerate(pairs)
        for name, values, via in columns
    )
    return Table.of(Score, rows, [*notes, *stale])
