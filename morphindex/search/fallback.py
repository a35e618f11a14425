"""What an engine does with a word that has no rule."""

import re
from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.search import lucene, postgres
from morphindex.settings import SNOWBALL, StemmerChoice
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import algorithms, snowball
from morphindex.stemmers.registry import find_stemmer
from morphindex.text.languages import library_code

_ALGORITHMS = dict(
    pair.split(":")
    for pair in "ar:arabic ca:catalan da:danish de:german el:greek en:english es:spanish et:estonian eu:basque "
    "fi:finnish fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian lt:lithuanian "
    "ne:nepali nl:dutch_porter no:norwegian pt:portuguese ro:romanian ru:russian sr:serbian sv:swedish "
    "ta:tamil tr:turkish yi:yiddish".split()
)
# The words that the older Snowball of Lucene 8 to 10, or of PostgreSQL 15, may stem otherwise than ours.
_UNSETTLED = {
    "danish": r"([chjqvwxz])\1",
    "english": r"^(univers|later|emerg|organ|inter|past|even|skis|[aeo](.)\2[ei]|.ying)|ogist",
    "estonian": "t$|tte",
    "finnish": "h.n",
    "french": "ais|oux|[ëï]|^ni",
    "german": "[aou]e|et.{0,5}$|erin|lns?$|ystem|ni(ss|ß)",
    "greek": "^ισα$",
    "hungarian": "[őűõû]",
    "italian": "^divano$",
    "lithuanian": "er",
    "norwegian": "ers|[sv]t$|s$|[êòóô]",
    "portuguese": "ç[ãõ]",
    "romanian": "[șțşţ]",
    "russian": "ё",
    "spanish": "cion$",
    "swedish": "et(s|en|ens|er)?$|öst",
    **dict.fromkeys(("basque", "nepali", "yiddish"), "."),  # not compared
}


class Fallback(NamedTuple):
    stemmer: Stemmer | None
    algorithm: str | None  # None for a stemmer of the user's own, which the configuration cannot name
    imitated: bool = False  # whether the engine has only a stemmer that is like it

    @property
    def is_users(self) -> bool:
        return bool(self.stemmer) and not self.algorithm

    @property
    def unsettled(self) -> re.Pattern[str]:
        return re.compile("." if self.imitated else _UNSETTLED.get(self.algorithm or "", "(?!)"))

    def stem(self, tokens: list[str]) -> list[str]:
        return self.stemmer.stem(tokens) if self.stemmer else tokens


def own_algorithm(lang: str) -> str | None:
    return _ALGORITHMS.get(library_code(lang, _ALGORITHMS.get) or "")


def choose_fallback(target: str, lang: str, choice: StemmerChoice | None, base: str = "") -> Fallback:
    """By default `base`, the stemmer behind the classes, if the engine has it, else the language's Snowball."""
    available = postgres.ALGORITHMS if target == "postgres" else lucene.ALGORITHMS
    name = choice.lower() if isinstance(choice, str) else choice
    if name == "none":
        return Fallback(None, None)
    if choice is not None and name != SNOWBALL and name not in algorithms():
        return Fallback(find_stemmer(choice, lang), None)
    if name is None and base in available:
        name = base
    # Snowball 3 gave the name `dutch` to another algorithm than the one that all the engines have.
    algorithm = own_algorithm(lang) if name in (None, SNOWBALL) else "dutch_porter" if name == "dutch" else name
    if isinstance(algorithm, str) and algorithm in available:
        return Fallback(snowball(algorithm), algorithm, (target, algorithm) == ("solr", "greek"))
    if choice is None:
        return Fallback(None, None)
    raise OptionError(f"{target} has no '{choice}' stemmer for '{lang}'. Use --fallback none, or another algorithm.")
