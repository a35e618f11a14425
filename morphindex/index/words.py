"""The verbs that compare words."""

import math
from collections.abc import Iterable, Sequence
from os import PathLike
from typing import NamedTuple, Unpack

import numpy as np

from morphindex.arrays import Row
from morphindex.errors import OptionError
from morphindex.index.scorer import Scorer, Scores
from morphindex.index.session import SessionVerbs
from morphindex.index.settings import NETWORK, PAPER_MEASURES, Options, Settings
from morphindex.measures.paper import PaperMeasures, ranked
from morphindex.options import refuse_idle
from morphindex.readers.files import FilePath
from morphindex.readers.words import read_pairs
from morphindex.results import Table
from morphindex.store.runs import read_vectors

Measures = str | Sequence[str] | None

NEIGHBOUR_MEASURES = ("dice", "context", "similarity", "vector")


class Score(NamedTuple):
    word1: str  # as given
    word2: str
    measure: str
    score: float | None
    via: str | None  # what stood in for a word that the corpus lacks
    stale: bool  # from vectors whose inputs have changed


class Neighbour(NamedTuple):
    rank: int
    word: str
    score: float
    via: str | None
    stale: bool


class WordVerbs(SessionVerbs):
    def similar(self, word1: str, word2: str, measure: Measures = None, **options: Unpack[Options]) -> Table[Score]:
        """Every measure for two words, or those named. A word that none of them knows is an error."""
        with self._session(Settings.of(options)) as session:
            return compare(Scorer(session), word1, word2, measure)

    def similar_pairs(
        self,
        pairs: FilePath | Iterable[tuple[str, str]],
        measure: Measures = None,
        *,
        encoding: str | None = None,
        **options: Unpack[Options],
    ) -> Table[Score]:
        """As `similar`, for each pair of a file or a list, in order. An unknown word scores None."""
        if isinstance(pairs, str | PathLike):
            listed, notes = read_pairs(pairs, encoding)
        else:
            refuse_idle("without a file of pairs", {"encoding": encoding})
            listed, notes = list(map(_pair, pairs)), []
        with self._session(Settings.of(options)) as session:
            scorer = Scorer(session)
            scores = scorer.score(scorer.measures(measure), listed)
            known = np.any([scored.known for scored in scores.values()], axis=0).all(axis=1)
            if not known.all():
                notes.append(f"{(~known).sum():,} of {len(known):,} pairs have a word the corpus lacks.")
            notes += scorer.spelling_notes(list({word: None for pair in listed for word in pair}))
            return _table(scorer, listed, scores, notes)

    def neighbours(
        self, word: str, measure: str = "dice", *, hide_inflections: bool = False, **options: Unpack[Options]
    ) -> Table[Neighbour]:
        """The `n` words most like this one. `hide_inflections` leaves out its other forms."""
        with self._session(Settings.of(options)) as session:
            scorer = Scorer(session)
            if measure not in NEIGHBOUR_MEASURES:
                raise OptionError(f"--measure is '{measure}'. Neighbours go by {', '.join(NEIGHBOUR_MEASURES)}.")
            scorer.measures(measure, NETWORK)
            if not session.stemmer or (measure in PAPER_MEASURES and scorer.conflations[0]):
                where = "where stems are compared" if session.stemmer else "without a stemmer"
                refuse_idle(where, {"hide_inflections": hide_inflections})
            exact = scorer.exact([word])
            found = scorer.find(measure, [word], exact)
            if found.ids[0] < 0:
                raise scorer.unknown(word)
            notes, own = scorer.rarity_notes([word], exact) + scorer.spelling_notes([word]), int(found.ids[0])
            hidden = _inflections(scorer, own) if hide_inflections else []
            via, stale = found.via[0], scorer.stale_vectors if measure == "vector" else []
            if measure == "vector":
                via, near = _by_vector(scorer, word, hidden)
            else:
                near = _stored(scorer, measure, own, hidden) or _live(scorer, measure, own, hidden)
            rows = (Neighbour(rank, *entry, via, bool(stale)) for rank, entry in enumerate(near, 1))
            return Table.of(Neighbour, rows, [*session.notes, *notes, *stale])


