"""The audit's compiled loops against plain Python."""

import math
import random
from collections import Counter
from difflib import SequenceMatcher

import numpy as np
import pytest

from morphindex.morphology.evidence import Topics
from morphindex.morphology.splits import Spellings
from morphindex.runtime.arrays import Sentences, bounds_of


def test_common_parts_are_those_of_difflib():
    chance = random.Random(1)
    words = ["".join(chance.choices("abc", k=chance.randint(1, 8))) for _ in range(400)]
    found = Spellings(words).compare(np.arange(200), np.arange(200, 400))
    kinds = {}
    for a, b, alternation, shared, differing in zip(words[:200], words[200:], *found, strict=True):
        i, j, size = SequenceMatcher(None, a, b).find_longest_match()
        assert (shared, differing) == (size, len(a) + len(b) - 2 * size)
        affixes = tuple(sorted([(a[:i], a[i + size :]), (b[:j], b[j + size :])]))
        assert kinds.setdefault(affixes, alternation) == alternation
    assert len(set(kinds.values())) == len(kinds)


def test_an_umlaut_is_shared_but_makes_another_alternation():
    found = Spellings(["tag", "tage", "zug", "züge"]).compare(np.array([0, 2]), np.array([1, 3]))
    assert found.shared.tolist() == [3, 3] and found.alternation[0] != found.alternation[1]


def test_profiles_are_cosines_of_weighted_halves(monkeypatch):
    chance = random.Random(2)
    texts = [[chance.randrange(12) + start for _ in range(5)] for start in chance.choices(range(0, 49, 4), k=900)]
    tokens = np.array(texts, np.int32).ravel()
    halves = 2 * tokens + np.arange(len(tokens), dtype=np.int32) // 5 % 2
    monkeypatch.setattr("morphindex.morphology.evidence._halves", lambda *_: halves)
    classes = np.arange(60, dtype=np.int32) // 2 * 2
    profiles = Topics(list(map(str, range(60))), classes, Sentences(tokens, bounds_of([5] * 900)), 60)
    totals = Counter(classes[tokens].tolist())

    def vector(word, half):
        seen = Counter(
            classes[other]
            for text in texts[half::2]
            for i, own in enumerate(text)
            for j, other in enumerate(text)
            if own == word and i != j
        )
        shift, dense = min(math.log(900 / totals[classes[word]]) / 4, 1), np.zeros(60)
        for context, count in seen.items():
            pmi = math.log(count / seen.total() * len(tokens) / totals[context])
            dense[context] = np.clip(pmi - shift, 0, 2.5) * count**0.5 * (context != classes[word])
        return dense / np.linalg.norm(dense)

    vectors = np.array([[vector(word, 0), vector(word, 1)] for word in range(60)])
    assert profiles.own[:60] == pytest.approx((vectors[:, 0] * vectors[:, 1]).sum(axis=1), abs=1e-3)
    first, second = np.divmod(np.arange(3600), 60)
    means = vectors.mean(axis=1)
    assert profiles.shared(first, second) == pytest.approx((means @ means.T).ravel(), abs=1e-3)
