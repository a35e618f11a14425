"""An open index under one choice of settings: where options become a conflation and its counts."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from morphindex.errors import OptionError
from morphindex.files.lists import listed_words
from morphindex.results import RankedRule
from morphindex.runtime.arrays import Array, distinct, marks
from morphindex.runtime.fingerprints import Inputs, inputs_of
from morphindex.settings import NETWORK, Default, Settings, at_least, refuse_idle
from morphindex.stemmers.base import Stemmer, rules_of
from morphindex.store import stems
from morphindex.store.connection import Store
from morphindex.store.counts import Counts, StoredCounts
from morphindex.store.database import FORMS
from morphindex.store.edges import least_sentences, refrain_sentences, with_common_edges
from morphindex.store.fields import Field, snippets_of_records
from morphindex.store.lexicon import Found, Lexicon, all_words, known_ids
from morphindex.store.phrases import PhraseCounts
from morphindex.store.postings import Postings
from morphindex.store.recount import Recount
from morphindex.store.refrains import Refrains, WithoutRepeats
from morphindex.store.staleness import Run, corpus_print, ranking_print
from morphindex.store.stems import Conflation, Stemming
from morphindex.store.subcorpus import Subcorpus
from morphindex.text.languages import VARIOUSLY_SPELLED
from morphindex.text.normalisation import closest_spelling

# For each word: it, its stem and its rule as Python strings, and their numbers.
_STEMMING_BYTES = 300

# Ranks the stemmer's rules under some settings.
Ranker = Callable[["Corpus", dict[str, Any]], list[RankedRule]]


class Corpus:
    """Everything is read on first use, so a query pays only for what it needs."""

    def __init__(self, store: Store, settings: Settings, stemmer: Stemmer | None, ranker: Ranker) -> None:
        """`stemmer` is the one that the settings name, else the language's own. Its stored stems are current."""
        self.store, self.settings, self.stemmer, self._ranker = store, settings, stemmer, ranker
        self.lang = store.header.language
        self.notes: tuple[str, ...] = ()
        self._excerpt: Postings | None = None
        self.subcorpus = Subcorpus(store, settings.where) if settings.where else None
        self._has_other_words = bool(self.subcorpus)

    def at_share(self, rules: float, apply_to: str, excerpt: Postings) -> Corpus:
        """Under another share of the rules. `excerpt` may be just the sentences that hold the words to be scored."""
        settings = self.settings._replace(rules=rules, apply_to=apply_to, where=())
        other = Corpus(self.store, settings, self.stemmer, self._ranker)
        other.postings, other.identity, other.lexicon = self.postings, self.identity, self.lexicon
        other.subcorpus = self.subcorpus
        other.stemming, other._excerpt = self.stemming, excerpt
        if self.vocabulary is not None:
            other.vocabulary, other._listed = self.vocabulary, self._listed
        if other.needs_ranking:
            other.ranking = self.ranking
        return other

    @property
    def stemmer_name(self) -> str | None:
        """The stemmer that was asked for. Without one, the paper's measures compare word forms."""
        return self.stemmer.name if self.stemmer and self.settings.stemmer else None

    @cached_property
    def postings(self) -> Postings:
        return Postings(self.store, subcorpus=self.subcorpus.sentences if self.subcorpus else None)

    @property
    def _own_words(self) -> Store:
        """The store, without the words that a subcorpus lacks. To find those takes a pass over it."""
        if self._has_other_words:
            ids = np.flatnonzero(frequency := self.postings.frequency).astype(np.int32)
            self.store.run("fields.hide_words", present={"word_id": ids, "frequency": frequency[ids]})
            self._has_other_words = False
        return self.store

    def values_of_snippets(self, field: Field) -> tuple[Array, Array]:
        """Each snippet with the place of each of its values, in the order of the values."""
        (records, bounds), owners = field.records, snippets_of_records(self.store)
        pairs = np.arange(len(field.values)).repeat(np.diff(bounds)) << 32 | owners[records]
        pairs = distinct(pairs[self.subcorpus.records[records]] if self.subcorpus else pairs)
        return pairs & 0xFFFFFFFF, pairs >> 32

    def runs(self, kind: str, name: str | None = None) -> list[Run]:
        """The stored results, newest first. They are of the whole corpus, so a subcorpus has none."""
        return [] if self.subcorpus else self.store.staleness.runs(kind, name)

    @cached_property
    def identity(self) -> Conflation:
        return stems.stored_conflation(self.store, None)

    @cached_property
    def forms(self) -> Counts:
        """Of word forms, at window 1."""
        return StoredCounts(self.postings, self.identity, self.identity, 1)

    @cached_property
    def lexicon(self) -> Lexicon:
        name = f"the part with {self.subcorpus.label}" if self.subcorpus else "the corpus"
        return Lexicon(self._own_words, self.postings.frequency, name)

    @cached_property
    def vocabulary(self) -> list[str] | None:
        listed = self.settings.vocabulary
        return None if listed is None else list(dict.fromkeys(map(self.store.header.spelling, listed_words(listed))))

    @property
    def recorded(self) -> dict[str, Any]:
        return self.settings.recorded(self.vocabulary)

    @cached_property
    def stored_stemmer(self) -> stems.StoredStemmer | None:
        return stems.stored_stemmers(self.store)[self.stemmer.name] if self.stemmer else None

    @cached_property
    def stemming(self) -> Stemming:
        if not self.stored_stemmer:
            raise OptionError("This needs a stemmer. Name one with --stemmer, such as table:FILE or command:PROGRAM.")
        self.store.hold(self.store.header.next_word * _STEMMING_BYTES)
        return Stemming(all_words(self._own_words), *stems.read_stems(self.store, self.stored_stemmer))

    @cached_property
    def _stemmed(self) -> Conflation:
        return stems.stored_conflation(self.store, self.stored_stemmer)

    @cached_property
    def applied_rules(self) -> list[str] | None:
        """The first share of the ranking, rounded down, or None for all."""
        share = self.settings.rules
        if share is None or share == 100:
            return None
        return [row.rule for row in self.ranking[: int(len(self.ranking) * share / 100 + 1e-9)]] if share else []

    @property
    def needs_ranking(self) -> bool:
        return self.settings.rules not in (None, 0, 100)

    @cached_property
    def _stored_ranking(self) -> Run | None:
        name = self.stemmer.name if self.stemmer else None
        return next((run for run in self.runs("distortion") if run.stemmer == name), None)

    @cached_property
    def ranked_by(self) -> dict[str, Any]:
        """The settings of the ranking in use: those of the stored one, even while it is stale, else the call's own."""
        if self._stored_ranking:
            return self._stored_ranking.settings
        return self.ranking_settings(Default.scale)

    def ranking_settings(self, scale: str) -> dict[str, Any]:
        """Those of a ranking made under this call's options."""
        return {key: self.recorded[key] for key in NETWORK} | {"scale": scale}

    @cached_property
    def ranking(self) -> list[RankedRule]:
        """The stored ranking of the stemmer's rules while it is current, else one from today's counts."""
        run, used = self._stored_ranking, self.ranked_by
        if run and not run.stale:
            return [RankedRule(*row) for row in self.store.rows("runs.distortion", id=run.id)]
        if used["vocabulary"] and used["vocabulary"] != self.recorded["vocabulary"]:
            raise OptionError("The stored ranking of rules is out of date. Run `morphindex distortion` again.")
        done = (
            "The stored ranking is out of date, so the rules were ranked again"
            if run
            else "Ranked the rules for this query"
        )
        if not self.subcorpus:
            self.notes += (f"{done}. `morphindex distortion` stores a ranking, which saves this time.",)
        return self._ranker(self, used)

    def refuse_idle(self, where: str, used: Collection[str], ranks: bool | None = None) -> None:
        """Refuse the options that are neither `used`, nor shape a ranking of the rules, if the call `ranks` them."""
        given = dict.fromkeys(sorted(self.settings.given.difference(used)), True)
        if given and (self.needs_ranking if ranks is None else ranks):
            network = {name: self.recorded[name] != self.ranked_by[name] for name in NETWORK if given.pop(name, False)}
            refuse_idle(f"{where}, since `morphindex distortion` has stored a ranking with another value", network)
        refuse_idle(where, given)

    def made_from(self, method: str, stemmer: str | None, ranks: bool | None = None) -> Inputs:
        """The inputs of a result by this method, under the corpus's stemmer if that is named."""
        inputs = {"corpus": corpus_print(self.store), **inputs_of(f"method:{method}")}
        if stemmer and self.stemmer:
            inputs[f"stemmer:{self.stemmer.name}"] = self.stemmer.version
            if self.needs_ranking if ranks is None else ranks:
                inputs |= {
                    f"ranking:{self.stemmer.name}": ranking_print(self.ranked_by),
                    **inputs_of("method:distortion"),
                }
        return inputs

    @cached_property
    def _conflation(self) -> Conflation | None:
        if not self.stemmer_name or self.settings.rules == 0:
            return None
        return self._stemmed if self.applied_rules is None else self.stemming.conflation(self.applied_rules)

    @property
    def targets(self) -> Conflation | None:
        """The classes of the words that the paper's measures compare. None stands for word forms."""
        return None if self.settings.apply_to == "contexts" else self._conflation

    @property
    def contexts(self) -> Conflation | None:
        return None if self.settings.apply_to == "targets" else self._conflation

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """What `similarity` may pool, and its contexts. It stems even where the paper's measures do not."""
        if self.settings.rules is None and self.settings.apply_to is None:
            return self._stemmed.classes, self._stemmed.classes
        return (self.targets or self.identity).classes, (self.contexts or self.identity).classes

    @cached_property
    def counts(self) -> Counts:
        """Of the targets, with their contexts."""
        if not self._conflation and self.settings.window == 1 and not self._excerpt:
            return self.forms
        targets, contexts = self.targets or self.identity, self.contexts or self.identity
        has_counts = targets.stemmer == FORMS if self.subcorpus else targets.stemmer is not None
        if self._excerpt or not has_counts or contexts.stemmer is None:
            return self.recount()
        return StoredCounts(self.postings, targets, contexts, self.settings.window)

    def recount(self) -> Recount:
        """As `counts`, always from the text."""
        targets, contexts = self.targets or self.identity, self.contexts or self.identity
        return Recount(self._excerpt or self.postings, targets, contexts, self.settings.window)

    @cached_property
    def evidence(self) -> Counts:
        """Of word forms, with each distinct sentence once."""
        return StoredCounts(self.postings.distinct, self.identity, self.identity, self.settings.window)

    def recount_evidence(self) -> WithoutRepeats:
        """As `evidence` and `without_repeats`, for work on most of the vocabulary."""
        counts = Recount(self.postings.distinct, self.identity, self.identity, self.settings.window)
        return self.without_repeats(counts)

    def without_repeats(self, evidence: Counts) -> WithoutRepeats:
        """With each refrain once too."""
        if self.subcorpus:
            text, least = with_common_edges(self.postings.distinct.pieces)
        else:
            text, least = refrain_sentences(self.store), least_sentences(self.store)
        found, contexts = [Refrains.of(text, least)], self.identity.classes
        if isinstance(evidence, PhraseCounts):
            found += [Refrains.of(evidence.text_of(own), least).only(own) for own in evidence.ids.values()]
            contexts = np.append(contexts, evidence.first_words)
        return WithoutRepeats(evidence, found, self.settings.window, contexts)

    def readable(self, ids: Array, stemmed: bool) -> list[str]:
        """These words or, if `stemmed`, the most frequent word of each of these targets."""
        return self.commonest_forms(ids, self.targets.classes) if stemmed and self.targets else self.forms.labels(ids)

    def commonest_forms(self, ids: Array, classes: Array) -> list[str]:
        """For each of these classes. `classes` gives each word's."""
        words = np.flatnonzero(np.isin(classes, ids) & (self.forms.frequency > 0))
        forms = zip(
            (-self.forms.frequency[words]).tolist(), self.forms.labels(words), classes[words].tolist(), strict=True
        )
        shown = {own: label for _, label, own in sorted(forms, reverse=True)}
        return [shown[own] for own in ids.tolist()]

    def candidates(self, stemmed: bool = False, min_count: int | None = None) -> Array:
        """Marks the words, or if `stemmed` the targets, that may be neighbours."""
        marked = (self.counts if stemmed else self.forms).frequency >= (min_count or self.settings.min_count)
        if self.vocabulary is not None:
            ids = self._listed
            marked &= marks(self.targets.classes[ids] if stemmed and self.targets else ids, len(marked))
        return marked

    @cached_property
    def _listed(self) -> Array:
        ids = known_ids(self._own_words, self.vocabulary or [])
        if not (ids >= 0).any():
            raise OptionError("No word of --vocabulary is in the corpus. Check the file and its language.")
        return ids[ids >= 0]

    def floor_within(self, frequency: Array, max_words: int | None) -> tuple[int, list[str]]:
        """`min_count`, raised until at most `max_words` of these frequencies reach it; and notes on that."""
        at_least("--max-words", max_words, 1)
        floor, notes = self.settings.min_count, []
        if max_words is not None and np.count_nonzero(frequency >= floor) > max_words:
            floor = int(np.partition(frequency, -max_words - 1)[-max_words - 1]) + 1
            notes.append(f"Used --min-count {floor}, to stay within --max-words {max_words}.")
        if not (frequency >= floor).any():
            notes.append(f"No word occurs {floor} times. Lower --min-count.")
        return floor, notes

    def find_targets(self, typed: Sequence[str]) -> Found:
        """For the paper's measures. A word that the corpus lacks finds the class of its stem."""
        found = self.lexicon.find(typed)
        if targets := self.targets:
            lacking = np.flatnonzero(found.ids < 0).tolist()
            found.ids[found.ids >= 0] = targets.classes[found.ids[found.ids >= 0]]
            for at, number in zip(lacking, self.stem_numbers([typed[at] for at in lacking], targets), strict=True):
                if number >= 0 and self.counts.frequency[number]:
                    found.ids[at], found.stand_ins[at] = number, targets.labels(np.array([number]))[0]
        return found

    def find_forms(self, typed: Sequence[str]) -> Found:
        """For `similarity`. A word that the corpus lacks finds the closest form of its stem."""
        found = self.lexicon.find(typed)
        lacking = np.flatnonzero(found.ids < 0).tolist()
        for at, mates in zip(lacking, self.classmates([found.words[at] for at in lacking]), strict=True):
            if mates:
                mate = list(mates)[closest_spelling(found.words[at], list(mates))]
                found.ids[at], found.stand_ins[at] = mates[mate], mate
        return found

    def stem_numbers(self, typed: Sequence[str], conflation: Conflation) -> Array:
        """The class that each word's stem names, or -1."""
        made = self._stems(self.lexicon.normalised(typed))
        numbers = conflation.numbers([stem or "" for stem in made]) if made else np.empty(0, int)
        return np.where(np.array(list(map(bool, made)), bool), numbers, -1)

    def classmates(self, words: list[str]) -> list[dict[str, int]]:
        """The corpus's forms of each word's stem, with their ids, most frequent first."""
        made, stored = self._stems(words), self.stored_stemmer
        forms = stems.forms_of(self._own_words, stored, list(filter(None, made))) if stored and any(made) else {}
        return [forms.get(stem or "", {}) for stem in made]

    def spelling_notes(self, typed: Sequence[str]) -> list[str]:
        """Name the other spellings of these words, unless the stemmer that was asked for joins them."""
        if self.lang not in VARIOUSLY_SPELLED:
            return []
        (ids, words, _), frequency, targets = self.lexicon.find(typed), self.forms.frequency, self.targets
        own, notes = dict(zip(words, ids.tolist(), strict=True)), []
        for word, others in self.lexicon.variants([word for word in own if own[word] >= 0]).items():
            apart = [
                f"'{other}' ({frequency[at]:,}×)"
                for other, at in others.items()
                if at != own[word] and not (targets and targets.classes[at] == targets.classes[own[word]])
            ]
            if apart:
                notes.append(f"Beside '{word}', the corpus has {' and '.join(apart)}, counted apart.")
        return notes if len(notes) <= 3 else [*notes[:2], f"{len(notes) - 2:,} more words have another spelling."]

    def _stems(self, words: list[str]) -> list[str | None]:
        """What the rules in use make of words, or None where no stemmer is at work on the words compared."""
        stemmer = self.stemmer
        if not stemmer or self.settings.rules == 0 or self.settings.apply_to == "contexts":
            return [None] * len(words)
        plain = [word for word in words if word.isprintable() and word.split() == [word]]
        made = stemmer.stem(plain)
        if plain and (applied := self.applied_rules) is not None:
            used = map(set(applied).__contains__, rules_of(plain, made, self.lang))
            made = [stem if use else word for word, stem, use in zip(plain, made, used, strict=True)]
        return list(map(dict(zip(plain, made, strict=True)).get, words))
