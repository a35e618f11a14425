"""All that a request can ask of an index: each view is one call on `Index`, and so one command."""

import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from morphindex.errors import OptionError
from morphindex.files.serialising import CONTROL
from morphindex.settings import LEARNED, Condition, conditions_of, one_of

MAX_SHOWN, MAX_DOWNLOADED, MAX_TEXT, MAX_CONDITIONS = 1000, 100_000, 2000, 20
# Each lane has workers of its own, so that a long call holds up no short one.
QUICK, COUNTING, COMPARING, LEARNING = "quick", "counting", "comparing", "learning"
ENGINES = {"opensearch": "json", "elasticsearch": "json", "solr": "txt", "postgres": "sql"}


def _text(name: str, value: str) -> str:
    if len(value) > MAX_TEXT:
        raise OptionError(f"`{name}` has {len(value):,} characters. Give at most {MAX_TEXT:,}.")
    return CONTROL.sub(" ", value).strip()


def _number(most: int) -> Callable[[str, str], int]:
    def parse(name: str, value: str) -> int:
        if not (value.isascii() and value.isdigit() and len(value) < 12 and int(value) <= most):
            raise OptionError(f"`{name}` is '{value[:40]}'. Give a whole number up to {most:,}.")
        return int(value)

    return parse


def _choice(*choices: str) -> Callable[[str, str], str]:
    def parse(name: str, value: str) -> str:
        one_of(f"`{name}`", value[:40], choices)
        return value

    return parse


# No parameter takes a path, a program or SQL. That is why `stemmer` has one value.
_PARAMETERS: dict[str, Callable[[str, str], object]] = {
    **dict.fromkeys("word other pattern text sort show by step field".split(), _text),
    **dict.fromkeys("width left right n size".split(), _number(MAX_SHOWN)),
    **dict.fromkeys("seed min_count".split(), _number(10**9)),
    **dict.fromkeys("limit sample".split(), _number(MAX_DOWNLOADED)),
    "exact": lambda name, value: value != "0",
    "stemmer": _choice(LEARNED),
    "measure": _choice("similarity", "dice", "context"),
    "to": _choice(*ENGINES),
    "only": _choice("joins", "approved"),
}


def parameters_of(query: list[tuple[str, str]]) -> dict[str, Any]:
    """Those that are known and not empty, each checked and of its type."""
    given = [(name, value) for name, value in query if value.strip()]
    found = {name: _PARAMETERS[name](name, value) for name, value in given if name in _PARAMETERS}
    for name in "where", "against":
        # A form gives a condition in three parts.
        parts = [dict(given).get(f"{name}-{part}", "") for part in ("field", "operator", "value")]
        texts = [value for key, value in given if key == name] + ["".join(parts)] * bool(parts[2])
        if len(texts) > MAX_CONDITIONS:
            raise OptionError(f"`{name}` has {len(texts)} conditions. Give at most {MAX_CONDITIONS}.")
        conditions = conditions_of([_text(name, text) for text in texts], f"`{name}`")
        found[name] = tuple(dict.fromkeys(own._replace(by_path=False) for own in conditions))
    return {name: value for name, value in found.items() if value not in ("", ())}


def spelled(condition: Condition) -> str:
    """So that `conditions_of` gives it back."""
    field, operator, value, _ = condition
    is_plain = value == value.strip() and value[:1] not in "<>='\""
    return f"{field}{operator}{value}" if is_plain else f"{field}{operator}'{value}'"


class Call(NamedTuple):
    method: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    def command(self, db: Path) -> str:
        flags: list[str] = []
        for name, given in self.options.items():
            flag = "-n" if name == "n" else f"--{name.replace('_', '-')}"
            for value in map(spelled, given) if isinstance(given, tuple) else [given]:
                flags += [flag] if value is True else [flag, str(value)]
        words, flags = list(self.arguments), [*flags, "--db", str(db)]
        rest = [*flags, "--", *words] if any(word.startswith("-") for word in words) else [*words, *flags]
        return shlex.join(["morphindex", self.method, *rest])


class View(NamedTuple):
    method: str
    lane: str
    arguments: str = ""  # the names of parameters. The first is needed
    options: str = ""
    defaults: Mapping[str, Any] = {}
    learns: bool = False  # whether it needs the morphology under any options
    lasting: bool = False  # whether its answer is kept while the overrides change

    def takes(self, name: str) -> bool:
        return name in f"{self.arguments} {self.options}".split()

    def learns_for(self, call: Call) -> bool:
        return self.learns or "stemmer" in call.options

    def call(self, parameters: Mapping[str, Any]) -> Call:
        given = {name: value for name, value in parameters.items() if value is not None and value is not False}
        names = self.arguments.split()
        if names and names[0] not in given and names[0] != "pattern":
            raise OptionError("Type a word in the search box.")
        options = {name: given[name] for name in self.options.split() if given.get(name, ()) != ()}
        arguments = tuple(given[name] for name in names if name in given)
        if self.method == "export":
            options |= {"out": f"morphindex.{ENGINES['solr']}"} if given.get("to") == "solr" else {"inline": True}
        return Call(self.method, arguments, {**self.defaults, **options})


def _audit(**asked: bool) -> View:
    return View("audit", LEARNING, "", "limit where", {**asked, "limit": 100}, learns=True, lasting=True)


VIEWS = {
    "concordance": View(
        "concordance",
        QUICK,
        "word other",
        "left right stemmer exact sort sample seed show width limit where",
        {"width": 70, "limit": 50},
    ),
    "forms": View("analyse", QUICK, "word", "where", {"forms": True}, learns=True),
    "analyse": View("analyse", QUICK, "", "text where", learns=True),
    "suggestions": View("suggest", QUICK, "word"),
    "words": View("words", COUNTING, "pattern", "size stemmer min_count limit where", {"limit": 50}),
    "keywords": View("keywords", COUNTING, "", "where against stemmer min_count limit", {"limit": 50}),
    "collocates": View("collocates", COUNTING, "word other", "left right by stemmer limit where", {"limit": 50}),
    "trend": View("trend", COUNTING, "word other", "by step stemmer where"),
    "field": View("stats", COUNTING, "", "field where", {"field": "source"}),
    "corpus": View("stats", COUNTING, "", "where"),
    "neighbours": View("neighbours", COMPARING, "word", "measure n stemmer where", {"n": 50}),
    "compare": View("explain", COMPARING, "word other", "stemmer where"),
    "splits": _audit(),
    "joins": _audit(missed=True),
    "compounds": _audit(compounds=True),
    "examples": View("examples", LEARNING, "contexts", "where", lasting=True),
    "export": View("export", LEARNING, "", "to only field where", {"to": "opensearch"}, learns=True),
}
