"""The repaired stemmer: a base stemmer, the audit of it on today's corpus, and the user's overrides."""

from typing import TYPE_CHECKING

from morphindex.fingerprints import inputs_of
from morphindex.measures.profiles import closest_spelling
from morphindex.readers.overrides import Overrides
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.snowball import SNOWBALL
from morphindex.store.audit import read_ranked, repaired_classes
from morphindex.store.connection import Store
from morphindex.store.staleness import corpus_print, overrides_of, overrides_print
from morphindex.store.stems import is_current, stored_stemmers

if TYPE_CHECKING:
    from morphindex.audit.repair import Repair


def repaired_stemmer(store: Store, base: Stemmer) -> Stemmer:
    """It can stem for as long as the store is open. The base's stored stems must be current by then."""
    overrides = overrides_of(store)
    decided: dict[str, str] = {}

    def stem(words: list[str]) -> list[str]:
        # Once the repair is stored, it has the answer for all but the overrides' words that the corpus lacks.
        if not decided and not (is_current(store, stemmer) and set(overrides.words).isdisjoint(words)):
            repair = start_repair(store, base, overrides)
            decided.update(zip(repair.corpus.words, repair.stems, strict=True))
        rest = [word for word in words if word not in decided]
        followed = dict(zip(rest, _followed(store, base, stemmer, rest), strict=True)) if rest else {}
        return [decided.get(word) or followed[word] for word in words]

    name = "repaired" if base.name == SNOWBALL else f"repaired:{base.name}"
    own = {"corpus": corpus_print(store), "overrides": overrides_print(overrides), **inputs_of("method:repair")}
    version = f"{base.version}, repair {own['method:repair']} of corpus {own['corpus']}, overrides {own['overrides']}"
    stemmer = Stemmer(name, version, stem, own | {f"stemmer:{base.name}": base.version})
    return stemmer


def start_repair(store: Store, base: Stemmer, overrides: Overrides) -> "Repair":
    """Read all that an audit needs, so that the store can close before the work."""
    from morphindex.audit.corpus import Corpus
    from morphindex.audit.repair import Repair

    corpus = Corpus(*read_ranked(store, stored_stemmers(store)[base.name]), store.header.language)
    unseen = sorted(set(overrides.words).difference(corpus.words))
    return Repair(corpus.extended(unseen, base.stem(unseen)), overrides)


def _followed(store: Store, base: Stemmer, repaired: Stemmer, words: list[str]) -> list[str]:
    """A word goes with the stored word of its base class that is spelled most like it, which may be itself."""
    stems, stored = base.stem(words), stored_stemmers(store)
    classes = repaired_classes(store, stored[base.name], stored[repaired.name], stems)

    def label(word: str, stem: str) -> str:
        members = classes.get(stem, {word: stem})
        return members.get(word) or list(members.values())[closest_spelling(word, list(members))]

    return list(map(label, words, stems))
