"""A user's own stemmer: a table, a command or a Python function."""

import shlex
import shutil
import subprocess
import uuid
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from morphindex.errors import StemmerError
from morphindex.files.lists import read_stem_table
from morphindex.runtime import interrupt
from morphindex.runtime.fingerprints import Inputs, digest, file_key, inputs_of
from morphindex.stemmers.base import Stemmer, word_by_word
from morphindex.text.normalisation import normalise_all
from morphindex.text.packed import PackedWords


def table_stemmer(path: str, lang: str) -> Stemmer:
    """Words that the table lacks stay as they are."""
    inputs, table = table_inputs(path), read_stem_table(path, lang)

    def stems(words: list[str]) -> list[str | None]:
        # Older text rules spelled some words otherwise.
        return list(map(table.get, normalise_all(PackedWords.of(words), lang).tolist()))

    return Stemmer(f"table:{path}", digest(sorted(table.items())), stems, inputs)


def table_inputs(path: str) -> Inputs:
    return inputs_of(*(file_key("file", file) for file in _regular([path])))


def command_stemmer(command: str, lang: str) -> Stemmer:
    """Run a program, without a shell, that answers each line of its input with one line."""
    arguments = _arguments(command)

    def run(words: list[str]) -> list[str]:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe)
            with process, interrupt.always(process.kill):
                out, err = process.communicate("\n".join(words).encode() + b"\n")
            lines = [line.decode().strip() for line in out.splitlines()]
        except (OSError, UnicodeDecodeError) as error:
            raise StemmerError(f"The stemmer command '{command}' failed: {error}") from error
        if process.returncode:
            said = err.decode(errors="replace").strip().rpartition("\n")[2]
            raise StemmerError(f"The stemmer command '{command}' exited with {process.returncode}. {said[:200]}")
        return lines

    # Editing the program, or a file that its command line names, makes it another version.
    files = command_files(command)
    marks = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return Stemmer(f"command:{command}", digest(marks), run, inputs_of(*(file_key("program", file) for file in files)))


def command_files(command: str) -> list[Path]:
    program, *arguments = _arguments(command)
    return _regular([shutil.which(program) or "", *arguments])


def _arguments(command: str) -> list[str]:
    try:
        return shlex.split(command) or [""]
    except ValueError as error:
        raise StemmerError(f"The stemmer command '{command}' cannot be split into words: {error}.") from error


def _regular(names: list[str]) -> list[Path]:
    return list(filter(Path.is_file, map(Path, names)))


@lru_cache(maxsize=64)
def function_stemmer(function: Callable[[str], str | None]) -> Stemmer:
    """Nothing tells whether a function is the one that an earlier process used, so each gets a new version."""
    name = getattr(function, "__qualname__", type(function).__qualname__).rpartition("<locals>.")[2]
    return word_by_word(f"python:{name}", uuid.uuid4().hex, function)
