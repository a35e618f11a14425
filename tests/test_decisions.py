"""Decisions that morphindex writes to the overrides."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from morphindex import MorphindexError

OVERRIDES = Path("morphindex.overrides.txt")


def lines(index):
    return [(row.verb, *row.words) for row in index.decisions()]


@pytest.mark.parametrize(
    "typed",
    [
        b"",
        b"# mine\n\nTogether:  Ran, run   # keep\nwhole caf\xc3\xa9\n",
        b"\xef\xbb\xbfsep=;\r\napart;cat;dog\r\n\r\n",
        b"apart cat dog\rwhole milk\r",
    ],
)
def test_any_decisions_and_their_undoing_leave_the_typed_bytes(worked, typed):
    OVERRIDES.write_bytes(typed)
    chance, own, before = random.Random(0), {}, lines(worked)
    for _ in range(12):
        word = chance.choice("xyz")
        about, *choices = chance.choice(
            [
                ("pair", ("apart", word, "é" + word), ("together", "é" + word, word)),
                ("parts", ("whole", word), ("split", word, "a", "b")),
            ]
        )
        own.pop((about, word), None)
        own[about, word] = chance.choice(choices)
        worked.decide(*own[about, word])
        assert lines(worked) == before + list(own.values()) and OVERRIDES.read_bytes().startswith(typed)
    assert OVERRIDES.read_bytes().count(b"\r\n") == (typed.count(b"\r\n") and typed.count(b"\r\n") + len(own))
    for line in own.values():
        worked.undo(*line)
    assert OVERRIDES.read_bytes() == typed


def test_a_linked_file_without_a_last_line_end_keeps_its_link_and_its_mode(worked):
    (real := Path("real.txt")).write_text("apart cat dog # mine")
    real.chmod(0o640)
    OVERRIDES.symlink_to(real)
    assert [row.reviewed for row in worked.decide("together", "Cats", "cat")] == [False, True]
    assert real.read_text() == "apart cat dog # mine\ntogether cats cat  # from the review\n"
    assert OVERRIDES.is_symlink() and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("act", "line", "message"),
    [
        ("decide", ["together", "dog", "cat"], "contradicts"),
        ("decide", ["together", "dog", "cats"], "contradicts"),
        ("decide", ["split", "milk", "mi", "lk"], "contradicts"),
        ("undo", ["apart", "dog", "cat"], "line 1: this was typed by hand"),
        ("decide", ["apart", "cat"], "no decision"),
        ("decide", ["apart", "cat", "cat"], "no decision"),
        ("decide", ["join", "cat", "dog"], "no decision"),
        ("decide", ["apart", "a", "b", "c#"], "no decision"),
        ("decide", ["apart", "a", "b,c"], "no decision"),
        ("decide", ["apart", "a", "b\nwhole"], "no decision"),
        ("decide", ["apart", "a", "b\0"], "no decision"),
        ("decide", ["apart", "a", "b\ud800"], "no decision"),
        ("decide", ["apart", "a", None], "Expected a word"),
    ],
)
def test_what_would_harm_the_file_is_refused(worked, act, line, message):
    OVERRIDES.write_text(typed := "apart cat dog\ntogether cat cats\nwhole milk\n")
    with pytest.raises(MorphindexError, match=message):
        getattr(worked, act)(*line)
    assert OVERRIDES.read_text() == typed


def test_a_faulty_file_is_named_and_left_alone(worked):
    OVERRIDES.write_text("aprat cat dog\n")
    with pytest.raises(MorphindexError, match="line 1: expected"):
        worked.decide("whole", "milk")
    assert OVERRIDES.read_text() == "aprat cat dog\n"


def test_no_decision_is_lost_among_several_at_once(worked):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda word: worked.decide("whole", word), "abcdefghijkl"))
    assert sorted(lines(worked)) == [("whole", word) for word in "abcdefghijkl"]
