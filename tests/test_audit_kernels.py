"""The audit's compiled loops against plain Python."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from morphindex.morphology.surroundings import Halves, Surroundings
from morphindex.runtime.arrays import Sentences, bounds_of


@pytest.mark.parametrize("window, sided", [(20, False), (1, True)])
def test_profiles_are_cosines_of_weighted_halves(monkeypatch, window, sided):
    chance = random.Random(2)
    texts = [[chance.randrange(12) + start for _ in range(5)] for start in chance.choices(range(0, 49, 4), k=900)]
    tokens = np.array(texts, np.int32).ravel()
    halves = 2 * tokens + np.arange(len(tokens), dtype=np.int32) // 5 % 2
    monkeypatch.setattr("morphindex.morphology.surroundings._halves", lambda *_: halves)
    classes = np.arange(60, dtype=np.int32) // 2 * 2
    dealt = Halves(list(map(str, range(60))), classes, Sentences(tokens, bounds_of([5] * 900)), 60)
    profiles = Surroundings(dealt, window, sided)
    totals = Counter(classes[tokens].tolist())

    def vector(word, half):
        seen = Counter(
            (classes[other], int(sided and j > i))
            for text in texts[half::2]
            for i, own in enumerate(text)
            for j, other in enumerate(text)
            if own == word and 0 < abs(i - j) <= window
        )
        shift, dense = min(math.log(900 / totals[classes[word]]) / 4, 1), np.zeros(120)
        for (context, side), count in seen.items():
            pmi = math.log(count / seen.total() * len(tokens) / totals[context])
            dense[context + 60 * side] = np.clip(pmi - shift, 0, 2.5) * count**0.5 * (sided or context != classes[word])
        return dense / np.linalg.norm(dense)

    vectors = np.array([[vector(word, 0), vector(word, 1)] for word in range(60)])
    assert profiles.own[:60] == pytest.approx((vectors[:, 0] * vectors[:, 1]).sum(axis=1), abs=1e-3)
    first, second = np.divmod(np.arange(3600), 60)
    means = vectors.mean(axis=1)
    assert profiles.shared(first, second) == pytest.approx((means @ means.T).ravel(), abs=1e-3)
