"""Opening an index under a stemmer, which may be learned from it, and listing its stems."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

from morphindex.errors import IndexInUseError, InputError, OptionError
from morphindex.files.lists import listed_words
from morphindex.morphology.learned import LexiconChoice, Morphology
from morphindex.morphology.repaired import repaired_stemmer
from morphindex.results import RankedRule, Stem, Table
from morphindex.settings import LEARNED, NO_STEMMER, Settings, StemmerChoice
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import language_stemmer
from morphindex.stemmers.registry import find_stemmer, learned_lexicon, repaired_base
from morphindex.store.connection import Store
from morphindex.store.corpus import Corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.stems import is_current, update_stems
lazy from morphindex.morphology.distortion import rank_rules


@contextmanager
def open_corpus(file: IndexFile, settings: Settings, write: bool = False) -> Iterator[Corpus]:
    """With the turn to `write` only if told to.

    A stemmer that has words to stem stores them if the index is free, and else has them for this call alone.
    """
    with _opened(file, settings, write, False) as (corpus, _):
        yield corpus


@contextmanager
def open_morphology(file: IndexFile, settings: Settings) -> Iterator[tuple[Corpus, Morphology]]:
    """With the morphology that the stemmer names or rests on, or else the default one."""
    with _opened(file, settings, False, True) as (corpus, morphology):
        assert morphology
        yield corpus, morphology


def is_learned(store: Store) -> bool:
    """Whether the default morphology is stored and current. Under faulty overrides, it is not."""
    with suppress(InputError):
        return Morphology(store, LexiconChoice.of("", store.header.language)).is_stored
    return False


def learned_settings(stemmer: StemmerChoice | None) -> Settings:
    if stemmer is not None and learned_lexicon(stemmer) is None:
        raise OptionError("Here --stemmer must be learned, learned:none or learned:table:FILE.")
    return Settings(stemmer=stemmer or LEARNED)


@contextmanager
def _opened(
    file: IndexFile, settings: Settings, write: bool, learns: bool
) -> Iterator[tuple[Corpus, Morphology | None]]:
    if settings.vocabulary is not None:  # a pipe or an iterator can be read only once
        settings = settings._replace(vocabulary=listed_words(settings.vocabulary))
    repairs = repaired_base(settings.stemmer)
    lexicon = learned_lexicon(choice := repairs or settings.stemmer)
    if lexicon is not None or repairs or learns:  # from the subcorpus alone
        file, settings = file.only(settings.where), settings._replace(where=())
    if repairs == NO_STEMMER:
        raise OptionError("There is no stemmer to repair in repaired:none. For lemmas alone, use --stemmer learned.")
    # A table may be a pipe too.
    base_for = cache(lambda lang: _loaded(choice, lang) if lexicon is None else [])
    lexicon_for = cache(lambda lang: LexiconChoice.of(lexicon or "", lang))

    def stemmers_on(store: Store) -> tuple[list[Stemmer], Morphology | None, tuple[str, ...]]:
        """Each needs only those before it, and the last is the one chosen. With the notes on their samples."""
        base = base_for(lang := store.header.language)
        if lexicon is None and not repairs and not learns:
            return base, None, ()
        morphology = Morphology(store, lexicon_for(lang))
        stemmers = [morphology.stemmer, *base]
        if not repairs:
            return stemmers, morphology, morphology.notes
        repaired, notes = repaired_stemmer(morphology, stemmers[-1])
        return [*stemmers, repaired], morphology, morphology.notes + notes

    with file.write() if write else file.read() as store:
        stemmers, morphology, notes = stemmers_on(store)
        if not all(is_current(store, stemmer) for stemmer in stemmers):
            with nullcontext(store.transaction) if write else _writing_if_free(store) as writing:
                stemmers, morphology, notes = stemmers_on(store)
                for stemmer in stemmers:
                    update_stems(store, stemmer, writing)
                store.refresh()
        for stemmer in stemmers:
            store.staleness.adopt(stemmer)
            if settings.stemmer:
                store.staleness.is_stale(stemmer.name)  # which the views may have to be told
        corpus = Corpus(store, settings, stemmers[-1] if stemmers else None, _rank)
        corpus.notes += notes
        yield corpus, morphology


@contextmanager
def _writing_if_free(store: Store) -> Iterator[Callable[[], AbstractContextManager[object]]]:
    """How a query adds stems: to the index while that is free, and from then on only for its own connection."""
    free = False

    def writing() -> ExitStack:
        nonlocal free
        stack = ExitStack()
        try:
            if free:
                stack.enter_context(store.transaction())
        except IndexInUseError:
            free = False
        if not free:
            store.run("stems.shadow")
        return stack

    with ExitStack() as turn:
        with suppress(IndexInUseError):
            if store.is_writable:
                turn.enter_context(store.turn(0))
                free = True
        yield writing


def stems(corpus: Corpus) -> Table[Stem]:
    stemming = corpus.stemming
    classes, labels = stemming.conflation(corpus.applied_rules).classes, stemming.labels
    found = zip(stemming.words, classes.tolist(), stemming.rules, corpus.forms.frequency.tolist(), strict=True)
    rows = (
        Stem(word, labels[stem], rule if labels[stem] != word else None, count)
        for word, stem, rule, count in found
        if count
    )
    return Table.of(Stem, sorted(rows), corpus.notes)


def _rank(corpus: Corpus, used: dict[str, Any]) -> list[RankedRule]:
    """To pass `rank_rules` itself would resolve its lazy import, and so load numba for every query."""
    return rank_rules(corpus, used)


def _loaded(choice: StemmerChoice | None, lang: str) -> list[Stemmer]:
    if choice is None:
        own = language_stemmer(lang)
        return [own] if own else []
    return [] if choice == NO_STEMMER else [find_stemmer(choice, lang)]