def compare(scorer: Scorer, word1: str, word2: str, measure: Measures) -> Table[Score]:
    pair = word1, word2
    scores, exact = scorer.score(scorer.measures(measure), [pair]), scorer.exact(pair)
    notes = scorer.rarity_notes(pair, exact) + scorer.spelling_notes(pair)
    for at, word in enumerate(pair):
        blind = [name for name, scored in scores.items() if not scored.known[0, at]]
        if blind and exact.ids[at] < 0:
            if len(blind) == len(scores):
                raise scorer.unknown(word)
            notes.append(f"'{word}' is not in the corpus, so it is scored through its stem, where a measure uses one.")
    return _table(scorer, [pair], scores, notes)


def _table(scorer: Scorer, pairs: list[tuple[str, str]], scores: dict[str, Scores], notes: list[str]) -> Table[Score]:
    stale = scorer.stale_vectors if "vector" in scores else []
    columns = [(name, scored.values.tolist(), scored.via) for name, scored in scores.items()]
    rows = (
        Score(a, b, name, None if math.isnan(values[at]) else values[at], via[at], bool(stale) and name == "vector")
        for at, (a, b) in enumerate(pairs)
        for name, values, via in columns
    )
    return Table.of(Score, rows, [*scorer.session.notes, *notes, *stale])


def _pair(pair: tuple[str, str]) -> tuple[str, str]:
    words = () if isinstance(pair, str) or not isinstance(pair, Iterable) else tuple(pair)
    if len(words) != 2:
        raise OptionError(f"Expected a pair of words, but found {pair!r:.40}. Give two strings for each pair.")
    return words[0], words[1]


def _inflections(scorer: Scorer, word: int) -> list[int]:
    """The forms that `similarity` pools with a word."""
    return scorer.similarity.profiles_of(np.array([word]))[0].pool.members.tolist()


def _stored(scorer: Scorer, measure: str, word: int, hidden: list[int]) -> list[tuple[str, float]]:
    """A current, stored neighbourhood that answers this query, if there is one."""
    session = scorer.session
    asked, n = session.recorded, session.settings.n
    for run in session.store.staleness.runs("neighbourhoods", measure):
        alike = all(
            run.settings[key] == asked[key] for key in ("window", "min_count", "vocabulary", "rules", "apply_to")
        )
        if alike and not run.stale and run.made_from == scorer.made_from(measure) and run.settings["n"] >= n:
            targets = scorer.conflations[0] if measure in PAPER_MEASURES else None
            label, *skipped = [targets.labels[word]] if targets else session.forms.labels(np.array([word, *hidden]))
            rows = session.store.rows("runs.neighbourhood", id=run.id, word=label)
            shown = [(near, score) for near, score in rows if near not in skipped]
            # Dice and context can fill the places of hidden words exactly; a short list could not.
            if len(shown) >= min(n, len(rows)) or measure == "similarity":
                return shown[:n]
    return []


def _live(scorer: Scorer, measure: str, word: int, hidden: list[int]) -> list[tuple[str, float]]:
    session = scorer.session
    if measure == "similarity":
        counts = scorer.similarity.profiles.forms
        network = session.network(counts)
        network.candidates[hidden] = False
        ((_, row),) = ranked(
            {word: scorer.similarity.neighbours(word, network.candidates, network.n)}, counts, network.n
        )
    else:
        counts, network = scorer.counts, scorer.paper.network._replace(select_by=measure)
        network.candidates[hidden] = False
        row = PaperMeasures(counts, network).neighbourhoods(np.array([word]))[word]
    return list(zip(counts.labels(row.ids), row.values.tolist(), strict=True))


def _by_vector(scorer: Scorer, word: str, hidden: list[int]) -> tuple[str | None, list[tuple[str, float]]]:
    session, forms = scorer.session, scorer.session.forms
    exact = scorer.exact([word])
    found, own = scorer.find_vectors([word], exact)
    if found.ids[0] < 0 or not scorer.vectors:
        raise OptionError(f"'{word}' has no vector: it is rare or new. Try --measure similarity.")
    stored, vectors = read_vectors(session.store, scorer.vectors.id)
    ids, candidates = scorer.exact(list(stored)).ids, session.network(forms).candidates
    candidates[[*hidden, *exact.ids[exact.ids >= 0]]] = False
    scores = np.clip(vectors @ own[found.ids[0]].astype(np.float32), -1, 1).astype(np.float64)
    kept = (ids >= 0) & candidates[ids] & (scores > 0)
    ((_, row),) = ranked({0: Row(ids[kept], scores[kept])}, forms, session.settings.n)
    return found.via[0], list(zip(forms.labels(row.ids), row.values.tolist(), strict=True))
