"""The three fitted functions that weigh the evidence for a lemma. They are the same for all languages."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array
lazy from morphindex.morphology import lemma_weights

# From rows of figures to the log odds of each row.
Judge = Callable[[Array], Array]
_BLOCK_ROWS = 50_000


class Judges(NamedTuple):
    """Each tells whether two things have one lemma."""

    pairs: Judge  # two words that differ in an affix
    paradigms: Judge  # a word from each of two paradigms
    analogies: Judge  # a rare or unseen word, and the paradigm that rules lead it to


def perceptron(weights: Array, features: Array) -> Array:
    """One hidden layer. A row of `weights` is a unit: its weight in the result, its bias, and one for each figure."""
    odds = np.empty(len(features), np.result_type(features, weights))
    for start in range(0, len(features), _BLOCK_ROWS):
        # Unlike a matrix product, einsum gives a row the same result in any batch.
        hidden = np.einsum("rf,uf", features[(block := slice(start, start + _BLOCK_ROWS))], weights[:, 2:])
        odds[block] = np.einsum("ru,u", np.maximum(hidden + weights[:, 1], 0), weights[:, 0])
    return odds


@cache
def fitted_judges() -> Judges:
    tables = lemma_weights.PAIRS, lemma_weights.PARADIGMS, lemma_weights.ANALOGIES
    return Judges(
        *(partial(perceptron, np.array([unit.split() for unit in text.split(";")], np.float32)) for text in tables)
    )
