"""An open index under one choice of settings: where options become a conflation and its counts."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from morphindex.arrays import Array, Sentences
from morphindex.conflation import Conflation, Stemming
from morphindex.distortion import RankedRule, first_rules, rank_rules
from morphindex.errors import OptionError
from morphindex.fingerprints import Inputs, inputs_of
from morphindex.index.base import IndexBase
from morphindex.index.settings import NETWORK, NO_STEMMER, Settings
from morphindex.measures.counts import Counts, Recount
from morphindex.measures.paper import Network
from morphindex.memory import Budget
from morphindex.options import refuse_idle
from morphindex.readers.words import listed_words
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import StemmerChoice, find_stemmer, repaired_base
from morphindex.stemmers.snowball import language_stemmer
from morphindex.store import stems
from morphindex.store.connection import Store
from morphindex.store.counts import StoredCounts
from morphindex.store.segments import read_sentences
from morphindex.store.staleness import Run, corpus_print, ranking_print
from morphindex.store.words import all_words, known_ids

# DuckDB gets a fifth of this. Left alone, it would keep every block that a scan has passed.
_BUDGET = Budget.of("3GB")


class Session:
    """Everything is read on first use, so a query pays only for what it needs."""

    def __init__(self, store: Store, settings: Settings, stemmer: Stemmer | None) -> None:
        """`stemmer` is the one that the settings name, else the language's own. Its stored stems are current."""
        self.store, self.settings, self.stemmer = store, settings, stemmer
        self.lang = store.header.language
        self.notes: list[str] = []
        self.looked_up: dict[str, tuple[int, str | None]] = {}  # each word's id, and any spelling that stood in

    @property
    def stemmer_name(self) -> str | None:
        """The stemmer that was asked for. Without one, the paper's measures compare word forms."""
        return self.stemmer.name if self.stemmer and self.settings.stemmer else None

    @cached_property
    def forms(self) -> StoredCounts:
        return StoredCounts(self.store)

    @cached_property
    def words(self) -> list[str]:
        return all_words(self.store)

    @cached_property
    def text(self) -> Sentences:
        return read_sentences(self.store, 0, self.store.header.next_sentence)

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
        return Stemming(self.words, *stems.read_stems(self.store, self.stored_stemmer))

    def applied_rules(self, share: float | None) -> list[str] | None:
        """The rules within a share, or None for all."""
        if share is None or share == 100:
            return None
        return first_rules(self.ranking, share) if share else []

    @property
    def needs_ranking(self) -> bool:
        return self.settings.rules not in (None, 0, 100)

    @cached_property
    def _stored_ranking(self) -> Run | None:
        name = self.stemmer.name if self.stemmer else None
        return next((run for run in self.store.staleness.runs("distortion") if run.stemmer == name), None)

    @cached_property
    def ranked_by(self) -> dict[str, Any]:
        """The settings of the ranking in use: those of the stored one, even while it is stale, else the call's own."""
        if self._stored_ranking:
            return self._stored_ranking.settings
        return {key: self.recorded[key] for key in NETWORK} | {"scale": "bounded"}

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
        self.notes.append(f"{done}. `morphindex distortion` stores a ranking, which saves this time.")
        vocabulary = self.settings.vocabulary if used["vocabulary"] else None
        return self.rank(Settings(n=used["n"], min_count=used["min_count"], vocabulary=vocabulary), used["scale"])

    def refuse_idle(self, where: str, used: Collection[str], ranks: bool | None = None) -> None:
        """Refuse the options that are neither `used`, nor shape a ranking of the rules, if the call `ranks` them."""
        given = dict.fromkeys(sorted(self.settings.given.difference(used)), True)
        if given and (self.needs_ranking if ranks is None else ranks):
            network = {name: self.recorded[name] != self.ranked_by[name] for name in NETWORK if given.pop(name, False)}
            refuse_idle(f"{where}, since `morphindex distortion` has stored a ranking with another value", network)
        refuse_idle(where, given)

    def made_from(self, method: str, stemmer: str | None, ranks: bool | None = None) -> Inputs:
        """The inputs of a result by this method, under the session's stemmer if that is named."""
        inputs = {"corpus": corpus_print(self.store), **inputs_of(f"method:{method}")}
        if stemmer and self.stemmer:
            inputs[f"stemmer:{self.stemmer.name}"] = self.stemmer.version
            if self.needs_ranking if ranks is None else ranks:
                inputs |= {
                    f"ranking:{self.stemmer.name}": ranking_print(self.ranked_by),
                    **inputs_of("method:distortion"),
                }
        return inputs

    def rank(self, settings: Settings, scale: str) -> list[RankedRule]:
        network = Session(self.store, settings, None).network(self.forms)
        return rank_rules(self.forms, self.stemming, network, settings.min_count, scale)

    def conflations(self, share: float | None, apply_to: str | None) -> tuple[Conflation | None, Conflation | None]:
        """The classes of the words compared and of their contexts. None stands for word forms."""
        if not self.stemmer_name or share == 0:
            return None, None
        classes = self.stemming.conflation(self.applied_rules(share))
        return None if apply_to == "contexts" else classes, None if apply_to == "targets" else classes

    def counts(self, targets: Conflation | None, contexts: Conflation | None, text: Sentences | None = None) -> Counts:
        if targets is contexts is None and self.settings.window == 1:
            return self.forms
        forms = Conflation.identity(self.words)
        return Recount(text or self.text, targets or forms, contexts or forms, self.settings.window)

    def network(self, counts: Counts, targets: Conflation | None = None) -> Network:
        settings = self.settings
        candidates = counts.frequency >= settings.min_count
        if self.vocabulary is not None:
            listed = np.zeros_like(candidates)
            listed[targets.classes[self._listed] if targets else self._listed] = True
            candidates &= listed
        return Network(candidates, settings.n, settings.select_by, settings.score_by, settings.theta)

    @cached_property
    def _listed(self) -> Array:
        ids = known_ids(self.store, self.vocabulary or [])
        if not (ids >= 0).any():
            raise OptionError("No word of --vocabulary is in the corpus. Check the file and its language.")
        return ids[ids >= 0]


