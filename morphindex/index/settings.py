"""The options that the measures share, checked."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import Any, NamedTuple, TypedDict

from morphindex.errors import OptionError
from morphindex.readers.files import FilePath
from morphindex.readers.words import listed_words
from morphindex.stemmers.registry import StemmerChoice, stemmer_files
from morphindex.stemmers.snowball import SNOWBALL

PAPER_MEASURES = ("dice", "context", "neighbour-max", "neighbour-squares")
APPLY_TO = ("targets", "contexts", "both")
NO_STEMMER = "none"

# What each option bears on. Any that a call's measures and command leave unused is refused.
STEMMING = ("stemmer", "rules", "apply_to")
NETWORK = ("n", "min_count", "vocabulary")  # of a list of neighbours, and of a ranking of rules
_USES = {
    "similarity": ("window",),
    "dice": (),
    "context": ("window",),
    "neighbour-max": (*NETWORK, "select_by", "score_by"),
    "neighbour-squares": (*NETWORK, "select_by", "score_by", "theta"),
    "vector": (),
}

WordList = FilePath | Iterable[str]


class Options(TypedDict, total=False):
    """The keyword arguments of the verbs that compute measures. `Settings` has their defaults."""

    n: int
    window: int
    min_count: int
    vocabulary: WordList | None
    stemmer: StemmerChoice | None
    rules: float | None
    apply_to: str | None
    select_by: str
    score_by: str | None
    theta: float


class Settings(NamedTuple):
    n: int = 100
    window: int = 1
    min_count: int = 5
    vocabulary: WordList | None = None
    stemmer: StemmerChoice | None = None  # None: no stemming, except Snowball within `similarity`
    rules: float | None = None
    apply_to: str | None = None
    select_by: str = "dice"
    score_by: str | None = None
    theta: float = 2.0
    given: frozenset[str] = frozenset()  # the options that the caller named

    @classmethod
    def of(cls, options: Options) -> "Settings":
        named: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        given = cls(**named, given=frozenset(named))
        if given.vocabulary is not None:  # a pipe or an iterator can be read only once
            given = given._replace(vocabulary=listed_words(given.vocabulary))
        for option, value in ("-n", given.n), ("--window", given.window), ("--min-count", given.min_count):
            at_least(option, value, 1)
        if not 0 < given.theta <= 50:
            raise OptionError(f"--theta is {given.theta}. Give a number above 0 and up to 50.")
        if given.rules is not None and not 0 <= given.rules <= 100:
            raise OptionError(f"--rules is {given.rules}. Give a percentage from 0 to 100.")
        one_of("--apply-to", given.apply_to, APPLY_TO)
        one_of("--select-by", given.select_by, PAPER_MEASURES[:2])
        one_of("--score-by", given.score_by, PAPER_MEASURES[:2])
        if given.rules is None and given.apply_to is None:
            return given
        if given.stemmer == NO_STEMMER:
            raise OptionError("--rules and --apply-to need a stemmer, but --stemmer is none. Leave one out.")
        return given._replace(stemmer=given.stemmer or SNOWBALL)

    def used_by(self, measures: Iterable[str]) -> set[str]:
        """The options that can change these measures' scores."""
        used = set(STEMMING)
        for measure in measures:
            used.update(_USES[measure])
            score_by = self.score_by or {"neighbour-max": "context"}.get(measure)
            if "select_by" in _USES[measure] and "context" in (self.select_by, score_by):
                used.add("window")
        return used

    def recorded(self, vocabulary: list[str] | None) -> dict[str, Any]:
        """As stored beside a result. A vocabulary is known by its size and digest."""
        digest = hashlib.sha256("\n".join(sorted(vocabulary or [])).encode()).hexdigest()[:12]
        fields = self._asdict() | {"vocabulary": None if vocabulary is None else f"{len(vocabulary)} words, {digest}"}
        del fields["stemmer"], fields["given"]
        return fields | {
            "rules": 100 if self.rules is None else self.rules,
            "apply_to": self.apply_to or "both",
        }


def input_files(stemmer: StemmerChoice | None, vocabulary: WordList | None = None) -> Iterator[FilePath]:
    """The files that these options name."""
    yield from stemmer_files(stemmer)
    if isinstance(vocabulary, str | PathLike):
        yield vocabulary


def one_of(option: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"{option} is '{value}'. Choose from {', '.join(choices)}.")


def at_least(option: str, value: int, least: int, most: int = 2**31 - 1) -> None:
    if not least <= value <= most:
        raise OptionError(f"{option} is {value}. Give a whole number from {least} to {most:,}.")
