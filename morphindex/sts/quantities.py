"""Where two sentences give different numbers."""

import numpy as np

from morphindex.sts.links import Conflict, Links
from morphindex.sts.wording import Wording


def number_conflicts(wording: Wording, links: Links) -> list[Conflict]:
    """Each sentence has a number that the other lacks."""
    partners, tokens = np.append(links.partners(len(wording.tokens)), -1), wording.tokens
    is_lone = np.append(wording.is_number[tokens], False) & (partners < 0)
    places = np.flatnonzero(is_lone)
    # A "one" that is also the article counts only where the same noun has another number.
    following, sentences = partners[places + 1], wording.sentences[places]
    is_opposed = (following > 0) & is_lone[following - 1] & wording.is_content[tokens[following - 1]]
    is_opposed &= (wording.sentences[following] == sentences ^ 1) & (wording.sentences[following - 1] == sentences ^ 1)
    counted = wording.is_content[tokens[places]] | is_opposed
    counted_in: dict[int, list[int]] = {}
    for at, sentence in zip(places[counted].tolist(), sentences[counted].tolist(), strict=True):
        counted_in.setdefault(sentence, []).append(at)
    firsts = [sentence for sentence in counted_in if sentence % 2 == 0 and sentence + 1 in counted_in]
    return [Conflict(counted_in[sentence], counted_in[sentence + 1]) for sentence in firsts]
