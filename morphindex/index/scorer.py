"""Words as people type them in, scores out."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morphindex.arrays import Array, Sentences
from morphindex.conflation import Conflation
from morphindex.errors import OptionError, UnknownWordError
from morphindex.fingerprints import Inputs
from morphindex.index.session import Session
from morphindex.index.settings import PAPER_MEASURES, one_of
from morphindex.measures.counts import Counts
from morphindex.measures.paper import PaperMeasures
from morphindex.measures.profiles import Profiles, closest_spelling
from morphindex.measures.similarity import Similarity
from morphindex.readers.words import checked_words
from morphindex.store import stems
from morphindex.store.runs import read_vectors
from morphindex.store.staleness import Run, vectors_print
from morphindex.store.words import accented, known_ids, near_spellings, variants

MEASURES = ("similarity", *PAPER_MEASURES, "vector")
# With fewer tokens than this, a word's scores owe more to chance than to its meaning.
RARE = 20


class Found(NamedTuple):
    """What a measure takes a list of words to be."""

    ids: Array  # -1 for an unknown word
    via: list[str | None]  # what stood in for a word that the corpus lacks


class Scores(NamedTuple):
    values: Array  # NaN where undefined or unknown
    known: Array  # for each pair, whether each of its words is known
    via: list[str | None]


class Scorer:
    """Every measure, under one share of the session's rules."""

    def __init__(
        self, session: Session, share: float | None = None, apply_to: str | None = None, text: Sentences | None = None
    ) -> None:
        """`text` may be just the sentences that hold the words to be scored, which serves Dice and context."""
        self.session, self._text = session, text
        self.share = session.settings.rules if share is None else share
        self.apply_to = apply_to or session.settings.apply_to

    @cached_property
    def conflations(self) -> tuple[Conflation | None, Conflation | None]:
        return self.session.conflations(self.share, self.apply_to)

    @cached_property
    def counts(self) -> Counts:
        return self.session.counts(*self.conflations, self._text)

    @cached_property
    def paper(self) -> PaperMeasures:
        return PaperMeasures(self.counts, self.session.network(self.counts, self.conflations[0]))

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """What `similarity` may pool, and its contexts. It stems even where the paper's measures do not."""
        session = self.session
        forms = stems.read_classes(session.store, None)
        if self.share is None and self.apply_to is None:
            classes = stems.read_classes(session.store, session.stored_stemmer)
            return classes, classes
        targets, contexts = self.conflations
        return targets.classes if targets else forms, contexts.classes if contexts else forms

    @cached_property
    def similarity(self) -> Similarity:
        return Similarity(Profiles(self.session.counts(None, None), *self.classes))

    @cached_property
    def vectors(self) -> Run | None:
        """The stored vectors, unless they were made with another stemmer than the one asked for."""
        session = self.session
        run = next(iter(session.store.staleness.runs("vectors")), None)
        if run and session.settings.stemmer:
            alike = all(run.settings[key] == session.recorded[key] for key in ("rules", "apply_to"))
            return run if alike and run.stemmer == session.stemmer_name else None
        return run

    def measures(self, asked: str | Sequence[str] | None, also: Sequence[str] = ()) -> list[str]:
        """The measures asked for, or all that there are. Refuses the options that none of them, nor `also`, uses."""
        names = checked_words([asked] if isinstance(asked, str) else asked or ())
        chosen = list(dict.fromkeys(part.strip().lower() for name in names for part in name.split(",")))
        for name in chosen:
            one_of("--measure", name, MEASURES)
        if "vector" in chosen and not self.vectors:
            raise OptionError("There are no vectors for these settings. Run `morphindex materialize vectors` first.")
        chosen = chosen or list(MEASURES if self.vectors else MEASURES[:-1])
        used = self.session.settings.used_by(chosen).union(also)
        self.session.refuse_idle(f"on {' or '.join(chosen)}", used, False if chosen == ["vector"] else None)
        return chosen

    def made_from(self, measure: str) -> Inputs:
        """The inputs of this measure's scores."""
        if measure == "vector" and self.vectors:
            # The session's own stemmer finds stand-ins for the words that have no vector.
            return self.session.made_from("paper", self.stemmer_of("similarity")) | {
                "vectors": vectors_print(self.vectors)
            }
        return self.session.made_from("similarity" if measure == "similarity" else "paper", self.stemmer_of(measure))

    @property
    def stale_vectors(self) -> list[str]:
        """A note, if they are."""
        cause = self.vectors and self.vectors.cause
        return [f"The vectors are stale: {cause}. `morphindex materialize vectors` renews them."] if cause else []

    def stemmer_of(self, measure: str) -> str | None:
        if measure == "vector" and self.vectors:
            return self.vectors.stemmer
        stemmer = self.session.stemmer
        return stemmer.name if stemmer and measure == "similarity" else self.session.stemmer_name

    def score(self, measures: Sequence[str], pairs: Sequence[tuple[str, str]]) -> dict[str, Scores]:
        numbers: dict[str, int] = {}
        checked_words(word for pair in pairs for word in pair)
        places = np.array([numbers.setdefault(word, len(numbers)) for pair in pairs for word in pair], np.int64)
        places, words = places.reshape(-1, 2), list(numbers)
        exact = self.exact(words)
        scores = {}
        for measure in measures:
            if measure == "vector":
                found, vectors = self.find_vectors(words, exact)
            else:
                found = self.find(measure, words, exact)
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
                values[both] = getattr(self.paper, measure.replace("-", "_"))(a, b)
            via: list[str | None] = [None] * len(pairs)
            for at in np.flatnonzero(np.array(list(map(bool, found.via)), bool)[places].any(axis=1) & both).tolist():
                via[at] = ", ".join(dict.fromkeys(filter(None, (found.via[place] for place in places[at]))))
            scores[measure] = Scores(values, known, via)
        return scores

    def exact(self, typed: Sequence[str]) -> Found:
        """Word ids. A word typed without accents finds the accented word, when there is only one.

        One that the corpus has only in another spelling finds the most frequent of those.
        """
        store, words, known = self.session.store, self.normalised(typed), self.session.looked_up
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            ids = dict(zip(new, known_ids(store, new).tolist(), strict=True))
            known.update((word, (at, None)) for word, at in ids.items())
            lacking = [word for word in new if ids[word] < 0]
            # The stored evaluations of an index under older text rules were made without these.
            for word, others in variants(store, lacking if store.header.has_current_text_rules else []).items():
                spelling, at = max(others.items(), key=lambda other: self.session.forms.frequency[other[1]])
                known[word] = at, f"{word}→{spelling}"
            for word, (at, spelling) in accented(store, lacking).items():
                known[word] = at, f"{word}→{spelling}"
        return Found(np.array([known[word][0] for word in words], np.int32), [known[word][1] for word in words])

    def find(self, measure: str, typed: Sequence[str], exact: Found | None = None) -> Found:
        """The ids that a measure works on: of classes under a stemmer for the paper's, else of words."""
        exact = exact or self.exact(typed)
        found, words = Found(exact.ids.copy(), list(exact.via)), self.normalised(typed)
        lacking = np.flatnonzero(exact.ids < 0).tolist()
        if measure not in PAPER_MEASURES:
            for at, mates in zip(lacking, self._classmates([words[at] for at in lacking]), strict=True):
                if mates:
                    mate = list(mates)[closest_spelling(words[at], list(mates))]
                    found.ids[at], found.via[at] = mates[mate], f"{words[at]}→{mate}"
        elif targets := self.conflations[0]:
            found.ids[exact.ids >= 0] = targets.classes[exact.ids[exact.ids >= 0]]
            for at, number in zip(lacking, self.stem_numbers([typed[at] for at in lacking]), strict=True):
                if number >= 0 and self.counts.frequency[number]:
                    found.ids[at], found.via[at] = number, f"{words[at]}→{targets.labels[number]}"
        return found

    def stem_numbers(self, typed: Sequence[str]) -> Array:
        """The class that each word's stem names, or -1."""
        numbers = self.session.stemming.numbers
        return np.array([numbers.get(stem, -1) if stem else -1 for stem in self._stems(self.normalised(typed))], int)

    def find_vectors(self, typed: Sequence[str], exact: Found) -> tuple[Found, Array]:
        """Rows of the array returned. A word without a vector takes that of its closest classmate."""
        assert self.vectors
        store, words = self.session.store, self.normalised(typed)
        words = [via.rpartition("→")[2] if via else word for word, via in zip(words, exact.via, strict=True)]
        stored, vectors = read_vectors(store, self.vectors.id, words)
        lacking = [word for word in set(words) if word not in stored]
        mates = dict(zip(lacking, self._classmates(lacking), strict=True))
        if any(mates.values()):
            stored, vectors = read_vectors(store, self.vectors.id, [*stored, *(m for ms in mates.values() for m in ms)])
        found = Found(np.array([stored.get(word, -1) for word in words], np.int64), list(exact.via))
        for at, word in enumerate(words):
            if usable := [mate for mate in mates.get(word, ()) if mate in stored]:
                mate = usable[closest_spelling(word, usable)]
                found.ids[at], found.via[at] = stored[mate], f"{word}→{mate}"
        return found, vectors.astype(np.float64)

    def unknown(self, typed: str) -> UnknownWordError:
        (word,) = self.normalised([typed])
        near = near_spellings(self.session.store, word.encode(errors="replace").decode()[:100])
        advice = f"Did you mean {', '.join(near)}?" if near else "Check its spelling, or ingest text that has it."
        return UnknownWordError("\n".join([f"'{typed[:100]}' is not in the corpus. {advice}", *self.older_rules]))

    @property
    def older_rules(self) -> list[str]:
        """A note, if the index is under them."""
        note = "This index was cut into words by older rules. `morphindex compact` brings it up to date."
        return [] if self.session.store.header.has_current_text_rules else [note]

    def spelling_notes(self, typed: Sequence[str]) -> list[str]:
        """Name the other spellings of these words, unless the stemmer that was asked for joins them."""
        words, frequency, targets = self.normalised(typed), self.session.forms.frequency, self.conflations[0]
        own, notes = dict(zip(words, self.exact(typed).ids.tolist(), strict=True)), []
        for word, others in variants(self.session.store, [word for word in own if own[word] >= 0]).items():
            apart = [
                f"'{other}' ({frequency[at]:,}×)"
                for other, at in others.items()
                if at != own[word] and not (targets and targets.classes[at] == targets.classes[own[word]])
            ]
            if apart:
                notes.append(f"Beside '{word}', the corpus has {' and '.join(apart)}, counted apart.")
        return notes if len(notes) <= 3 else [*notes[:2], f"{len(notes) - 2:,} more words have another spelling."]

    def rarity_notes(self, typed: Sequence[str], exact: Found) -> list[str]:
        frequency = self.session.forms.frequency
        counts = {word: frequency[at] for word, at in zip(typed, exact.ids.tolist(), strict=True) if at >= 0}
        return [
            f"'{word}' occurs only {'once' if count == 1 else f'{count} times'}: too rare for its scores to mean much."
            for word, count in counts.items()
            if count < RARE
        ]

    def normalised(self, typed: Sequence[str]) -> list[str]:
        return [self.session.store.header.spelling(word) for word in checked_words(typed)]

    def _stems(self, words: list[str]) -> list[str | None]:
        """What the rules in use make of words, or None where no stemmer is at work on the words compared."""
        stemmer = self.session.stemmer
        if not stemmer or self.share == 0 or self.apply_to == "contexts":
            return [None] * len(words)
        plain = [word for word in words if word.isprintable() and word.split() == [word]]
        made = stemmer.stem(plain)
        if plain and (applied := self.session.applied_rules(self.share)) is not None:
            from morphindex.stemmers.rules import rules_of

            used = map(set(applied).__contains__, rules_of(plain, made, self.session.lang))
            made = [stem if use else word for word, stem, use in zip(plain, made, used, strict=True)]
        return list(map(dict(zip(plain, made, strict=True)).get, words))

    def _classmates(self, words: list[str]) -> list[dict[str, int]]:
        """The corpus's forms of each word's stem, with their ids, most frequent first."""
        made, stored = self._stems(words), self.session.stored_stemmer
        forms = stems.forms_of(self.session.store, stored, list(filter(None, made))) if stored and any(made) else {}
        return [forms.get(stem or "", {}) for stem in made]
