"""Word and sentence similarity, and stemmer audits, from an incremental DuckDB index."""

import gc
import io
import logging
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

lazy import click

from morphindex.errors import MorphindexError, without_credentials
from morphindex.runtime import interrupt
lazy from morphindex.cli.output import note

# In the order of `--help`. Each is a command or a group of them, in commands.py unless another module is named.
COMMANDS = (
    "ingest harvest remove similar neighbours explain concordance words keywords collocates trend analyse affixes "
    "materialize distortion evaluate sweep audit relevance export diff report serve sts sql stats check compact"
).split()
_MODULES = {"sts": "sentences", **dict.fromkeys("concordance words keywords collocates trend".split(), "usage")}


def build(names: Iterable[str] = COMMANDS) -> click.Group:
    """Click loads only here, so that Ctrl-C is handled before anything slow begins."""

    class Group(click.Group):
        def list_commands(self, ctx: Any) -> list[str]:
            return list(self.commands)

        def invoke(self, ctx: Any) -> Any:
            try:
                return super().invoke(ctx)
            except Exception as error:
                if isinstance(message := getattr(error, "message", None), str):  # a usage error repeats what was typed
                    error.message = without_credentials(message)  # type: ignore[attr-defined]
                raise

    modules = {name: f"morphindex.cli.{_MODULES.get(name, 'commands')}" for name in names}
    return Group(commands=[getattr(import_module(module), name) for name, module in modules.items()], help=__doc__)


def run(arguments: list[str]) -> None:
    """Run one command line. Only the command that it names is set up, which keeps a query quick."""
    failure = 2 if arguments[:1] == ["diff"] else 1  # its 1 says that there are differences
    try:
        app = build([name for name in arguments[:1] if name in COMMANDS] or COMMANDS)
        app(arguments, prog_name="morphindex")
    except MorphindexError as error:
        note(f"Error: {error}")
        sys.exit(failure)
    except OSError as error:  # the library explains its own, so one without a path is of stdout
        note(f"Error: {error.filename or 'The output cannot be written'}: {error.strerror or error}.")
        sys.exit(failure)


def main() -> None:
    interrupt.install()
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # or its idle threads spin on the cores after loading
    # numba would import all of scipy.linalg, only to see that it is there.
    if sys.argv[1:2] in (["ingest"], ["neighbours"], ["concordance"], ["collocates"], ["trend"]):
        sys.modules.setdefault("scipy.linalg.cython_blas", None)  # type: ignore[arg-type]
    gc.set_threshold(500_000)  # words and rows are made by the million, and form no cycles
    sys.setswitchinterval(0.0005)  # a thread that counts needs the GIL often, and only for a moment
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    _show_log()
    try:
        run(sys.argv[1:])
    finally:
        _drop_unwritten_output()
        gc.freeze()  # spares a last walk over every object on the way out


def _show_log() -> None:
    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            note(record.getMessage())

    logger = logging.getLogger("morphindex")
    logger.addHandler(Notes())
    logger.setLevel(logging.INFO)


def _drop_unwritten_output() -> None:
    """Python would try it again on its way out, and report the failure a second time."""
    try:
        sys.stdout.flush()
    except OSError, AttributeError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
