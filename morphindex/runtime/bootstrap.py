"""Agreement with human ratings: correlations, their bootstrap intervals, and whether a difference is noise."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array

CORRELATIONS = ("pearson", "spearman")
RESAMPLES = 1000
_BLOCK_CELLS = 1_000_000


class Resampled(NamedTuple):
    """Correlations of several lists of scores with the same ratings. An undefined one is NaN."""

    observed: Array  # one for each list
    resampled: Array  # a row for each list, and a column for each resample of the pairs

    def interval(self, at: int) -> tuple[float | None, float | None, float | None]:
        """A correlation, and the ends of its 95% percentile interval."""
        low, high = interval(self.resampled[at])
        return (None, None, None) if low is None else (defined(self.observed[at]), low, high)

    def best(self, among: Sequence[int]) -> int | None:
        """Of equals, the first."""
        return max((at for at in among if not np.isnan(self.observed[at])), key=self.observed.__getitem__, default=None)

    def differs(self, at: int, base: int, tried: Sequence[int]) -> bool | None:
        """Whether two correlations differ by more than noise, at the 5% level, on the same resamples.

        The bar is the largest chance difference from `base` among all that were `tried`, since the best of many
        looks good by luck alone.
        """
        others = [other for other in tried if not np.isnan(self.observed[other])]
        if at not in others or np.isnan(self.observed[base]):
            return None
        chance = self.resampled[others] - self.resampled[base] - (self.observed[others] - self.observed[base])[:, None]
        largest = np.nan_to_num(np.abs(chance), nan=2).max(axis=0)
        return bool(abs(self.observed[at] - self.observed[base]) > np.percentile(largest, 95) + 1e-12)


def correlate(ratings: Array, scores: Sequence[Array]) -> dict[str, Resampled]:
    """Each kind of correlation for each list of scores."""
    return {kind: Resampled(observed(ratings, scores, kind), resampled(ratings, scores, kind)) for kind in CORRELATIONS}


def observed(ratings: Array, scores: Sequence[Array] | Array, kind: str = "pearson") -> Array:
    """One list at a time, so that equal lists tie to the last bit."""
    if len(ratings) < 2:
        return np.full(len(scores), np.nan)
    return np.array([_correlations(ratings, [own], np.ones((1, len(ratings))), kind)[0, 0] for own in scores])


def resampled(ratings: Array, scores: Sequence[Array] | Array, kind: str = "pearson") -> Array:
    """For each list, its correlation in each resample of the pairs. All share those, so differences are paired."""
    if len(ratings) < 2:
        return np.full((len(scores), RESAMPLES), np.nan)
    return np.hstack([_correlations(ratings, scores, times.astype(float), kind) for times in _draws(len(ratings))])


def mean_interval(values: Array) -> tuple[float | None, float | None]:
    """The 95% interval of a mean. That of the differences within pairs is a paired one."""
    if len(values) < 2:
        return None, None
    return interval(np.concatenate([times @ values for times in _draws(len(values))]) / len(values))


def interval(samples: Array) -> tuple[float | None, float | None]:
    """The middle 95% of the samples that are defined."""
    samples = samples[np.isfinite(samples)]
    low, high = np.percentile(samples, [2.5, 97.5]).tolist() if len(samples) else (None, None)
    return low, high


def defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


@lru_cache(maxsize=1)
def _draws(size: int) -> list[Array]:
    """How often each pair is drawn in each resample, in blocks. A study asks for the same ones hundreds of times."""
    random, chances, step = np.random.default_rng(0), np.full(size, 1 / size), _BLOCK_CELLS // size + 1
    random.multinomial(size, chances)  # stored intervals were drawn from the second sample on
    counts = (min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step))
    return [random.multinomial(size, chances, count).astype(np.uint8) for count in counts]


def _correlations(ratings: Array, scores: Sequence[Array] | Array, times: Array, kind: str) -> Array:
    """A row for each list and a column for each row of `times`."""
    shares = times / len(ratings)
    if kind == "pearson":
        return _pearson(_standardised(np.array(scores)), _standardised(ratings), lambda values: values @ shares.T)
    gold = _ranks(ratings, shares)
    return np.array([_pearson(_ranks(own, shares), gold, lambda ranks: (ranks * shares).sum(axis=1)) for own in scores])


def _pearson(x: Array, y: Array, mean: Callable[[Array], Array]) -> Array:
    """NaN where either side is constant."""
    mean_x, mean_y = mean(x), mean(y)
    spread_x, spread_y = mean(x * x) - mean_x**2, mean(y * y) - mean_y**2
    spread = np.where(np.minimum(spread_x, spread_y) > 1e-12, spread_x * spread_y, np.nan)
    return np.clip((mean(x * y) - mean_x * mean_y) / np.sqrt(spread), -1, 1)


def _standardised(values: Array) -> Array:
    deviation, size = values.std(axis=-1, keepdims=True), np.abs(values).max(axis=-1, keepdims=True)
    return (values - values.mean(axis=-1, keepdims=True)) / np.where(deviation > 1e-10 * size, deviation, np.inf)


def _ranks(values: Array, shares: Array) -> Array:
    """Each value's rank within each resample, from -1/2 to 1/2. Ties share their mean rank."""
    order = np.argsort(values)
    new = np.diff(values[order], prepend=-np.inf) > 0
    sizes = np.add.reduceat(shares[:, order], np.flatnonzero(new), axis=1)
    return (np.cumsum(sizes, axis=1) - sizes / 2 - 0.5)[:, (np.cumsum(new) - 1)[np.argsort(order)]]
