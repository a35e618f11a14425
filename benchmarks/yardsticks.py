"""The two yardsticks of word similarity, each split in halves: one to choose constants on, and one to report."""

import zlib
from typing import NamedTuple

import numpy as np
from harness import data

from morphindex.files.lists import read_gold
from morphindex.stemmers.registry import find_stemmer
from morphindex.text.normalisation import normalise

BANDS = ("common", "middle", "rare")
THESAURUS_LANGUAGES = ("en", "de")


class Entry(NamedTuple):
    word: str
    band: str
    related: set[str]  # Snowball stems


def held_out(*words):
    """A pair falls in the same half in every set that has it."""
    return bool(zlib.crc32(" ".join(sorted(words)).encode()) & 1)


def rated_sets(lang, known):
    """Each set's pairs whose words are both `known`, with their ratings."""
    for path in sorted(data("wordsim", lang).iterdir()):
        rated = [(normalise(a, lang), normalise(b, lang), score) for a, b, score in read_gold(path)]
        yield path.stem, [row for row in rated if row[0] in known and row[1] in known]


def thesaurus(lang):
    stem, (_, *lines) = find_stemmer("snowball", lang).stem, data("thesaurus", f"{lang}.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines]
    return [Entry(word, band, set(stem([normalise(w, lang) for w in near.split()]))) for word, band, near in rows]


def precision(entry, own, stems):
    """Of the first ten neighbours whose stems differ from each other and from the word's `own`."""
    return np.sum([stem in entry.related for stem in dict.fromkeys(stems) if stem != own][:10]) / 10
