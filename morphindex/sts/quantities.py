"""Where two sentences give different numbers."""

import numpy as np

from morphindex.sts.links import Conflict, Links
from morphindex.sts.wording import Wording


def number_conflicts(wording: Wording, links: Links) -> list[Conflict]:
    """Each sentence has a number that the other lacks."""
    tokens, partners = wording.tokens, links.partners(len(wording.tokens))
    is_lone, is_article = wording.is_number[tokens] & (partners < 0), ~wording.is_content[tokens]
    counted = is_lone & ~is_article
    # A "one" that is also the article counts only where the same noun has another number.
    for own, other in (links.left, links.right), (links.right, links.left):
        inner = ~wording.clause_starts[own] & ~wording.clause_starts[other]
        own, other = own[inner] - 1, other[inner] - 1
        counted[own[is_lone[own] & is_lone[other] & ~is_article[other]]] = True
    counted_in: dict[int, list[int]] = {}
    for at, sentence in zip(np.flatnonzero(counted).tolist(), wording.sentences[counted].tolist(), strict=True):
        counted_in.setdefault(sentence, []).append(at)
    firsts = [sentence for sentence in counted_in if sentence % 2 == 0 and sentence + 1 in counted_in]
    return [Conflict(counted_in[sentence], counted_in[sentence + 1]) for sentence in firsts]
