"""The words most like a word: found for one, or stored for all."""

import time
from collections.abc import Iterable
from itertools import zip_longest

import numpy as np

from morphindex.errors import OptionError, first_few
from morphindex.results import Neighbour, Neighbourhoods, NeighbourPair, Table
from morphindex.runtime.arrays import Array, Row, Rows
from morphindex.settings import NEIGHBOUR_MEASURES, NETWORK, PAPER_MEASURES, Default, one_of, refuse_idle
from morphindex.similarity.network import NetworkMeasures, ranked
from morphindex.similarity.scoring import Scorer
from morphindex.similarity.short_list import nearest
from morphindex.store.corpus import Corpus
from morphindex.store.runs import stage_neighbourhoods, start_run, stored_vectors
lazy from morphindex.similarity import bulk

# They take 12 bytes each in the index.
MAX_NEIGHBOURS = 500_000_000


def neighbours(corpus: Corpus, word: str, measure: str, hide_inflections: bool | None) -> Table[Neighbour]:
    """Unless `hide_inflections` says otherwise, the paper's measures keep the word's own forms, and no other does."""
    scorer, by_paper = Scorer(corpus, [word]), measure in PAPER_MEASURES
    if measure not in NEIGHBOUR_MEASURES:
        raise OptionError(f"--measure is '{measure}'. Neighbours go by {', '.join(NEIGHBOUR_MEASURES)}.")
    scorer.measures(measure, NETWORK)
    stemmed = by_paper and corpus.targets is not None
    if not corpus.stemmer or stemmed:
        where = "where stems are compared" if corpus.stemmer else "without a stemmer"
        refuse_idle(where, {"hide_inflections": hide_inflections})
    found = scorer.find(measure, [word])
    if (own := int(found.ids[0])) < 0:
        raise corpus.lexicon.unknown(word)
    hides = not by_paper if hide_inflections is None else hide_inflections
    candidates, classes = corpus.candidates(stemmed), corpus.classes[0]
    kin = np.zeros(len(candidates), bool)
    if own >= len(candidates):
        compared = (corpus.targets if stemmed and corpus.targets else corpus.identity).classes
        candidates[compared[np.isin(classes, classes[scorer.phrases[found.words[0]].words])]] = False
    elif not stemmed:
        kin = classes == classes[own]
    candidates &= ~kin if hides else True
    stale = scorer.stale_vectors if measure == "vector" else []
    if measure == "vector":
        near, via = _by_vector(corpus, scorer, word, candidates)
    else:
        near = (
            _by_paper(corpus, scorer, measure, own, candidates)
            if by_paper
            else _by_similarity(corpus, scorer, own, candidates, kin)
        )
        via = found.via[0]
    frequency = (corpus.counts if stemmed else corpus.forms).frequency[near.ids].tolist()
    entries = zip(corpus.readable(near.ids, stemmed), near.values.tolist(), frequency, strict=True)
    rows = (
        Neighbour(rank, other, score, via, bool(stale), tokens)
        for rank, (other, score, tokens) in enumerate(entries, 1)
    )
    return Table.of(Neighbour, rows, [*corpus.notes, *scorer.notes_on([word]), *stale])


def side_by_side(own: Table[Neighbour], others: Table[Neighbour]) -> Table[NeighbourPair]:
    sides = ([(row.word, row.score, row.frequency) for row in table] for table in (own, others))
    ranks = enumerate(zip_longest(*sides, fillvalue=(None, None, None)), 1)
    shared = list(filter({row.word for row in others}.__contains__, (row.word for row in own)))
    notes = [
        *(f"{name}: {note}" for name, table in (("--where", own), ("--against", others)) for note in table.notes),
        *(f"{table[0].via} stood in." for table in (own, others) if table and table[0].via),
        f"In both lists: {first_few(shared, 20) or 'none'}.",
    ]
    return Table.of(NeighbourPair, (NeighbourPair(rank, *a, *b) for rank, (a, b) in ranks), dict.fromkeys(notes))


