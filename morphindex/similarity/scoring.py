"""Pairs of words as people type them in, scores out."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import OptionError, first_few
from morphindex.files.lists import checked_words
from morphindex.results import Score, Table
from morphindex.runtime.arrays import Array, numbered
from morphindex.runtime.fingerprints import Inputs
from morphindex.settings import MEASURES, PAPER_MEASURES, RARE, Names, one_of
from morphindex.similarity.blend import Similarity
from morphindex.similarity.network import NetworkMeasures
from morphindex.similarity.profiles import Profiles
from morphindex.store.corpus import Corpus
from morphindex.store.counts import Counts
from morphindex.store.lexicon import Found
from morphindex.store.phrases import Occurrences, PhraseCounts
from morphindex.store.postings import Postings
from morphindex.store.runs import stored_vectors
from morphindex.store.staleness import Run, vectors_print
from morphindex.text.normalisation import closest_spelling

_HYPHEN = re.compile("[-\u2010\u2011]")
MAX_MATRIX_WORDS = 1000


class Scores(NamedTuple):
    values: Array  # NaN where undefined or unknown
    known: Array  # for each pair, whether each of its words is known
    via: list[str | None]


class Scorer:
    """Every measure on one corpus. Each is set up on first use."""

    def __init__(self, corpus: Corpus, typed: Sequence[str] = ()) -> None:
        """Of what will be `typed`, it must know the phrases beforehand."""
        self._corpus, self.phrases = corpus, corpus.lexicon.phrases(typed) if typed else {}

    @cached_property
    def counts(self) -> Counts:
        """Those of the paper's measures."""
        corpus = self._corpus
        targets, contexts = ((own or corpus.identity).classes for own in (corpus.targets, corpus.contexts))
        return self._with_phrases(corpus.counts, corpus.postings, targets, (targets, contexts))

    @cached_property
    def network(self) -> NetworkMeasures:
        return NetworkMeasures(
            self._corpus.store, self.counts, self._corpus.candidates(stemmed=True), self._corpus.settings
        )

    @cached_property
    def _evidence(self) -> Counts:
        corpus, forms = self._corpus, self._corpus.identity.classes
        return self._with_phrases(corpus.evidence, corpus.postings.distinct, corpus.classes[0], (forms, forms))

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(
            self._corpus.store, Profiles(self._corpus.without_repeats(self._evidence), *self._corpus.classes)
        )

    def similarity_in_bulk(self) -> Similarity:
        return Similarity(self._corpus.store, Profiles(self._corpus.recount_evidence(), *self._corpus.classes))

    def _with_phrases(self, counts: Counts, postings: Postings, matched: Array, classes: tuple[Array, Array]) -> Counts:
        """A word of a phrase matches all of its class in `matched`. `classes` are the targets and the contexts."""
        found = self.phrases and Occurrences.of(list(self.phrases.values()), postings, matched)
        return (
            PhraseCounts(counts, found, *classes, self._corpus.settings.window) if found and found.phrases else counts
        )

    @cached_property
    def vectors(self) -> Run | None:
        """The stored vectors, unless they were made with another stemmer than the one asked for."""
        corpus = self._corpus
        run = next(iter(corpus.runs("vectors")), None)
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
        if "vector" in chosen and self._corpus.subcorpus:
            raise OptionError("Vectors are of the whole corpus. Leave out --where, or choose another --measure.")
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
        """The ids that a measure works on: of classes under a stemmer for the paper's, else of words; or of phrases.

        A phrase that the corpus lacks finds the word that its parts spell together.
        """
        find = self._corpus.find_targets if measure in PAPER_MEASURES else self._corpus.find_forms
        found = find(typed)
        for at in np.flatnonzero(found.ids < 0).tolist():
            if (label := found.words[at]) in self.phrases:
                counts = self.counts if measure in PAPER_MEASURES else self._evidence
                found.ids[at] = counts.ids.get(label, -1) if isinstance(counts, PhraseCounts) else -1
            if found.ids[at] < 0 and (closed := _HYPHEN.sub("", label)) != label:
                whole = find([closed])
                if whole.ids[0] >= 0:
                    found.ids[at], found.stand_ins[at] = whole.ids[0], whole.spellings[0]
        return found

    def notes_on(self, typed: Sequence[str]) -> list[str]:
        """On those of these words and phrases that are rare, or have another spelling."""
        ids, frequency = self._corpus.lexicon.find(typed).ids, self._corpus.forms.frequency
        if self.phrases:
            ids = np.where(ids < 0, self.find("similarity", typed).ids, ids)
            frequency = np.append(frequency, self._evidence.frequency[len(frequency) :])
        counts = {word: frequency[at] for word, at in zip(typed, ids.tolist(), strict=True) if at >= 0}
        return [
            f"'{word}' occurs only {'once' if n == 1 else f'{n} times'}: too rare for its scores to mean much."
            for word, n in counts.items()
            if n < RARE
        ] + self._corpus.spelling_notes(typed)

    def find_vectors(self, typed: Sequence[str]) -> tuple[Found, Array]:
        """Rows of the array returned. A phrase of the corpus takes the mean of its words' vectors."""
        found, vectors = self._word_vectors(typed)
        lacking = [
            at
            for at, word in enumerate(found.words)
            if found.ids[at] < 0 and (word in self.phrases or _HYPHEN.search(word))
        ]
        if not lacking:
            return found, vectors
        ids, labels, closed = self.find("vector", [typed[at] for at in lacking])
        means: list[Array] = []
        for at, known, label, word in zip(lacking, ids >= 0, labels, closed, strict=True):
            if known:
                parts = [word or label] if word or label not in self.phrases else self.phrases[label].parts
                own, rows = self._word_vectors(parts)
                if (own.ids >= 0).all():
                    found.ids[at], found.stand_ins[at] = len(vectors) + len(means), " + ".join(parts)
                    means.append((mean := rows[own.ids].sum(axis=0)) / np.linalg.norm(mean))
        return found, np.array([*vectors, *means])

    def _word_vectors(self, typed: Sequence[str]) -> tuple[Found, Array]:
        """A word without a vector takes that of its closest classmate."""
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
    scorer = scorer or Scorer(corpus, pair)
    scores, ids = scorer.score(scorer.measures(measure), [pair]), corpus.lexicon.find(pair).ids
    notes = scorer.notes_on(pair)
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
    scorer = Scorer(corpus, [word for pair in pairs for word in pair])
    scores = scorer.score(scorer.measures(measure), pairs)
    known = np.any([scored.known for scored in scores.values()], axis=0).all(axis=1)
    lacking = [] if known.all() else [f"{(~known).sum():,} of {len(known):,} pairs have a word the corpus lacks."]
    spelled = corpus.spelling_notes(list({word: None for pair in pairs for word in pair}))
    return _table(scorer, pairs, scores, [*corpus.notes, *notes, *lacking, *spelled])