class SessionVerbs(IndexBase):
    @contextmanager
    def _session(self, settings: Settings, write: bool = False) -> Iterator[Session]:
        """Takes the write lock only if told to, or if the stemmer has words to stem."""
        loaded: list[Stemmer] | None = None

        def stemmers_on(store: Store) -> list[Stemmer]:
            nonlocal loaded  # a table may be a pipe, which can be read only once
            loaded = _loaded(settings.stemmer, store.header.language) if loaded is None else loaded
            if not repaired_base(settings.stemmer):
                return loaded
            from morphindex.index.repair import repaired_stemmer

            return [*loaded, repaired_stemmer(store, loaded[0])]

        if not write:
            with self._read(_BUDGET) as store:
                stemmers = stemmers_on(store)
                if all(stems.is_current(store, stemmer) for stemmer in stemmers):
                    for stemmer in stemmers:
                        store.staleness.adopt(stemmer)
                        if settings.stemmer:
                            store.staleness.is_stale(stemmer.name)  # which the views may have to be told
                    yield Session(store, settings, stemmers[-1] if stemmers else None)
                    return
        with self._write(_BUDGET) as store:
            stemmers = stemmers_on(store)
            for stemmer in stemmers:
                with store.transaction():
                    stems.update_stems(store, stemmer)
            yield Session(store, settings, stemmers[-1] if stemmers else None)


def _loaded(choice: StemmerChoice | None, lang: str) -> list[Stemmer]:
    """The stemmer that was chosen, or the one that it repairs, if there is one."""
    if choice is None:
        own = language_stemmer(lang)
        return [own] if own else []
    return [] if choice == NO_STEMMER else [find_stemmer(repaired_base(choice) or choice, lang)]