def materialize_neighbourhoods(
    corpus: Corpus, measure: str, max_words: int | None, cluster: str | None
) -> Neighbourhoods:
    one_of("--measure", measure, NEIGHBOUR_MEASURES[:3])
    scorer, store, n = Scorer(corpus), corpus.store, corpus.settings.n
    scorer.measures(measure, NETWORK)
    made_from, stemmed = scorer.made_from(measure), measure in PAPER_MEASURES
    counts = corpus.counts if stemmed else corpus.forms
    most = Default.max_words if max_words is None and measure != "dice" else max_words
    floor, notes = corpus.floor_within(counts.frequency, most)
    ids, candidates = np.flatnonzero(counts.frequency >= floor).astype(np.int32), corpus.candidates(stemmed, floor)
    if (size := len(ids) * min(n, int(candidates.sum()))) > MAX_NEIGHBOURS:
        raise OptionError(
            f"That could be {size:,} neighbours of {len(ids):,} words, and the most is {MAX_NEIGHBOURS:,}. "
            "Lower -n or --max-words."
        )
    found: Iterable[Rows] = ()
    if len(ids) and measure == "dice":
        found = bulk.dice_neighbourhoods(corpus.recount() if cluster else counts, ids, candidates, n, cluster)
    elif len(ids) and stemmed:
        found = bulk.context_neighbourhoods(store, counts, ids, candidates, n, cluster)
    elif len(ids):
        found = bulk.similarity_neighbourhoods(scorer.similarity_in_bulk(), ids, candidates, n, cluster)
    total = stage_neighbourhoods(store, ids, counts.labels(ids), found)
    with store.transaction():
        settings = corpus.recorded | {"min_count": floor}
        run = start_run(store, "neighbourhoods", measure, scorer.stemmer_of(measure), settings, made_from)
        store.run("runs.add_staged", id=run)
    return Neighbourhoods(measure, len(ids), total, time.perf_counter() - store.opened, (*corpus.notes, *notes))


def _stored(corpus: Corpus, scorer: Scorer, measure: str, word: int, candidates: Array) -> Row | None:
    """The candidates in a current, stored neighbourhood, if there is one with enough of them."""
    asked, n = corpus.recorded, corpus.settings.n
    conflation = (measure in PAPER_MEASURES and corpus.targets) or corpus.identity
    for run in corpus.runs("neighbourhoods", measure) if word < len(candidates) else ():
        alike = all(
            run.settings[key] == asked[key] for key in ("window", "min_count", "vocabulary", "rules", "apply_to")
        )
        if alike and not run.stale and run.made_from == scorer.made_from(measure) and run.settings["n"] >= n:
            rows = corpus.store.rows("runs.neighbourhood", id=run.id, word=conflation.labels(np.array([word]))[0])
            if rows:
                ids, scores = conflation.numbers([near for near, _ in rows]), np.array([score for _, score in rows])
                if (kept := candidates[ids]).sum() >= min(n, len(rows)):
                    return Row(ids[kept][:n], scores[kept][:n])
    return None


def _by_paper(corpus: Corpus, scorer: Scorer, measure: str, word: int, candidates: Array) -> Row:
    return (
        _stored(corpus, scorer, measure, word, candidates)
        or NetworkMeasures(
            corpus.store, scorer.counts, candidates, corpus.settings._replace(select_by=measure)
        ).neighbourhoods(np.array([word]))[word]
    )


def _by_similarity(corpus: Corpus, scorer: Scorer, word: int, candidates: Array, kin: Array) -> Row:
    """`kin` marks the words with the word's stem. Those that are candidates are scored apart from the rest."""
    others = _stored(corpus, scorer, "similarity", word, candidates) or nearest(
        scorer.similarity, corpus.postings.distinct, word, candidates & ~kin, corpus.settings.n
    )
    forms = np.setdiff1d(np.flatnonzero(candidates & kin), word)
    scores = scorer.similarity.scores(np.full(len(forms), word), forms) if len(forms) else np.empty(0)
    return _best(corpus, Row(np.append(others.ids, forms), np.append(others.values, scores)))


def _by_vector(corpus: Corpus, scorer: Scorer, word: str, candidates: Array) -> tuple[Row, str | None]:
    """With the word that stood in, if any."""
    found, own = scorer.find_vectors([word])
    if found.ids[0] < 0 or not scorer.vectors:
        raise OptionError(f"'{word}' has no vector: it is rare or new. Try --measure similarity.")
    stored, vectors = stored_vectors(corpus.store, scorer.vectors.id)
    ids = corpus.lexicon.find(list(stored)).ids
    scores = np.clip(vectors @ own[found.ids[0]].astype(np.float32), -1, 1).astype(np.float64)
    phrase = scorer.phrases.get(corpus.lexicon.normalised([word])[0])
    kept = (ids >= 0) & candidates[ids] & ~np.isin(ids, phrase.words if phrase else corpus.lexicon.find([word]).ids)
    return _best(corpus, Row(ids[kept], scores[kept])), found.via[0]


def _best(corpus: Corpus, scored: Row) -> Row:
    kept = scored.values > 0
    ((_, row),) = ranked({0: Row(scored.ids[kept], scored.values[kept])}, corpus.forms, corpus.settings.n)
    return row
