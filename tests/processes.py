"""The command line, gensim and an older DuckDB, in processes of their own."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import morphindex.sql
import pytest

import morphindex
from morphindex.runtime.kernels import COMPILING

COMMAND = [sys.executable, "-m", "morphindex"]
# File permissions bind root only once it has given up its capabilities.
BOUND = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
# A test run that was started in the background ignores Ctrl-C, and its children would too.
INTERRUPTIBLE = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}


def run(*arguments, prefix=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 240} | options
    return subprocess.run([*prefix, *COMMAND, *map(str, arguments)], **options)


def said(stderr):
    """Without the note that depends on which kernels earlier tests have left compiled."""
    return stderr.replace(f"{COMPILING}\n", "")


def in_older_python(code, result="None"):
    """Run code where gensim and DuckDB 1.4 are. Returns the value of the expression `result`, by way of JSON."""
    if not (python := Path(sys.prefix, "older/bin/python")).exists():
        pytest.skip("needs `make .venv/.with-older`")
    script = f"import json\n{code}\nprint(json.dumps({result}))"
    return json.loads(subprocess.run([python, "-I", "-c", script], stdout=subprocess.PIPE, check=True).stdout)


def gensim(code, result="None"):
    return in_older_python(f"import numpy\nfrom gensim import models\n{code}", result)


def copy_of_package(folder):
    """Install a copy without compiled kernels. Returns the environment that uses it."""
    package, without = Path(folder, "morphindex"), shutil.ignore_patterns("__pycache__", "sql")
    shutil.copytree(Path(morphindex.__file__).parent, package, ignore=without)
    shutil.copytree(Path(morphindex.sql.__file__).parent, package / "sql", ignore=without)
    kept = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return kept | {"PYTHONPATH": str(Path(folder).resolve()), "PYTHONDONTWRITEBYTECODE": "1"}
