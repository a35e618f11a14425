"""Seeded text of any size, written to stdout. Usage: generated.py MILLIONS [SEED]

It follows Zipf's law with a steeper tail, so that the vocabulary keeps growing, and its words recur by topic.
"""

import sys

import numpy as np

from morphindex.text.packed import PackedWords

SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
ENDINGS = ["", "s", "ed", "ing"]
BLOCK, TOPIC, SENTENCE, SNIPPET = 1_000_000, 2000, 23, 4
COMMON = 200_000


def spelled(rank):
    number, word = rank // len(ENDINGS), ""
    while number >= 0:
        word, number = word + SYLLABLES[number % len(SYLLABLES)], number // len(SYLLABLES) - 1
    return word + "t" + ENDINGS[rank % len(ENDINGS)]


def blocks(millions, seed=0):
    """The bytes of each million tokens."""
    rng, common = np.random.default_rng(seed), PackedWords.of(list(map(spelled, range(COMMON))))
    for _ in range(millions):
        head, tail = 8000 ** rng.random(BLOCK) - 1, 8000 * (1 + rng.pareto(0.75, BLOCK))
        ranks = np.where(rng.random(BLOCK) < 0.88, head, np.minimum(tail, 1e12)).astype(np.int64)
        again = np.flatnonzero(rng.random(BLOCK) < 0.4)
        ranks[again] = ranks[again // TOPIC * TOPIC + rng.integers(0, TOPIC // 10, len(again))]
        rare, places = np.unique(ranks[ranks >= COMMON], return_inverse=True)
        ranks[ranks >= COMMON] = COMMON + places
        words = (common + PackedWords.of(list(map(spelled, rare.tolist())))).take(ranks)
        ends = np.cumsum(rng.negative_binomial(4, 4 / (SENTENCE + 3), BLOCK // SENTENCE * 2) + 1) - 1
        gaps, ends = words.bounds[1:] - 1, np.append(ends[ends < BLOCK - 1], BLOCK - 1)
        words.data[gaps] = ord(" ")
        words.data[gaps[[*ends[::SNIPPET], -1]]] = ord("\n")
        yield np.insert(words.data, gaps[ends], ord("!")).tobytes()


if __name__ == "__main__":
    sys.stdout.buffer.writelines(blocks(*map(int, sys.argv[1:])))
