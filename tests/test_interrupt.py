"""Ctrl-C. Each test waits for the command to reach a known place, from which it would never return by itself."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from processes import INTERRUPTIBLE, said

from morphindex import Index

# `stall` stands in for a function. It says so, and enters C code that outlasts any signal.
SCRIPT = """
import hashlib, os, pkgutil, sys
from morphindex.cli.main import main

def stall(*_, **__):
    os.write(1, b"stalled\\n")
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)

def slowly(function):
    def call(*arguments):
        os.write(1, b"stalled\\n")
        sys.stdin.readline()
        return function(*arguments)
    return call

place, _, how = sys.argv.pop(1).partition("=")
if place:
    owner, _, name = place.rpartition(".")
    owner = pkgutil.resolve_name(owner)
    setattr(owner, name, slowly(getattr(owner, name)) if how else stall)
main()
"""


def start(place, *arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, place, *arguments], text=True, **pipes, **options or INTERRUPTIBLE
    )


def interrupt(process):
    """The time allowed only tells a stop from a hang. benchmarks/interrupt.py times it."""
    try:
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert said(process.stderr.read()) == ""
    finally:
        process.kill()


def until(found):
    deadline = time.monotonic() + 120
    while not found():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("place", "command"),
    [
        ("morphindex.cli.main.build", "stats"),
        ("morphindex.store.ingestion.replace_segments", "ingest more.txt"),
        ("morphindex.store.stems.rules_of", "ingest more.txt"),  # on another thread
        ("morphindex.store.ingestion.recount", "remove texts"),
        ("morphindex.store.rewriting.recount", "compact"),
        ("morphindex.store.upkeep.count_stored", "check"),
        ("morphindex.similarity.vectors.save_vectors", "materialize vectors --min-count 1"),
        ("morphindex.morphology.audit.Repair", "audit"),
        ("pathlib.Path.replace", "export --to tsv --out more.txt.tsv"),
    ],
)
def test_any_command_stops_at_once_and_leaves_nothing(worked, place, command):
    Path("more.txt").write_text("more cats\n")
    worked.stems("repaired")
    before, files = worked.stats(), set(Path().iterdir())
    with start(place, *command.split()) as process:
        assert process.stdout.readline() == "stalled\n"
        interrupt(process)
    assert set(Path().iterdir()) == files
    assert worked.stats() == before and worked.check().ok


def test_a_query_that_spills_stops_and_leaves_nothing(worked):
    endless = "SELECT i::VARCHAR, count(*) FROM range(1000000000000) t(i) GROUP BY 1"
    with start("", "sql", endless, "--memory-limit", "750MB") as process:
        try:
            until(lambda: list(Path().glob("*.tmp")) or process.poll() is not None)
        finally:
            interrupt(process)
    assert [path.name for path in Path().iterdir()] == ["morphindex.duckdb"]


def test_a_stemmers_program_ends_with_it(worked):
    program = (
        "import os, time; open('pid.new', 'w').write(str(os.getpid())); os.rename('pid.new', 'pid'); time.sleep(200)"
    )
    with start("", "distortion", "--stemmer", "command:" + shlex.join([sys.executable, "-c", program])) as process:
        until(Path("pid").exists)
        interrupt(process)
    state = Path(f"/proc/{Path('pid').read_text()}/stat")
    until(lambda: ") Z " in subprocess.run(["cat", state], capture_output=True, text=True).stdout or not state.exists())


def test_a_process_that_ignores_ctrl_c_goes_on(worked):
    ignoring = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    with start("morphindex.cli.main.build=slowly", "stats", **ignoring) as process:
        assert process.stdout.readline() == "stalled\n"
        os.kill(process.pid, signal.SIGINT)
        assert "snippets" in process.communicate("\n")[0] and process.returncode == 0


def test_in_python_it_is_a_keyboard_interrupt(worked):
    def progress(*_):
        raise KeyboardInterrupt

    handler = signal.getsignal(signal.SIGINT)
    Path("more.txt").write_text("more cats\n")
    with pytest.raises(KeyboardInterrupt):
        Index().ingest("more.txt", progress=progress)
    assert signal.getsignal(signal.SIGINT) is handler and worked.check().ok
