"""The options of the commands: their defaults, their choices and the checks on them. It loads no numeric library."""

import hashlib
import os
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from morphindex.errors import OptionError

FilePath = str | os.PathLike[str]
WordList = FilePath | Iterable[str]
Names = str | Iterable[str]
type Where = str | Iterable[str | Condition] | Mapping[str, object]
StemmerChoice = str | Callable[[str], str | None]
# Called with the work done so far and the total, where that is known.
Progress = Callable[[float, float | None], None]

SNOWBALL, LEARNED, REPAIRED, NO_STEMMER = "snowball", "learned", "repaired", "none"
# With fewer tokens than this, a word's scores owe more to chance than to its meaning.
RARE = 20
MAX_DIMENSIONS, MAX_SPAN = 1000, 1000

PAPER_MEASURES = ("dice", "context", "neighbour-max", "neighbour-squares")
MEASURES = ("similarity", *PAPER_MEASURES, "vector")
NEIGHBOUR_MEASURES = ("dice", "context", "similarity", "vector")
ASSOCIATIONS = ("log_dice", "mi", "t_score", "log_likelihood", "together")
APPLY_TO = ("targets", "contexts", "both")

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

_FLAGS = {"n": "-n", "stemmers": "--stemmer"}


class Default:
    """What holds where an option is not given, on the command line and in Python."""

    db, wait = "morphindex.duckdb", 5.0
    memory_limit = "4GB"
    n, window, min_count, theta = 100, 1, 5, 2.0
    apply_to, select_by, neighbours_by, stored_by = "both", "dice", "similarity", "dice"
    explained_contexts, concordance_lines, concordance_width = 10, 25, 50
    span, collocates_by, table_rows, seed = 5, "log_dice", 50, 0
    max_words, dimensions = 200_000, 200
    scale, evaluate_by, sweep_by, sweep_step = "bounded", "spearman", "pearson", 10
    audit_rows, report_merges, synonym_pairs, changed_queries = 50, 200, 1000, 20
    port, suggestions = 8470, 8
    export_size, changed_matches = "1MB", 50
    harvest_from, harvest_limit, harvest_min_count = "mediawiki", 1000, 1
    column, field, timeout, retries = "text", "text", 30.0, 3
    features, regressor, shown_regressor, cleaning = ("bigrams", "tfidf-cosine"), "ensemble", "nb", "standard"


class Condition(NamedTuple):
    field: str
    operator: str
    value: str
    by_path: bool = True  # whether a source may also be named by another path to its file, or to its folder

    def __str__(self) -> str:
        return f"{self.field}{self.operator}{self.value}"[:200]


def conditions_of(where: Where | None, option: str = "--where") -> tuple[Condition, ...]:
    """From `FIELD=VALUE` and its like, a list of those, or a mapping from fields to the values that they must have."""
    if isinstance(where, Mapping):
        return tuple(Condition(str(field), "=", str(value)) for field, value in where.items())
    conditions = []
    for text in where if isinstance(where, Iterable) and not isinstance(where, str) else [where] * (where is not None):
        if isinstance(text, Condition):
            conditions.append(text)
            continue
        field, operator, value = [*re.split("(<=|>=|!=|==|[<>=])", str(text), maxsplit=1), "", ""][:3]
        if not (field.strip() and (value := value.strip())) or value[0] in "<>=":
            raise OptionError(f"{option} is '{text!s:.100}'. Give FIELD=VALUE, or <, <=, >, >= or != in place of =.")
        unquoted = value[1:-1] if value[0] in "'\"" and value[1:].endswith(value[0]) else value
        conditions.append(Condition(field.strip(), operator.replace("==", "="), unquoted))
    return tuple(conditions)


class Settings(NamedTuple):
    """The options that the measures share."""

    n: int = Default.n
    window: int = Default.window
    min_count: int = Default.min_count
    vocabulary: WordList | None = None
    stemmer: StemmerChoice | None = None  # None: no stemming, except Snowball within `similarity`
    rules: float | None = None
    apply_to: str | None = None
    select_by: str = Default.select_by
    score_by: str | None = None  # None: context for the maximum, and Dice for the squares
    theta: float = Default.theta
    where: tuple[Condition, ...] = ()
    given: frozenset[str] = frozenset()  # the options that the caller named

    @classmethod
    def of(cls, *first: Any, **others: Any) -> Settings:
        """Check the options: the first ones in their order above, and others by name. None means not given."""
        options = dict(zip(cls._fields, first, strict=False)) | others
        where = conditions_of(options.pop("where", None))
        named = {name: value for name, value in options.items() if value is not None}
        given = cls(**named, where=where, given=frozenset(named))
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

    def with_stemmer(self, stemmer: StemmerChoice) -> Settings:
        given = {name: getattr(self, name) for name in self.given}
        return self.of(**given | {"stemmer": stemmer})._replace(where=self.where)

    def scored_by(self, measure: str) -> str:
        """What scores a word against the other's neighbours."""
        return self.score_by or ("context" if measure == "neighbour-max" else "dice")

    def used_by(self, measures: Iterable[str]) -> set[str]:
        """The options that can change these measures' scores."""
        used = set(STEMMING)
        for measure in measures:
            used.update(_USES[measure])
            if "select_by" in _USES[measure] and "context" in (self.select_by, self.scored_by(measure)):
                used.add("window")
        return used

    def recorded(self, vocabulary: list[str] | None) -> dict[str, Any]:
        """As stored beside a result. A vocabulary is known by its size and digest."""
        digest = hashlib.sha256("\n".join(sorted(vocabulary or [])).encode()).hexdigest()[:12]
        fields = self._asdict() | {"vocabulary": None if vocabulary is None else f"{len(vocabulary)} words, {digest}"}
        del fields["stemmer"], fields["where"], fields["given"]
        return fields | {
            "rules": 100 if self.rules is None else self.rules,
            "apply_to": self.apply_to or Default.apply_to,
        }


def one_of(option: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"{option} is '{value}'. Choose from {', '.join(choices)}.")


def at_least(option: str, value: int | None, least: int, most: int = 2**31 - 1) -> None:
    if value is not None and not least <= value <= most:
        raise OptionError(f"{option} is {value}. Give a whole number from {least} to {most:,}.")


def bytes_in(size: str) -> int:
    """Those of a size such as 2GB or 1.5 MiB, and 0 for what is no size."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *(?:([KMGT])(I?))?B?", size.strip().upper())
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " KMGT".index(found[2] or " ")) if found else 0


def refuse_idle(where: str, options: Mapping[str, object], used: Container[str] = ()) -> None:
    """The one rule for options. Refuse any of the `options` that is given, and is not `used`.

    None and False mean not given.
    """
    for name, value in options.items():
        if value is not None and value is not False and name not in used:
            flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
            raise OptionError(f"{flag} has no effect {where}. Leave it out.")


def chosen(option: str, names: Names, choices: tuple[str, ...]) -> tuple[str, ...]:
    """The distinct choices in a list, or in strings with commas."""
    known = {choice.lower(): choice for choice in choices}
    parts = [part.strip() for part in (names if isinstance(names, str) else ",".join(names)).split(",")]
    if unknown := [part for part in parts if part.lower() not in known]:
        raise OptionError(f"{option} names '{unknown[0]}'. Choose from {', '.join(choices)}.")
    return tuple(dict.fromkeys(known[part.lower()] for part in parts))


def one_choice(option: str, name: str, choices: tuple[str, ...]) -> str:
    first, *others = chosen(option, name, choices)
    if others:
        raise OptionError(f"{option} is '{name}'. Choose one of {', '.join(choices)}.")
    return first
