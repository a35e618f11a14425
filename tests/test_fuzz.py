"""Damaged files give rows or a clear error, and nothing else."""

import random
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import pytest
from test_corpus_formats import FILES

from morphindex import MorphindexError
from morphindex.files.batches import batches_of
from morphindex.files.document import Layout
from morphindex.files.inputs import InputFiles
from morphindex.files.lists import read_gold, read_pairs, read_rated_pairs, read_stem_table, read_words

PIECES = [
    *(bytes([byte]) for byte in b'\t\n\r ,;:|"\\#{}[]0-.e\0\xff'),
    "\ufeff".encode(),
    "ß\u2028".encode(),
    b"9" * 5000,
]


def corpus(path):
    return list(batches_of(InputFiles([path], Layout()), repeat(10**6)))


@pytest.mark.parametrize(
    ("name", "sample", "read"),
    [
        ("a.csv", 'id,text\n1,"a, b"\n2,c\n', corpus),
        ("a.tsv", "text\tid\na b\t1\nc\t2\n", corpus),
        ("a.jsonl", '{"text": "a\\u00e9", "n": 1.5}\n{"text": "b", "m": [1]}\n', corpus),
        ("a.txt", "w1;w2;score\n1;a;b;1,5\n2;c;d;2\n3;e;f;3\n", read_gold),
        ("a.txt", "a\tb\t1.5\nc\td\t2\n", read_gold),
        ("a.txt", "a,b\nc,d\n", read_pairs),
        ("a.txt", "word\tcount\na\t1\nb\t2\n", lambda path: read_words(path, "en")),
        ("a.txt", "cats\tcat\ndogs\tdog\n", lambda path: read_stem_table(path, "en")),
        ("a.txt", "1\t2.5\tA b.\tC d.\n2\t3\tE f\tG h\n", read_rated_pairs),
        *((name, content, corpus) for name, content in FILES.items()),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value and len(value) < 20 else "",
)
def test_readers_survive_damage(name, sample, read):
    rng, accepted = random.Random(name), 0
    for _ in range(400):
        content = bytearray(sample.encode() if isinstance(sample, str) else sample)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(content) + 1)
            content[at : at + rng.choice([0, 1, 1, 6])] = rng.choice([b"", *PIECES])
        Path(name).write_bytes(content)
        with suppress(MorphindexError):
            read(name)
            accepted += 1
    assert accepted < 400 and (accepted or isinstance(sample, bytes))
