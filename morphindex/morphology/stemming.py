"""Opening an index under a stemmer, which may be a repaired one, and listing its stems."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any

from morphindex.errors import IndexInUseError
from morphindex.files.lists import listed_words
from morphindex.results import RankedRule, Stem, Table
from morphindex.runtime.fingerprints import inputs_of
from morphindex.runtime.workers import Budget
from morphindex.settings import NO_STEMMER, SNOWBALL, Settings, StemmerChoice
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import language_stemmer
from morphindex.stemmers.registry import find_stemmer, repaired_base
from morphindex.store.connection import Store
from morphindex.store.corpus import Corpus
from morphindex.store.index_file import IndexFile
from morphindex.store.staleness import corpus_print, overrides_of, overrides_print
from morphindex.store.stems import is_current, stored_stemmers, update_stems
from morphindex.text.normalisation import closest_spelling
lazy from morphindex.morphology.distortion import rank_rules
lazy from morphindex.morphology.repair import start_repair

# DuckDB gets a fifth of this. Left alone, it would keep every block that a scan has passed.
_BUDGET = Budget.of("3GB")


@contextmanager
def open_corpus(file: IndexFile, settings: Settings, write: bool = False) -> Iterator[Corpus]:
    """With the turn to `write` only if told to.

    A stemmer that has words to stem stores them if the index is free, and else has them for this call alone.
    """
    if settings.vocabulary is not None:  # a pipe or an iterator can be read only once
        settings = settings._replace(vocabulary=listed_words(settings.vocabulary))
    loaded: list[Stemmer] | None = None

    def stemmers_on(store: Store) -> list[Stemmer]:
        nonlocal loaded  # a table may be a pipe, which can be read only once
        loaded = _loaded(settings.stemmer, store.header.language) if loaded is None else loaded
        if not repaired_base(settings.stemmer):
            return loaded

        return [*loaded, _repaired_stemmer(store, loaded[0])]

    with (file.write if write else file.read)(_BUDGET) as store:
        stemmers = stemmers_on(store)
        if not all(is_current(store, stemmer) for stemmer in stemmers):
            with nullcontext(store.transaction) if write else _writing_if_free(store) as writing:
                stemmers = stemmers_on(store)
                for stemmer in stemmers:
                    update_stems(store, stemmer, writing)
                store.refresh()
        for stemmer in stemmers:
            store.staleness.adopt(stemmer)
            if settings.stemmer:
                store.staleness.is_stale(stemmer.name)  # which the views may have to be told
        yield Corpus(store, settings, stemmers[-1] if stemmers else None, _rank)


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
    """The stemmer that was chosen, or the one that it repairs, if there is one."""
    if choice is None:
        own = language_stemmer(lang)
        return [own] if own else []
    return [] if choice == NO_STEMMER else [find_stemmer(repaired_base(choice) or choice, lang)]


def _repaired_stemmer(store: Store, base: Stemmer) -> Stemmer:
    """It can stem for as long as the store is open. The base's stored stems must be current by then."""
    overrides = overrides_of(store)
    decided: dict[str, str] = {}

    def stem(words: list[str]) -> list[str]:
        # Once the repair is stored, it has the answer for all but the overrides' words that the corpus lacks.
        if not decided and not (is_current(store, stemmer) and set(overrides.words).isdisjoint(words)):
            repair = start_repair(store, base, overrides)
            decided.update(zip(repair.sample.words, repair.stems, strict=True))
        rest = [word for word in words if word not in decided]
        followed = dict(zip(rest, _followed(store, base, stemmer, rest), strict=True)) if rest else {}
        return [decided.get(word) or followed[word] for word in words]

    name = "repaired" if base.name == SNOWBALL else f"repaired:{base.name}"
    own = {"corpus": corpus_print(store), "overrides": overrides_print(overrides), **inputs_of("method:repair")}
    version = f"{base.version}, repair {own['method:repair']} of corpus {own['corpus']}, overrides {own['overrides']}"
    stemmer = Stemmer(name, version, stem, own | {f"stemmer:{base.name}": base.version})
    return stemmer


def _followed(store: Store, base: Stemmer, repaired: Stemmer, words: list[str]) -> list[str]:
    """A word goes with the stored word of its base class that is spelled most like it, which may be itself."""
    stems, stored = base.stem(words), stored_stemmers(store)
    ids = {"base": stored[base.name].id, "repaired": stored[repaired.name].id}
    classes: dict[str, dict[str, str]] = {}  # by base stem, each word's repaired stem, most frequent first
    for stem, word, own in store.rows("audit.classes", wanted={"stem": stems}, **ids):
        classes.setdefault(stem, {})[word] = own

    def label(word: str, stem: str) -> str:
        members = classes.get(stem, {word: stem})
        return members.get(word) or list(members.values())[closest_spelling(word, list(members))]

    return list(map(label, words, stems, strict=True))
