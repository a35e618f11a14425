"""Stored results. Each records what it was made from."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from morphindex.runtime.arrays import Array, Rows, bounds_of, gathered
from morphindex.runtime.fingerprints import Inputs
from morphindex.store.connection import Store
from morphindex.store.database import Lists, lists_from
from morphindex.store.staleness import Run

# Enough for an append to be worth its overhead.
_APPEND_ENTRIES = 1_500_000


def start_run(
    store: Store,
    kind: str,
    name: str,
    stemmer: str | None,
    settings: Mapping[str, Any],
    made_from: Inputs,
    replaces: Callable[[Run], bool] | None = None,
) -> int:
    """Begin a result, within a transaction. By default it replaces the one of this kind, name and stemmer."""
    for run in store.staleness.runs(kind, name):
        if replaces(run) if replaces else run.stemmer == stemmer:
            store.run("runs.forget", id=run.id)
    values = {"kind": kind, "name": name, "stemmer": stemmer, "settings": json.dumps(settings, ensure_ascii=False)}
    ((run_id,),) = store.rows("runs.start", corpus_version=made_from["corpus"], **values)
    store.staleness.note_run(run_id, made_from)
    return run_id


def stage_neighbourhoods(store: Store, ids: Array, labels: list[str], found: Iterable[Rows]) -> int:
    """Keep blocks of ranked rows over the sorted `ids` in temporary tables. Returns the number of neighbours."""
    store.run("runs.stage", labels={"id": ids, "word": labels})
    total = 0
    for held in gathered(found, lambda rows: len(rows.ids), _APPEND_ENTRIES):
        words, neighbours, scores = (np.concatenate([rows[field] for rows in held]) for field in (0, 2, 3))
        bounds = bounds_of(np.concatenate([np.diff(rows.bounds) for rows in held]))
        named = [labels[at] for at in np.searchsorted(ids, words).tolist()]
        store.append(
            "staged", {"word": named, "neighbours": Lists(neighbours, bounds), "scores": Lists(scores, bounds)}
        )
        total += len(neighbours)
    return total


def save_distortion(store: Store, run: int, ranking: Sequence[tuple[Any, ...]]) -> None:
    """Store rows of rank, rule, distortion, words, frequency, examples and changed words."""
    if ranking:
        rank, rule, distortion, words, frequency, examples, changed = map(list, zip(*ranking, strict=True))
        batch = {
            "rank": np.array(rank),
            "rule": rule,
            "distortion": np.array(distortion, np.float64),
            "words": np.array(words),
            "frequency": np.array(frequency),
            "examples": examples,
            "changed": np.array(changed),
        }
        store.run("runs.add_distortion", id=run, batch=batch)


def save_vectors(store: Store, run: int, words: list[str], vectors: Array) -> None:
    rows = Lists(vectors.ravel(), np.arange(len(words) + 1) * vectors.shape[1])
    store.append("_vectors", {"run_id": np.full(len(words), run), "word": words, "vector": rows})


def stored_vectors(store: Store, run: int, words: list[str] | None = None) -> tuple[dict[str, int], Array]:
    """The vectors of those words that have one, or of all, and each word's row."""
    if words is None:
        stored = store.arrow("runs.all_vectors", id=run)
    else:
        stored = store.arrow("runs.vectors", id=run, wanted={"word": words})
    values, bounds = lists_from(stored["vector"])
    rows = {word: at for at, word in enumerate(stored["word"].to_pylist())}
    return rows, values.reshape(len(rows), int(bounds[-1]) // (len(rows) or 1))
