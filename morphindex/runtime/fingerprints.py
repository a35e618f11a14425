"""Short texts that change when a file, a package or a method does. Results record those of their inputs."""

import hashlib
import re
from functools import cache
from pathlib import Path
lazy from importlib import metadata

lazy import Stemmer

# Each input's fingerprint, under a key such as `file:/data/stems.tsv`. None: it is not there.
Inputs = dict[str, str | None]

_SIMILARITY = "store/edges similarity/profiles similarity/pools similarity/blend"
_MORPHOLOGY = (
    "evidence surroundings learning lemmas analogy alternations paradigms headed compounding cuts doubts derivation "
    "families lending"
)
# A method is its revision, and the numeric constants in these modules. Raise the revision with any other change to
# its results; tests/test_staleness.py notices one.
_METHODS = {
    "paper": (1, "similarity/network"),
    "similarity": (3, _SIMILARITY),
    "vectors": (3, f"{_SIMILARITY} similarity/embedding similarity/vectors"),
    "distortion": (1, "morphology/distortion"),
    "evaluation": (1, "runtime/bootstrap"),
    "morphology": (3, " ".join(f"morphology/{name}" for name in _MORPHOLOGY.split())),
    "repair": (3, "morphology/repair"),
}
_CONSTANTS = re.compile(r"^_?[A-Z][A-Z0-9_, ]* = ([-(\d].*?)(?: +#.*)?$", re.MULTILINE)


def inputs_of(*keys: str) -> Inputs:
    return {key: fingerprint(key) for key in keys}


def file_key(kind: str, path: str | Path) -> str:
    """`file` and `ratings` go by content, and `program` by size and time."""
    return f"{kind}:{Path(path).absolute()}"


def fingerprint(key: str) -> str | None:
    """Today's value. Keys come from an index, so nothing is run or contacted, and only regular files are read."""
    kind, _, name = key.partition(":")
    try:
        if kind in ("file", "ratings") and Path(name).is_file():
            with Path(name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if kind == "program":
            return f"{Path(name).stat().st_size} bytes at {Path(name).stat().st_mtime_ns}"
    except OSError, ValueError:
        return None
    if kind == "method" and name in _METHODS:
        return _method(name)
    return _package(name) if kind == "package" else None


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@cache
def _method(name: str) -> str:
    """The constants are read as text, since importing some of these modules takes longer than a query."""
    revision, modules = _METHODS[name]
    files = [Path(__file__).parents[1] / f"{module}.py" for module in modules.split()]
    constants = [value for file in files for value in _CONSTANTS.findall(file.read_text(encoding="utf-8"))]
    return f"{revision}.{digest(constants)[:8]}"


@cache
def _package(name: str) -> str | None:
    if name == "PyStemmer":  # every query uses it, and importing importlib.metadata would slow each one
        return Stemmer.version()
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError, ValueError:
        return None
