"""The repaired stemmer of an open index, for the corpus's words and for any other."""

from morphindex.morphology.learned import Morphology
from morphindex.runtime.fingerprints import inputs_of
from morphindex.settings import REPAIRED, SNOWBALL
from morphindex.stemmers.base import Stemmer
from morphindex.store.stems import is_current, stored_stemmers
from morphindex.text.normalisation import closest_spelling
lazy from morphindex.morphology.overruling import MARK
lazy from morphindex.morphology.repair import Repair


def repaired_stemmer(morphology: Morphology, base: Stemmer) -> Stemmer:
    """It can stem for as long as the store is open. The stored stems of the two others must be current by then."""

    def stem(words: list[str]) -> list[str]:
        if is_current(morphology.store, stemmer):
            return _by_lemma(morphology, base, stemmer, morphology.stemmer.stem(words))
        repair = Repair(morphology, base)
        decided = dict(zip(repair.lemmatised.forms.words, repair.stems, strict=True))
        return [decided[word] for word in words]

    name, own = REPAIRED if base.name == SNOWBALL else f"{REPAIRED}:{base.name}", inputs_of("method:repair")
    version = f"{base.version}, repair {own['method:repair']} by {morphology.stemmer.version}"
    stemmer = Stemmer(name, version, stem, morphology.stemmer.inputs | own | {f"stemmer:{base.name}": base.version})
    return stemmer


def _by_lemma(morphology: Morphology, base: Stemmer, repaired: Stemmer, lemmas: list[str]) -> list[str]:
    """A lemma that the corpus lacks goes with the word of its base class that is spelled most like it."""
    store, stored = morphology.store, stored_stemmers(morphology.store)
    ids = {"learned": morphology.id, "base": stored[base.name].id, "repaired": stored[repaired.name].id}
    found: dict[str, str] = dict(store.rows("morphology.repaired_lemmas", wanted={"word": lemmas}, **ids))
    if unseen := [lemma for lemma in dict.fromkeys(lemmas) if lemma not in found]:
        stems, apart = base.stem(unseen), morphology.kept_apart
        classes: dict[str, dict[str, str]] = {}  # by base stem, each word's repaired stem, most frequent first
        for stem, word, own in store.rows("morphology.repaired_classes", wanted={"word": stems}, **ids):
            classes.setdefault(stem, {})[word] = own
        for lemma, stem in zip(unseen, stems, strict=True):
            members = classes.get(stem, {lemma: stem})
            found[lemma] = lemma + MARK if lemma in apart else [*members.values()][closest_spelling(lemma, [*members])]
    return [found[lemma] for lemma in lemmas]
