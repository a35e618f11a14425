"""The repaired stemmer of an open index, for the corpus's words and for any other."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from morphindex.morphology.learned import Morphology
from morphindex.morphology.scope import stored_scope, word_blocks
from morphindex.morphology.sizing import scope_of
from morphindex.runtime.fingerprints import inputs_of
from morphindex.settings import REPAIRED, SNOWBALL
from morphindex.stemmers.base import Stemmer
from morphindex.store.database import Tables
from morphindex.store.lexicon import known_ids
from morphindex.store.stems import is_current, stored_stemmers
from morphindex.text.normalisation import closest_spelling
lazy from morphindex.morphology.overruling import MARK
lazy from morphindex.morphology.repair import Repair


class _Decided(NamedTuple):
    """What a repair has settled. Each gives at least what is asked for."""

    lemmas: Callable[[list[str]], Mapping[str, str]]  # the repaired stem of each lemma
    # By base stem, each word's repaired stem, most frequent first.
    classes: Callable[[list[str]], Mapping[str, Mapping[str, str]]]


def repaired_stemmer(morphology: Morphology, base: Stemmer) -> tuple[Stemmer, tuple[str, ...]]:
    """With notes. It can stem for as long as the store is open, once the stems of the two others are current."""
    store, learned = morphology.store, morphology.stemmer
    made = cache(lambda: _made(Repair(morphology, base)))

    def stem(words: list[str]) -> list[str]:
        if is_current(store, stemmer):
            return _by_lemma(morphology, base, _stored(morphology, base, stemmer), learned.stem(words))
        decided, ids, stems = made(), known_ids(store, words), []
        for block in word_blocks(store, len(ids)):
            stems += _by_lemma(morphology, base, decided, morphology.stems_at(learned, ids[block]))
        return stems

    def finish(_: int) -> Tables:
        made.cache_clear()
        return []

    name, own = REPAIRED if base.name == SNOWBALL else f"{REPAIRED}:{base.name}", inputs_of("method:repair")
    version = f"{base.version}, repair {own['method:repair']} by {learned.version}"
    scope = stored_scope(store, name, version) or scope_of(store)
    inputs = learned.inputs | own | {f"stemmer:{other.name}": other.version for other in (base, learned)}
    stemmer = Stemmer(name, scope.marked(version), stem, inputs, finish)
    return stemmer, scope.notes("The repair")


def _made(repair: Repair) -> _Decided:
    lemmatised, classes = repair.lemmatised, dict[str, dict[str, str]]()
    lemmas = {lemmatised.words[at]: stem for at, stem in zip(lemmatised.owners.tolist(), repair.stems, strict=True)}
    if repair.scope.limit:  # else no lemma is left to look for its class
        for word, stem, own in zip(lemmatised.forms.words, repair.base_stems, repair.stems, strict=True):
            classes.setdefault(stem, {})[word] = own
    return _Decided(lambda _: lemmas, lambda _: classes)


def _stored(morphology: Morphology, base: Stemmer, repaired: Stemmer) -> _Decided:
    store, stored = morphology.store, stored_stemmers(morphology.store)
    ids = {"learned": morphology.id, "base": stored[base.name].id, "repaired": stored[repaired.name].id}

    def classes(stems: list[str]) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for stem, word, own in store.rows("morphology.repaired_classes", wanted={"word": stems}, **ids):
            found.setdefault(stem, {})[word] = own
        return found

    return _Decided(lambda own: dict(store.rows("morphology.repaired_lemmas", wanted={"word": own}, **ids)), classes)


def _by_lemma(morphology: Morphology, base: Stemmer, decided: _Decided, lemmas: list[str]) -> list[str]:
    """A lemma that the repair has not seen goes with the word of its base class that is spelled most like it."""
    seen, found = decided.lemmas(lemmas), {}
    if unseen := [lemma for lemma in dict.fromkeys(lemmas) if lemma not in seen]:
        stems, apart = base.stem(unseen), morphology.kept_apart
        classes = decided.classes(stems)
        for lemma, stem in zip(unseen, stems, strict=True):
            members = classes.get(stem, {lemma: stem})
            found[lemma] = lemma + MARK if lemma in apart else [*members.values()][closest_spelling(lemma, [*members])]
    return [found.get(lemma) or seen[lemma] for lemma in lemmas]
