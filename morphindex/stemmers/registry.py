"""Stemmers by name."""

from collections.abc import Callable, Iterator
from os import PathLike
from pkgutil import resolve_name

from morphindex.errors import StemmerError
from morphindex.settings import LEARNED, NO_STEMMER, REPAIRED, SNOWBALL, FilePath, StemmerChoice, WordList
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import algorithms, language_stemmer, snowball
lazy from morphindex.stemmers.external import command_files

# Each factory takes the language. Modules are named, not imported, so that only the one in use loads.
_NAMED = {
    "simplemma": "packaged:simplemma",
    "cistem": "packaged:cistem",
    "arlstem": "arabic:arlstem",
    "isri": "arabic:isri",
    "assem": "arabic:assem",
    "tashaphyne-stem": "arabic:tashaphyne_stem",
    "tashaphyne-root": "arabic:tashaphyne_root",
    "qalsadi": "arabic:qalsadi",
    "alkhalil": "arabic:alkhalil",
    "farasa-stem": "arabic:farasa_stem",
    "farasa-lemma": "arabic:farasa_lemma",
    "khoja": "arabic:khoja",
}
# Each factory takes what follows the colon, and the language.
_PREFIXED = {
    "table": "external:table_stemmer",
    "command": "external:command_stemmer",
    "opensearch": "analyser:analyser_stemmer",
    "elasticsearch": "analyser:analyser_stemmer",
}


def find_stemmer(choice: StemmerChoice, lang: str) -> Stemmer:
    """The stemmer that a name, `table:FILE`, `command:PROGRAM`, `opensearch:URL` or a function stands for."""
    if isinstance(choice, Stemmer):
        return choice
    if callable(choice):
        return _factory("external:function_stemmer")(choice)
    if not isinstance(choice, str):
        raise StemmerError(f"Expected a stemmer's name or a function, but found a {type(choice).__name__}.")
    kind, colon, argument = choice.partition(":")
    name = kind.lower()
    if colon and name in _PREFIXED:
        return _factory(_PREFIXED[name])(argument, lang)
    if not colon and name in _NAMED:
        return _factory(_NAMED[name])(lang)
    if not colon and name in algorithms():
        return snowball(name)
    if name == SNOWBALL:
        if stemmer := language_stemmer(lang):
            return stemmer
        raise StemmerError(f"Snowball has no stemmer for '{lang}'. Use table:FILE or command:PROGRAM.")
    if needs_corpus(choice):
        raise StemmerError(f"The stemmer '{name}' is made from an index, and cannot be used here.")
    # What follows a mistyped prefix may hold a password.
    raise StemmerError(
        f"Unknown stemmer '{kind}{colon}'. Use snowball, learned, repaired, an algorithm such as porter or german, "
        f"{', '.join(_NAMED)}, table:FILE, command:PROGRAM or opensearch:URL."
    )


def is_stemmer(choice: object) -> bool:
    """Whether it is a stemmer's name, and so no file's."""
    names = {*_NAMED, *_PREFIXED, *algorithms(), SNOWBALL, LEARNED, REPAIRED, NO_STEMMER}
    return isinstance(choice, str) and choice.partition(":")[0].lower() in names


def repaired_base(choice: StemmerChoice | None) -> str | None:
    """The stemmer that `repaired` or `repaired:NAME` builds on. None for any other choice."""
    kind, _, base = choice.partition(":") if isinstance(choice, str) else ("", "", "")
    return base or SNOWBALL if kind.lower() == REPAIRED else None


def learned_lexicon(choice: StemmerChoice | None) -> str | None:
    """What follows `learned:`, which for `learned` is empty. None for any other choice."""
    kind, _, lexicon = choice.partition(":") if isinstance(choice, str) else ("", "", "")
    return lexicon if kind.lower() == LEARNED else None


def needs_corpus(choice: StemmerChoice | None) -> bool:
    return bool(repaired_base(choice)) or learned_lexicon(choice) is not None


def input_files(*stemmers: StemmerChoice | None, vocabulary: WordList | None = None) -> Iterator[FilePath]:
    """The files that these options read or run."""
    if isinstance(vocabulary, str | PathLike):
        yield vocabulary
    for choice in stemmers:
        if isinstance(choice, str):
            base = repaired_base(choice) or choice
            kind, _, argument = (learned_lexicon(base) or base).partition(":")
            if kind.lower() == "table":
                yield argument
            elif kind.lower() == "command":
                yield from command_files(argument)


def _factory(place: str) -> Callable[..., Stemmer]:
    return resolve_name(f"morphindex.stemmers.{place}")
