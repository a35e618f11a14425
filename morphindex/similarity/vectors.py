"""Dense vectors, fitted to how `similarity` ranks the most frequent words for each word."""

import time

import numpy as np

from morphindex.results import Vectors
from morphindex.runtime.arrays import Array, Row, gathered, marks
from morphindex.runtime.workers import start_workers
from morphindex.settings import MAX_DIMENSIONS, STEMMING, at_least
from morphindex.similarity.all_pairs import Comparison, Shelved
from morphindex.similarity.embedding import MAX_RANKED, Draws, Series, drawn, fitted
from morphindex.similarity.pools import Pooling, Profile, Usage
from morphindex.similarity.profiles import Profiles, Weights
from morphindex.store.connection import Store
from morphindex.store.corpus import Corpus
from morphindex.store.runs import save_vectors, start_run

# A profile keeps about this many of its weights at most, which bounds the work at any size of corpus.
_STRONGEST = 6000


def materialize_vectors(corpus: Corpus, dimensions: int, max_words: int) -> Vectors:
    at_least("--dimensions", dimensions, 1, MAX_DIMENSIONS)
    corpus.refuse_idle("on vectors", (*STEMMING, "min_count"))
    store, stemmer = corpus.store, corpus.stemmer.name if corpus.stemmer else None
    made_from = corpus.made_from("vectors", stemmer)
    floor, notes = corpus.floor_within(corpus.forms.frequency, max_words)
    ids = np.flatnonzero(corpus.forms.frequency >= floor).astype(np.int32)
    store.hold(len(ids) * (dimensions * 12 + 1000), "Lower --dimensions or --max-words")
    words, vectors = _dense_vectors(corpus, ids, dimensions)
    with store.transaction():
        settings = corpus.recorded | {"min_count": floor, "dimensions": dimensions}
        save_vectors(
            store, start_run(store, "vectors", "", stemmer, settings, made_from, lambda _: True), words, vectors
        )
    return Vectors(len(words), dimensions, time.perf_counter() - store.opened, (*corpus.notes, *notes))


def _dense_vectors(corpus: Corpus, ids: Array, dimensions: int) -> tuple[list[str], Array]:
    """Those of the words that have a profile, most frequent first, and a vector of length 1 for each."""
    source, frequency = Profiles(corpus.recount_evidence(), *corpus.classes), corpus.forms.frequency
    pooling, wanted = Pooling(source, corpus.store.room), marks(ids, source.words)
    if not (profiles := ranked_profiles(corpus.store, source, pooling, wanted)):
        return [], np.empty((0, dimensions), np.float32)
    vectors = fitted(*ranks_of(corpus.store, source, profiles), dimensions)
    words = sorted(
        (-frequency[word], pooling.words[word], at)
        for at in np.flatnonzero(vectors.any(axis=1)).tolist()
        for word in profiles[at].members.tolist()
        if wanted[word]
    )
    return [word for _, word, _ in words], vectors[[at for _, _, at in words]]


def ranked_profiles(store: Store, source: Profiles, pooling: Pooling, wanted: Array) -> list[Shelved]:
    """By frequency and then by spelling, so that they meet the same random numbers, whatever the order of ingest."""
    profiles, shelf = [], store.shelf()
    for pool, (members, tokens, left, right) in pooling.profiles(source.classes[wanted]):
        if wanted[members].any():
            trimmed = pool._replace(sentence=_trimmed(pool.sentence), direct=_strongest(*pool.direct))
            profiles.append(
                Shelved.of(Profile(trimmed, Usage(members, tokens, _trimmed(left), _trimmed(right))), shelf)
            )
    return sorted(profiles, key=lambda own: (-own.frequency, pooling.words[own.members[0]]))


def ranks_of(store: Store, source: Profiles, profiles: list[Shelved]) -> tuple[list[Series], Array]:
    """What vectors are fitted to, and each profile's tokens."""
    frequency, shelf = np.array([profile.frequency for profile in profiles]), store.shelf()

    def draw(rows: slice, evidence: Array) -> Draws:
        np.fill_diagonal(evidence[:, rows.start :], -np.inf)
        return drawn(rows, evidence, frequency)

    with start_workers() as workers:
        found = workers.map(draw, Comparison(source, profiles[:MAX_RANKED], store).evidence(workers, profiles))
        runs = gathered(found, lambda draws: draws.words.nbytes, store.room // 40)
        return [Series.of(run, len(frequency), shelf) for run in runs], frequency


def _trimmed(profile: Weights) -> Weights:
    return Weights(*_strongest(profile.ids, profile.values), profile.length)


def _strongest(ids: Array, values: Array) -> Row:
    values = values.astype(np.float32)  # which also keeps equal weights together, whatever their order of summation
    kept = values >= (np.partition(values, -_STRONGEST)[-_STRONGEST] if len(values) > _STRONGEST else 0)
    return Row(ids[kept], values[kept])
