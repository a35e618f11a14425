"""Words pair off across two sentences, one to one and closest first."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, blocks, bounds_of
from morphindex.runtime.kernels import kernel
from morphindex.sts.likeness import CORPUS, Likeness
from morphindex.sts.tuning import Tuning
from morphindex.sts.wording import Wording

_BLOCK_CELLS = 2_000_000
# From this similarity on, two words are taken to mean the same thing.
_FIRM = 0.5

# From 0 to 1, for two arrays of indexes into the labels.
WordSimilarity = Callable[[Array, Array], Array]


class Links(NamedTuple):
    left: Array  # places among the tokens: in a first sentence, and in its second
    right: Array
    similarity: Array
    via: Array  # an index into VIAS

    def take(self, chosen: Array) -> Links:
        return Links._make(field[chosen] for field in self)

    def firm(self) -> Links:
        return self.take((self.similarity >= _FIRM) & (self.via != CORPUS))

    def partners(self, size: int) -> Array:
        """For each of so many tokens, the place of the one that it is linked to, or -1."""
        partners = np.full(size, -1)
        partners[self.left], partners[self.right] = self.right, self.left
        return partners


class Conflict(NamedTuple):
    """Something that two sentences say differently, whatever words they share."""

    first: list[int]  # the places of the tokens that show it, in one sentence and in the other
    second: list[int]


def link(wording: Wording, likeness: Likeness, meaning: WordSimilarity | None, tuning: Tuning) -> Links:
    """In the order of `left`. Two words are as similar as the higher of their likeness and their `meaning` says."""
    text, parts = wording.terms.text, []
    ranks = np.argsort(sorted(range(len(wording.labels)), key=wording.labels.__getitem__))
    # Function words all share their contexts, and so do numbers.
    has_meaning = wording.is_content & ~wording.is_number & ~wording.has_digit
    for block in blocks(text.lengths.reshape(-1, 2).prod(axis=1), _BLOCK_CELLS):
        left, right = _cells(text.bounds[2 * block.start : 2 * block.stop + 1])
        first, second = text.tokens[left], text.tokens[right]
        alike, via = likeness.between(first, second, tuning)
        if meaning:
            asked = np.flatnonzero((alike < tuning.credit) & has_meaning[first] & has_meaning[second])
            scale = tuning.related, tuning.synonymous
            related = np.interp(meaning(first[asked], second[asked]), scale, (0, tuning.credit))
            via[asked[related > alike[asked]]] = CORPUS
            alike[asked] = np.maximum(alike[asked], related)
        links = Links(left, right, alike, via).take(np.flatnonzero(alike > 0))
        parts.append(_one_to_one(links, wording, likeness.stems, ranks))
    return Links._make(map(np.concatenate, zip(*parts, strict=True)))


def _one_to_one(links: Links, wording: Wording, stems: Array, ranks: Array) -> Links:
    """Ties go by like neighbours, kind and alphabet, so that a score is the same whichever sentence comes first."""
    tokens, sentences, ends = wording.tokens, wording.sentences, np.array([links.left, links.right])
    neighbours = np.zeros(len(links.left), np.int8)
    for beside in ends - 1, ends + 1:
        within = beside.clip(0, len(tokens) - 1)
        is_there = ((within == beside) & (sentences[within] == sentences[ends])).all(axis=0)
        neighbours += is_there & np.equal(*stems[tokens[within]])
    a, b = ranks[tokens[ends]]
    alphabetical = np.minimum(a, b) * len(ranks) + np.maximum(a, b)
    order = np.lexsort((alphabetical, links.via - CORPUS * neighbours, -links.similarity))
    return links.take(np.flatnonzero(_free(order, links.left, links.right, len(tokens))))


# Each choice depends on those before it. scipy's assignment solves another problem: the best sum.
@kernel
def _free(order: Array, left: Array, right: Array, places: int) -> Array:
    """Marks each link whose two words no earlier link has taken."""
    taken, kept = np.zeros(places, np.bool_), np.zeros(len(order), np.bool_)
    for link in order:
        if not taken[left[link]] and not taken[right[link]]:
            taken[left[link]] = taken[right[link]] = kept[link] = True
    return kept


def _cells(bounds: Array) -> tuple[Array, Array]:
    """Each place in a first sentence, with each place in its second."""
    heights, widths = np.diff(bounds).reshape(-1, 2).T
    sizes = heights * widths
    pairs = np.repeat(np.arange(len(sizes)), sizes)
    rows, columns = np.divmod(np.arange(len(pairs)) - bounds_of(sizes)[pairs], widths[pairs])
    return bounds[2 * pairs] + rows, bounds[2 * pairs + 1] + columns
