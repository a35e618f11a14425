"""The verbs that compute something for the whole vocabulary, and store it."""

import time
from collections.abc import Iterable
from typing import NamedTuple, Unpack

import numpy as np

from morphindex.arrays import Array, Rows
from morphindex.conflation import Conflation
from morphindex.index.scorer import Scorer
from morphindex.index.session import Session, SessionVerbs
from morphindex.index.settings import NETWORK, STEMMING, Options, Settings, at_least, one_of
from morphindex.measures.counts import Recount
from morphindex.measures.profiles import Profiles
from morphindex.measures.similarity import Similarity
from morphindex.store.runs import save_neighbourhoods, save_vectors, start_run

MAX_WORDS = 200_000
_MAX_DIMENSIONS = 1000


class Neighbourhoods(NamedTuple):
    measure: str
    words: int
    neighbours: int
    seconds: float
    notes: tuple[str, ...]


class Vectors(NamedTuple):
    words: int
    dimensions: int
    seconds: float
    notes: tuple[str, ...]


class MaterializeVerbs(SessionVerbs):
    def materialize_neighbourhoods(
        self, measure: str = "dice", *, max_words: int | None = None, **options: Unpack[Options]
    ) -> Neighbourhoods:
        """Store the neighbours of every word that reaches `min_count`.

        By context or similarity the work grows with the square of their number, so `max_words` defaults to 200,000.
        """
        started = time.perf_counter()
        one_of("--measure", measure, ("dice", "context", "similarity"))
        with self._session(Settings.of(options), write=True) as session:
            from morphindex.measures import bulk

            scorer, store = Scorer(session), session.store
            scorer.measures(measure, NETWORK)
            made_from = scorer.made_from(measure)
            similarity = Similarity(_profiles(scorer)) if measure == "similarity" else None
            counts = similarity.profiles.forms if similarity else scorer.counts
            ids = _frequent(
                session, counts.frequency, MAX_WORDS if max_words is None and measure != "dice" else max_words
            )
            candidates, n, *_ = session.network(counts, None if similarity else scorer.conflations[0])
            found: Iterable[Rows]
            if not len(ids):
                found = ()
            elif similarity:
                from morphindex.measures.bulk_similarity import similarity_neighbourhoods

                found = similarity_neighbourhoods(similarity, ids, candidates, n)
            else:
                rank = bulk.dice_neighbourhoods if measure == "dice" else bulk.context_neighbourhoods
                found = rank(counts, ids, candidates, n)
            with store.transaction():
                run = start_run(
                    store, "neighbourhoods", measure, scorer.stemmer_of(measure), session.recorded, made_from
                )
                total = save_neighbourhoods(store, run, ids, counts.labels(ids), found)
        return Neighbourhoods(measure, len(ids), total, time.perf_counter() - started, tuple(session.notes))

    def materialize_vectors(
        self, dimensions: int = 200, *, max_words: int = MAX_WORDS, **options: Unpack[Options]
    ) -> Vectors:
        """Store a dense vector for every word that reaches `min_count`, in place of any earlier vectors."""
        started = time.perf_counter()
        at_least("--dimensions", dimensions, 1, _MAX_DIMENSIONS)
        with self._session(Settings.of(options), write=True) as session:
            from morphindex.measures.vectors import dense_vectors

            scorer, store = Scorer(session), session.store
            session.refuse_idle("on vectors", (*STEMMING, "min_count"))
            stemmer = scorer.stemmer_of("similarity")
            made_from = session.made_from("vectors", stemmer)
            ids = _frequent(session, session.forms.frequency, max_words)
            words, vectors = dense_vectors(_profiles(scorer), ids, dimensions)
            with store.transaction():
                settings = session.recorded | {"dimensions": dimensions}
                run = start_run(store, "vectors", "", stemmer, settings, made_from, lambda _: True)
                save_vectors(store, run, words, vectors)
        return Vectors(len(words), dimensions, time.perf_counter() - started, tuple(session.notes))


def _profiles(scorer: Scorer) -> Profiles:
    """The forms of a stem lie all over the stored counts, so counting the sentences again is quicker."""
    session = scorer.session
    forms = Conflation.identity(session.words)
    return Profiles(Recount(session.text, forms, forms, session.settings.window), *scorer.classes)


def _frequent(session: Session, frequency: Array, max_words: int | None) -> Array:
    """The ids that reach the session's `min_count`, which is raised until they are at most `max_words`."""
    floor = session.settings.min_count
    if max_words is not None:
        at_least("--max-words", max_words, 1)
        if np.count_nonzero(frequency >= floor) > max_words:
            floor = int(np.partition(frequency, -max_words - 1)[-max_words - 1]) + 1
            session.settings = session.settings._replace(min_count=floor)
            session.notes.append(f"Used --min-count {floor}, to stay within --max-words {max_words}.")
    ids = np.flatnonzero(frequency >= floor).astype(np.int32)
    if not len(ids):
        session.notes.append(f"No word occurs {floor} times. Lower --min-count.")
    return ids
