"""The inputs of results and stemmers that morphindex 0.1.0 stored, as far as they follow from what it did record."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from morphindex.errors import MorphindexError
from morphindex.fingerprints import Inputs
from morphindex.stemmers.registry import find_stemmer, repaired_base

# The fingerprints of that release's methods.
_METHODS = {
    "paper": "1.4f53cda1",
    "similarity": "1.e62d4656",
    "vectors": "1.d3cc49ae",
    "distortion": "1.ab45b855",
    "evaluation": "1.52d1fe41",
}
_UNKNOWN: Inputs = {"unrecorded": "unknown"}


def run_inputs(
    kind: str, name: str, settings: dict[str, Any], corpus: int, stemmer: str | None, version: str | None
) -> Inputs:
    """`version` is the stemmer's stored one. When that changed, the run's corpus was set to -1."""
    measure = settings.get("measure", name)
    if measure == "vector" or kind == "sweep" or 0 < settings.get("rules", 100) < 100:
        return _UNKNOWN  # which vectors, or which ranking, cannot be told
    methods = [kind if kind in _METHODS else "similarity" if measure == "similarity" else "paper"]
    methods += ["evaluation"] * (kind == "evaluate")
    inputs: Inputs = {"corpus": str(corpus), **{f"method:{method}": _METHODS[method] for method in methods}}
    return inputs | ({f"stemmer:{stemmer}": version} if stemmer else {})


def stemmer_inputs(name: str, version: str, lang: str) -> Inputs:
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