def similarity_matrix(corpus: Corpus, words: list[str], measure: str) -> Table[Any]:
    """A row and a column for each distinct word. Each pair is scored once."""
    if not 0 < len(words := list(dict.fromkeys(words))) <= MAX_MATRIX_WORDS:
        raise OptionError(f"A matrix takes 1 to {MAX_MATRIX_WORDS:,} words, but there are {len(words):,}.")
    scorer, (first, second) = Scorer(corpus, words), np.triu_indices(len(words))
    name, *others = scorer.measures(measure)
    if others:
        raise OptionError("A matrix shows one measure. Name just one with --measure.")
    scores = scorer.score([name], [(words[a], words[b]) for a, b in zip(first, second, strict=True)])[name]
    matrix = np.empty((len(words), len(words)), object)
    matrix[first, second] = matrix[second, first] = [None if math.isnan(own) else own for own in scores.values.tolist()]
    lacking = [word for word, known in zip(words, scores.known[first == second, 0], strict=True) if not known]
    stand_ins = [via for via, same in zip(scores.via, first == second, strict=True) if via and same]
    notes = [
        *corpus.notes,
        *[f"Not in the corpus: {first_few(lacking, 10)}."] * bool(lacking),
        *[f"These stood in: {first_few(stand_ins, 10)}."] * bool(stand_ins),
        *scorer.notes_on(words)[:5],
        *(scorer.stale_vectors if name == "vector" else ()),
    ]
    corner = next(title for size in count() if (title := "word" + "_" * size) not in words)
    return Table((corner, *words), tuple((word, *row) for word, row in zip(words, matrix, strict=True)), tuple(notes))


def _table(scorer: Scorer, pairs: list[tuple[str, str]], scores: dict[str, Scores], notes: list[str]) -> Table[Score]:
    stale = scorer.stale_vectors if "vector" in scores else []
    columns = [(name, scored.values.tolist(), scored.via) for name, scored in scores.items()]
    rows = (
        Score(a, b, name, None if math.isnan(values[at]) else values[at], via[at], bool(stale) and name == "vector")
        for at, (a, b) in enumerate(pairs)
        for name, values, via in columns
    )
    return Table.of(Score, rows, [*notes, *stale])
