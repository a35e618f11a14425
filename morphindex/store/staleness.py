"""The one judge of staleness.

A stored result or stemmer records a fingerprint of each of its inputs, and is stale while any of them differs from
today's. Every commit stores the verdicts, for the views that plain SQL clients read.

| Key | Fingerprint of |
|---|---|
| `corpus`, `overrides` | The snippets, and the user's decisions |
| `stemmer:NAME` | Its stored version, while its own inputs hold |
| `ranking:NAME` | The settings that its rules are ranked under |
| `vectors`, `current vectors` | The stored vectors; and those, while they are not stale |
| `file:`, `ratings:`, `program:`, `package:`, `method:` | See `runtime/fingerprints.py` |
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import MorphindexError
from morphindex.files.overrides import Overrides, overrides_path, read_overrides
from morphindex.runtime.fingerprints import Inputs, digest, fingerprint
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import find_stemmer, repaired_base
from morphindex.store.database import Database

_CAUSES = {
    "corpus": "the corpus has changed",
    "overrides": "the overrides have changed",
    "stemmer": "the stemmer has changed",
    "ranking": "the ranking of rules has changed",
    "method": "morphindex's method has changed",
    "unrecorded": "an earlier morphindex did not record their inputs",
}

# The fingerprints of the methods of morphindex 0.1.0, which stored results without those of their inputs.
_FIRST_METHODS = {
    "paper": "1.4f53cda1",
    "similarity": "1.e62d4656",
    "vectors": "1.d3cc49ae",
    "distortion": "1.ab45b855",
    "evaluation": "1.52d1fe41",
}
_UNKNOWN: Inputs = {"unrecorded": "unknown"}


class Run(NamedTuple):
    """One stored result."""

    id: int
    kind: str
    name: str
    stemmer: str | None
    settings: dict[str, Any]
    made_from: Inputs
    cause: str | None  # why it is stale

    @property
    def stale(self) -> bool:
        return self.cause is not None


class Staleness:
    """The verdicts on one open index, as of its last commit. Each is reached on first use."""

    def __init__(self, store: Database) -> None:
        self._store = store
        self._new: dict[int | str, Inputs] = {}  # by run id or stemmer name
        self._today: Inputs = {}
        self.adopted: dict[str, Stemmer] = {}
        self.unstored = False  # whether a verdict so far differs from what the views say

    def runs(self, kind: str | None = None, name: str | None = None) -> list[Run]:
        """Newest first."""
        return [self._judged(row) for row in self._runs if kind in (None, row[1]) and name in (None, row[2])]

    def is_stale(self, stemmer: str) -> bool:
        _, next_word, marked = self._stemmers[stemmer]
        stale = next_word < self._store.header.next_word or self._cause(self._inputs_of(stemmer)) is not None
        self.unstored |= stale != marked
        return stale

    def note_run(self, run: int, made_from: Inputs) -> None:
        self._new[run] = made_from
        vars(self).pop("_runs", None)  # an id that was freed may be in use again

    def adopt(self, stemmer: Stemmer) -> None:
        """Take a loaded stemmer's word for its inputs. Its table may have moved, or have gained only a comment."""
        self.adopted[stemmer.name] = stemmer

    def store_verdicts(self) -> None:
        """Within a transaction, after its other changes."""
        later = self.after_commit()
        later._new = self._new
        verdicts = later._verdicts()
        self._store.run("staleness.clear")
        self._store.run("staleness.add", verdicts=verdicts)

    def show_verdicts(self) -> None:
        """Have the views give today's verdicts on this connection, without writing to the index."""
        verdicts = self._verdicts()
        if self.unstored:
            self._store.run("staleness.shadow")
            self._store.run("staleness.add", verdicts=verdicts)
            self._store.run_temporary("staleness.views")

    def after_commit(self) -> Staleness:
        later = Staleness(self._store)
        later.adopted = self.adopted
        return later

    def _verdicts(self) -> dict[str, Any]:
        rows = [(run.id, "", run.made_from, run.stale) for run in self.runs()]
        rows += [(0, name, self._inputs_of(name), self.is_stale(name)) for name in self._stemmers]
        return {
            "run_id": np.array([row[0] for row in rows], np.int32),
            "stemmer": [row[1] for row in rows],
            "made_from": [json.dumps(row[2]) for row in rows],
            "stale": np.array([row[3] for row in rows], np.int8),
        }

    @cached_property
    def _runs(self) -> list[tuple[Any, ...]]:
        return self._store.rows("staleness.runs")

    @cached_property
    def _stemmers(self) -> dict[str, list[Any]]:
        return {name: rest for name, *rest in self._store.rows("staleness.stemmers")}

    @cached_property
    def _records(self) -> dict[int | str, Inputs]:
        rows = self._store.rows("staleness.records")
        return {owner if of_stemmer else int(owner): json.loads(inputs) for owner, of_stemmer, inputs in rows}

    def _judged(self, row: tuple[Any, ...]) -> Run:
        run_id, kind, name, stemmer, settings, corpus, marked = row
        settings, made_from = json.loads(settings), self._new.get(run_id) or self._records.get(run_id)
        if made_from is None:
            version = self._stemmers.get(stemmer, [None])[0]
            made_from = _unrecorded_run(kind, name, settings, corpus, stemmer, version)
        run = Run(run_id, kind, name, stemmer, settings, made_from, self._cause(made_from))
        self.unstored |= run.stale != marked
        return run

    def _inputs_of(self, name: str) -> Inputs:
        version, stemmer = self._stemmers[name][0], self.adopted.get(name)
        if stemmer and stemmer.version == version:
            self.unstored |= self._records.get(name, stemmer.inputs) != stemmer.inputs
            return stemmer.inputs
        if name not in self._records:
            self._records[name] = _unrecorded_stemmer(name, version, self._store.header.language)
        return self._records[name]

    def _cause(self, made_from: Inputs) -> str | None:
        for key, then in made_from.items():
            if key not in self._today:
                self._today[key] = self._fingerprint(key)
            (kind, _, name), now = key.partition(":"), self._today[key]
            # Without a stored ranking, or the file of ratings, there is nothing that the result could contradict.
            if now != then if now is not None else kind not in ("ranking", "ratings"):
                deeper = self._cause(self._inputs_of(name)) if kind == "stemmer" and name in self._stemmers else None
                return deeper or _CAUSES.get(kind, f"{name or 'an input'} has changed")
        return None

    def _fingerprint(self, key: str) -> str | None:
        store = self._store
        kind, _, name = key.partition(":")
        if kind == "corpus":
            return corpus_print(store)
        if kind == "overrides":
            try:
                return overrides_print(overrides_of(store))
            except MorphindexError:
                return None
        if kind == "stemmer":
            holds = name in self._stemmers and not self._cause(self._inputs_of(name))
            return self._stemmers[name][0] if holds else None
        if kind == "ranking":
            return next((ranking_print(run.settings) for run in self.runs("distortion") if run.stemmer == name), None)
        if kind in ("vectors", "current vectors"):
            runs = [run for run in self.runs("vectors") if kind == "vectors" or not run.stale]
            return vectors_print(runs[0]) if runs else None
        return fingerprint(key)


