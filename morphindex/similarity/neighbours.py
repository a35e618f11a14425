"""The words most like a word: found for one, or stored for all."""

import time
from collections.abc import Iterable

import numpy as np

from morphindex.errors import OptionError
from morphindex.results import Neighbour, Neighbourhoods, Table
from morphindex.runtime.arrays import Array, Row, Rows
from morphindex.runtime.fingerprints import Inputs
from morphindex.settings import NEIGHBOUR_MEASURES, NETWORK, PAPER_MEASURES, Default, one_of, refuse_idle
from morphindex.similarity.blend import Similarity
from morphindex.similarity.network import NetworkMeasures, ranked
from morphindex.similarity.profiles import Profiles
from morphindex.similarity.scoring import Scorer
from morphindex.store.corpus import Corpus
from morphindex.store.runs import stage_neighbourhoods, start_run, stored_vectors
from morphindex.store.staleness import Run
lazy from morphindex.similarity import bulk


def neighbours(corpus: Corpus, word: str, measure: str, hide_inflections: bool) -> Table[Neighbour]:
    scorer = Scorer(corpus)
    if measure not in NEIGHBOUR_MEASURES:
        raise OptionError(f"--measure is '{measure}'. Neighbours go by {', '.join(NEIGHBOUR_MEASURES)}.")
    scorer.measures(measure, NETWORK)
    if not corpus.stemmer or (measure in PAPER_MEASURES and corpus.targets):
        where = "where stems are compared" if corpus.stemmer else "without a stemmer"
        refuse_idle(where, {"hide_inflections": hide_inflections})
    found = scorer.find(measure, [word])
    if found.ids[0] < 0:
        raise corpus.lexicon.unknown(word)
    notes, own = corpus.lexicon.rarity_notes([word]) + corpus.spelling_notes([word]), int(found.ids[0])
    hidden = scorer.similarity.profiles_of(found.ids)[0].pool.members.tolist() if hide_inflections else []
    stale = scorer.stale_vectors if measure == "vector" else []
    if measure == "vector":
        found, vectors = scorer.find_vectors([word])
        if found.ids[0] < 0 or not scorer.vectors:
            raise OptionError(f"'{word}' has no vector: it is rare or new. Try --measure similarity.")
        near = _by_vector(corpus, scorer.vectors, vectors[found.ids[0]], [*hidden, *corpus.lexicon.find([word]).ids])
    else:
        near = _stored(corpus, scorer.made_from(measure), measure, own, hidden) or _live(
            corpus, scorer, measure, own, hidden
        )
    rows = (Neighbour(rank, *entry, found.via[0], bool(stale)) for rank, entry in enumerate(near, 1))
    return Table.of(Neighbour, rows, [*corpus.notes, *notes, *stale])


def materialize_neighbourhoods(corpus: Corpus, measure: str, max_words: int | None) -> Neighbourhoods:
    one_of("--measure", measure, NEIGHBOUR_MEASURES[:3])
    scorer, store, n = Scorer(corpus), corpus.store, corpus.settings.n
    scorer.measures(measure, NETWORK)
    made_from, stemmed = scorer.made_from(measure), measure in PAPER_MEASURES
    counts = corpus.counts if stemmed else corpus.recount()
    most = Default.max_words if max_words is None and measure != "dice" else max_words
    floor, notes = corpus.floor_within(counts.frequency, most)
    ids, candidates = np.flatnonzero(counts.frequency >= floor).astype(np.int32), corpus.candidates(stemmed, floor)
    found: Iterable[Rows] = ()
    if len(ids) and stemmed:
        found = (bulk.dice_neighbourhoods if measure == "dice" else bulk.context_neighbourhoods)(
            counts, ids, candidates, n
        )
    elif len(ids):
        found = bulk.similarity_neighbourhoods(Similarity(Profiles(counts, *corpus.classes)), ids, candidates, n)
    total = stage_neighbourhoods(store, ids, counts.labels(ids), found)
    with store.transaction():
        settings = corpus.recorded | {"min_count": floor}
        run = start_run(store, "neighbourhoods", measure, scorer.stemmer_of(measure), settings, made_from)
        store.run("runs.add_staged", id=run)
    return Neighbourhoods(measure, len(ids), total, time.perf_counter() - store.opened, (*corpus.notes, *notes))


def _stored(corpus: Corpus, made_from: Inputs, measure: str, word: int, hidden: list[int]) -> list[tuple[str, float]]:
    """A current, stored neighbourhood that answers this query, if there is one."""
    asked, n = corpus.recorded, corpus.settings.n
    for run in corpus.store.staleness.runs("neighbourhoods", measure):
        alike = all(
            run.settings[key] == asked[key] for key in ("window", "min_count", "vocabulary", "rules", "apply_to")
        )
        if alike and not run.stale and run.made_from == made_from and run.settings["n"] >= n:
            targets = corpus.targets if measure in PAPER_MEASURES else None
            label, *skipped = (
                targets.labels(np.array([word])) if targets else corpus.forms.labels(np.array([word, *hidden]))
            )
            rows = corpus.store.rows("runs.neighbourhood", id=run.id, word=label)
            shown = [(near, score) for near, score in rows if near not in skipped]
            # Dice and context can fill the places of hidden words exactly; a short list could not.
            if len(shown) >= min(n, len(rows)) or measure == "similarity":
                return shown[:n]
    return []


def _live(corpus: Corpus, scorer: Scorer, measure: str, word: int, hidden: list[int]) -> list[tuple[str, float]]:
    candidates = corpus.candidates(stemmed=measure in PAPER_MEASURES)
    candidates[hidden] = False
    if measure == "similarity":
        return _best(corpus, scorer.similarity.neighbours(word, candidates, corpus.settings.n))
    network = NetworkMeasures(corpus.counts, candidates, corpus.settings._replace(select_by=measure))
    row = network.neighbourhoods(np.array([word]))[word]
    return list(zip(corpus.counts.labels(row.ids), row.values.tolist(), strict=True))


def _by_vector(corpus: Corpus, run: Run, own: Array, hidden: list[int]) -> list[tuple[str, float]]:
    stored, vectors = stored_vectors(corpus.store, run.id)
    ids = corpus.lexicon.find(list(stored)).ids
    scores = np.clip(vectors @ own.astype(np.float32), -1, 1).astype(np.float64)
    kept = (ids >= 0) & corpus.candidates()[ids] & ~np.isin(ids, hidden) & (scores > 0)
    return _best(corpus, Row(ids[kept], scores[kept]))


def _best(corpus: Corpus, scored: Row) -> list[tuple[str, float]]:
    ((_, row),) = ranked({0: scored}, corpus.forms, corpus.settings.n)
    return list(zip(corpus.forms.labels(row.ids), row.values.tolist(), strict=True))
