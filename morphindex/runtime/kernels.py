"""Compiled loops. Defining a `kernel` imports numba, so the path of a plain query has none."""

import hashlib
import inspect
import logging
import os
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
lazy import numba
lazy from numba.core import event
lazy from numba.extending import is_jitted

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
COMPILING = "Compiling kernels, which takes some seconds. Later runs find them compiled."
# Python gets through this many items in less time than numba takes to load.
INTERPRETED_ITEMS = 60_000


def kernel[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compile on first use, cache the machine code on disk, and release the GIL."""
    # numba names its cache files after the function, and renews them only when the function's own file changes.
    named = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    _listen()
    named.__qualname__ = f"{function.__name__}_{_stamp(function)}"
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS, **options)(named))
    except RuntimeError:  # it found no folder to write to, so each process compiles for itself
        return cast(F, numba.njit(**_OPTIONS, **options)(named))


def late_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that runs as Python on a short first argument, unless numba is loaded. No kernel can call it."""
    compiled = cache(lambda: kernel(function))

    @wraps(function)
    def call(items: Any, *others: Any) -> Any:
        is_short = len(items) < INTERPRETED_ITEMS and "numba" not in sys.modules
        return (function if is_short else compiled())(items, *others)

    return cast(F, call)


def summing_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that may add up in any order, and so several numbers at once."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that others call in their inner loops, where a call would count references to each of its arrays."""
    return kernel(function, forceinline=True)


@cache
def _listen() -> None:
    """Log the first kernel that is not found compiled."""
    tell = cache(lambda: logging.getLogger("morphindex").info(COMPILING))

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("morphindex."):
                tell()

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Listener())


def _stamp(function: Callable[..., Any]) -> str:
    """A digest of all that is compiled in: the function's file, and the constants and kernels that it can see."""
    parts = [_source(inspect.getfile(function)), os.fsencode(os.environ.get("NUMBA_BOUNDSCHECK", ""))]
    for name, value in function.__globals__.items():
        if isinstance(value, np.ndarray | np.generic):
            parts.append(value.tobytes())
        elif isinstance(value, int | float | tuple) and not name.startswith("__"):
            parts.append(repr(value).encode())
        elif is_jitted(value):
            parts.append(value.py_func.__qualname__.encode())
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:10]


@cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes()
