"""It runs where users run it: read-only, without a home, without extras, and after an upgrade."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import processes
import pytest
from conftest import WORKED_EXAMPLE

import morphindex

KERNELS = {
    "limits.py": "from morphindex.runtime.kernels import kernel\nFACTOR = 2\n"
    "@kernel\ndef inner(x):\n    return x + 100\n",
    "loops.py": "from limits import FACTOR, inner\nfrom morphindex.runtime.kernels import kernel\n"
    "@kernel\ndef outer(x):\n    return inner(FACTOR * x)\nprint(outer(1), len(outer.stats.cache_hits))\n",
}


@pytest.fixture
def locked():
    """Takes permissions from paths, and gives them back for pytest's clean-up."""
    paths = []
    yield lambda path, mode: (paths.append(Path(path).resolve()), Path(path).chmod(mode))
    for path in paths:
        path.chmod(0o755)


def test_a_read_only_install_without_a_home(locked):
    environment = processes.copy_of_package("site")
    for folder in Path("site"), *filter(Path.is_dir, Path("site").rglob("*")):
        locked(folder, 0o555)
    environment |= {"HOME": str(Path("site/no home").resolve()), "XDG_CACHE_HOME": str(Path("site/no home").resolve())}
    Path("a.txt").write_text("\n".join(WORKED_EXAMPLE))
    done = processes.run("ingest", "a.txt", "--lang=en", prefix=processes.BOUND, env=environment)
    assert (done.returncode, done.stderr) == (0, f"{processes.COMPILING}\n")
    assert not list(Path("site").rglob("*.nbi")) and morphindex.Index().stats().snippets == 6


def test_a_read_only_index_answers_and_knows_what_is_stale(index_of, locked):
    Path("data").mkdir()
    index_of(WORKED_EXAMPLE, path="data/my.duckdb").materialize_vectors(3, min_count=1, stemmer="repaired")
    Path("data/my.overrides.txt").write_text("apart cat cats\n")
    locked("data/my.duckdb", 0o444), locked("data", 0o555)
    for command in ["similar", "cat", "dog", "--measure=vector"], ["sql", "SELECT DISTINCT stale FROM vectors"]:
        done = processes.run(*command, "--db=data/my.duckdb", "--format=json", prefix=processes.BOUND)
        assert json.loads(done.stdout)[0]["stale"], done.stderr


def test_a_folder_that_cannot_be_entered(worked, locked):
    Path("shut").mkdir()
    locked("shut", 0)
    for name in "listed/a.txt", "listed/inner/b.txt", "linked/a.txt":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("some words")
    locked("listed/inner", 0o444)
    Path("linked/more").symlink_to("../shut/more")
    Path("morphindex.overrides.txt").symlink_to("shut/overrides.txt")
    calls = [
        "Index().ingest('listed')",
        "Index().ingest('linked')",
        "Index().audit()",
        "Index('shut/a.duckdb').stats()",
        "Index('shut/a.duckdb').ingest_texts(['a'], 'a', lang='en')",
        "Index().ingest('shut/a.txt')",
        "Index().report('shut/a.html')",
        "Index().evaluate('shut/a.tsv')",
        "Index().similar('cat', 'dog', stemmer='table:shut/a.tsv')",
        "Index().similar('cat', 'dog', vocabulary='shut/a.txt')",
        "Index().harvest('shut/a.txt', 'files', url='morphindex.duckdb')",
        "Index().export('synonyms', 'a.txt', reviewed='shut/a.tsv')",
        "Index().sts.score('a', 'b', model='shut/a.json')",
    ]
    script = "from morphindex import *\n" + "".join(
        f"try: {call}\nexcept MorphindexError as e: print(e)\n" for call in calls
    )
    done = subprocess.run([*processes.BOUND, sys.executable, "-c", script], capture_output=True, text=True)
    assert [line for line in done.stdout.splitlines() if "Permission denied" not in line] == [], done.stderr
    assert len(done.stdout.splitlines()) == len(calls), done.stderr


@pytest.mark.parametrize("command", ["stats", "similar cat dog --format json", "--help"])
def test_stdout_on_a_full_disk(worked, command):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        done = processes.run(*command.split(), stdout=full, env=buffered)
    assert done.returncode == 1 and re.fullmatch(r"Error: .*No space left on device\.\n", processes.said(done.stderr))


def test_a_cached_kernel_follows_constants_and_kernels_of_other_files():
    def result():
        return subprocess.run([sys.executable, "-B", "loops.py"], capture_output=True, text=True, check=True).stdout

    for name, source in KERNELS.items():
        Path(name).write_text(source)
    assert [result(), result()] == ["102 0\n", "102 1\n"]
    Path("limits.py").write_text(KERNELS["limits.py"].replace("= 2", "= 3"))
    assert result() == "103 0\n"
    Path("limits.py").write_text(KERNELS["limits.py"].replace("100", "200"))
    assert result() == "202 0\n"


def test_no_kernel_is_named_anew_in_each_process():
    """Its name is that of its cache, so it would be compiled for every command."""
    script = """
import importlib, pkgutil, morphindex
for module in pkgutil.walk_packages(morphindex.__path__, "morphindex."):
    if not module.name.endswith("__main__"):
        values = vars(importlib.import_module(module.name)).values()
        print(*(value.py_func.__qualname__ for value in values if hasattr(value, "py_func")))
"""
    first, second = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout for _ in "ab"
    )
    assert first == second and b"_tally" in first


def test_no_private_name_of_a_library_is_used():
    private = re.compile(
        r"numba\.core(?! import event$)|to_pandas_dtype|(?<!self)\._(?!_|replace\b|asdict\b|fields\b|make\b)\w+", re.M
    )
    root = Path(morphindex.__file__).parent
    used = {found for path in root.rglob("*.py") for found in private.findall(path.read_text(encoding="utf-8"))}
    own = {
        name for path in root.rglob("*.py") for name in re.findall(r"self(\._\w+)", path.read_text(encoding="utf-8"))
    }
    assert used - own == {"._exit", "._of"}  # os._exit and numba.core.event are documented; the other is ours
