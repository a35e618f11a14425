"""Dense vectors: truncated SVDs of the profiles, drawn towards those of each word's neighbours by `similarity`."""

import math
import time
from typing import Any

import numpy as np

from morphindex.results import Vectors
from morphindex.runtime.arrays import Array, Row, bounds_of, marks, ranges, sparse_rows, stacked
from morphindex.settings import MAX_DIMENSIONS, STEMMING, at_least
from morphindex.similarity.blend import Profile
from morphindex.similarity.bulk import nearest_profiles
from morphindex.similarity.pools import Pooling, Usage
from morphindex.similarity.profiles import Profiles, Weights
from morphindex.similarity.svd import reduced, unit_rows
from morphindex.store.corpus import Corpus
from morphindex.store.counts import PLACES
from morphindex.store.runs import save_vectors, start_run

# A profile keeps about this many of its weights at most, which bounds the memory at any size of corpus.
_STRONGEST_TOPICS, _STRONGEST_BESIDE = 2000, 500
_RAREST_CONTEXT = 5
# In an SVD a word counts for its tokens, up to this many, to these powers.
_AMPLE, _TOPIC_POWER, _PLACE_POWER = 3000, 0.5, 0.25
# Each word has this many neighbours among this many of the most frequent.
_NEIGHBOURS, _CANDIDATES = 40, 40_000
# The pull of a neighbour is a power of its rank plus an offset. This share of it remains if it is not mutual.
_RANK_OFFSET, _RANK_POWER, _ONE_SIDED = 3, -1.5, 0.05


def materialize_vectors(corpus: Corpus, dimensions: int, max_words: int) -> Vectors:
    at_least("--dimensions", dimensions, 1, MAX_DIMENSIONS)
    corpus.refuse_idle("on vectors", (*STEMMING, "min_count"))
    store, stemmer = corpus.store, corpus.stemmer.name if corpus.stemmer else None
    made_from = corpus.made_from("vectors", stemmer)
    floor, notes = corpus.floor_within(corpus.forms.frequency, max_words)
    ids = np.flatnonzero(corpus.forms.frequency >= floor).astype(np.int32)
    source = Profiles(corpus.recount_evidence(), *corpus.classes)
    words, vectors = _dense_vectors(source, ids, corpus.forms.frequency, dimensions)
    with store.transaction():
        settings = corpus.recorded | {"min_count": floor, "dimensions": dimensions}
        save_vectors(
            store, start_run(store, "vectors", "", stemmer, settings, made_from, lambda _: True), words, vectors
        )
    return Vectors(len(words), dimensions, time.perf_counter() - store.opened, (*corpus.notes, *notes))


def _dense_vectors(source: Profiles, ids: Array, frequency: Array, dimensions: int) -> tuple[list[str], Array]:
    """Those of the words that have a profile, most frequent first, and a vector of length 1 for each."""
    pooling, wanted = Pooling(source), marks(ids, source.words)
    # In spelling order they meet the same random numbers, whatever the order of ingest.
    profiles = sorted(_trimmed_profiles(source, pooling, wanted), key=lambda own: pooling.words[own.head])
    if not profiles:
        return [], np.empty((0, dimensions), np.float32)
    vectors = _decomposed(source, profiles, min(_RAREST_CONTEXT, source.forms.frequency[ids].min()), dimensions)
    vectors = unit_rows(vectors + _pulls(source, profiles, vectors))
    words = sorted(
        (-frequency[word], pooling.words[word], at)
        for at in np.flatnonzero(vectors.any(axis=1)).tolist()
        for word in profiles[at].usage.members.tolist()
        if wanted[word]
    )
    return [word for _, word, _ in words], vectors[[at for _, _, at in words]]


def _trimmed_profiles(source: Profiles, pooling: Pooling, wanted: Array) -> list[Profile]:
    pools = [
        pool._replace(sentence=_strongest(pool.sentence, _STRONGEST_TOPICS))
        for pool in pooling.pools(source.classes[wanted])
        if wanted[pool.members].any()
    ]
    owners = {word: pool for pool in pools for word in pool.members.tolist()}
    return [
        Profile(owners[members[0]], Usage(members, tokens, *(_strongest(side, _STRONGEST_BESIDE) for side in sides)))
        for members, tokens, *sides in pooling.usages([pool.members.tolist() for pool in pools])
        if wanted[members].any()
    ]


def _strongest(profile: Weights, size: int) -> Weights:
    ids, values, length = profile
    # The margin keeps equal weights together, whatever their order of summation.
    kept = values >= (np.partition(values, -size)[-size] * (1 - 1e-9) if len(values) > size else 0)
    return Weights(ids[kept], values[kept], length)


def _decomposed(source: Profiles, profiles: list[Profile], rarest: int, dimensions: int) -> Array:
    """Half of the dimensions are of the sentence profiles, and half of those on the two sides."""
    usable, topical = source.totals >= rarest, (dimensions + 1) // 2
    pools = {profile.pool.head: profile.pool for profile in profiles}
    seats = {head: at for at, head in enumerate(pools)}
    topics = [([pool.sentence], min(pool.frequency, _AMPLE) ** _TOPIC_POWER) for pool in pools.values()]
    places = [([p.left, p.right], min(p.usage.frequency, _AMPLE) ** _PLACE_POWER) for p in profiles]
    halves = (
        reduced(_matrix(topics, usable), topical)[[seats[profile.pool.head] for profile in profiles]],
        reduced(_matrix(places, usable.repeat(len(PLACES))), dimensions - topical),
    )
    return unit_rows(np.hstack(halves))


def _matrix(rows: list[tuple[list[Weights], float]], usable: Array) -> Any:
    """Each row is some profiles, whose `usable` contexts are scaled to a length."""

    def scaled(profile: Weights, length: float) -> Row:
        weights = profile.values[kept := usable.take(profile.ids)]
        return Row(profile.ids[kept], (weights * (length / math.sqrt(weights.dot(weights) or 1))).astype(np.float32))

    _, bounds, ids, values = stacked(dict(enumerate(scaled(own, length) for each, length in rows for own in each)))
    return sparse_rows(values, ids, bounds[:: len(rows[0][0])], len(usable))


def _pulls(source: Profiles, profiles: list[Profile], vectors: Array) -> Array:
    """The direction of each profile's neighbours. The SVD blurs just the few strong contexts that pick them out."""
    listed = np.argsort([-profile.usage.frequency for profile in profiles], kind="stable")[:_CANDIDATES]
    found = [(np.diff(rows.bounds), rows.ids) for rows in nearest_profiles(source, profiles, listed, _NEIGHBOURS)]
    sizes, near = map(np.concatenate, zip(*found, strict=True))
    pulls = (ranges(np.full(len(sizes), _RANK_OFFSET), sizes) ** _RANK_POWER).astype(np.float32)
    graph = sparse_rows(pulls, near, bounds_of(sizes), len(profiles))
    return unit_rows((graph.multiply(graph.T).sqrt() + graph * np.float32(_ONE_SIDED)) @ vectors)