def overrides_of(store: Database) -> Overrides:
    return read_overrides(overrides_path(store.home), store.header.language)


def corpus_print(store: Database) -> str:
    return str(store.header.corpus_version)


def overrides_print(overrides: Overrides) -> str:
    return digest(tuple(overrides))


def ranking_print(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True)


def vectors_print(run: Run) -> str:
    """The same for vectors that are made again from the same."""
    return digest(json.dumps([run.stemmer, run.settings, run.made_from], sort_keys=True))


def _unrecorded_run(
    kind: str, name: str, settings: dict[str, Any], corpus: int, stemmer: str | None, version: str | None
) -> Inputs:
    """The inputs of a result of morphindex 0.1.0, as far as they follow from what that did record.

    `version` is the stemmer's stored one. When that changed, the run's corpus was set to -1.
    """
    measure = settings.get("measure", name)
    if measure == "vector" or kind == "sweep" or 0 < settings.get("rules", 100) < 100:
        return _UNKNOWN  # which vectors, or which ranking, cannot be told
    methods = [kind if kind in _FIRST_METHODS else "similarity" if measure == "similarity" else "paper"]
    methods += ["evaluation"] * (kind == "evaluate")
    inputs: Inputs = {"corpus": str(corpus), **{f"method:{method}": _FIRST_METHODS[method] for method in methods}}
    return inputs | ({f"stemmer:{stemmer}": version} if stemmer else {})


def _unrecorded_stemmer(name: str, version: str, lang: str) -> Inputs:
    kind, colon, argument = name.partition(":")
    if repaired_base(name):
        return _UNKNOWN
    if kind == "command" or (kind == "table" and Path(argument).is_file()):
        with suppress(MorphindexError):
            stemmer = find_stemmer(name, lang)  # this runs nothing
            return stemmer.inputs if stemmer.version == version else _UNKNOWN
    if kind in ("command", "table"):
        return _UNKNOWN
    package = None if colon else re.search(r"([A-Za-z]+) (\d\S*)", version)
    return {f"package:{package[1]}": package[2]} if package else {}
