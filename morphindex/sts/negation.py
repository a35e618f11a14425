"""Where one sentence denies what the other says."""

from collections import Counter

import numpy as np

from morphindex.runtime.arrays import Array, marks, ratio
from morphindex.sts.likeness import NEGATION, Likeness
from morphindex.sts.links import Conflict, Links
from morphindex.sts.wording import Wording
from morphindex.text.grammar import word_list


def negation_conflicts(wording: Wording, likeness: Likeness, links: Links, weights: Array) -> list[Conflict]:
    """A negated word is linked to one that is not. A conflict is as strong as the rest of its clause is linked.

    Negators in one clause do not add up, as in Greek δεν ... ποτέ, but a negator and an affix cancel: not unhappy.
    """
    tokens, clauses, sentences = wording.tokens, wording.clauses, wording.sentences
    is_particle = wording.among(f"{wording.grammar.negators} {wording.grammar.withouts}")[tokens]
    negators = _without_idioms(wording, np.flatnonzero(is_particle | likeness.has_negative_suffix[tokens]), is_particle)
    links = links.take(~is_particle[links.left] & ~is_particle[links.right])
    partners, bounds = links.partners(len(tokens)), np.append(np.flatnonzero(wording.clause_starts), len(tokens))
    is_negated = marks(clauses[negators], len(bounds))
    strengths = ratio(np.bincount(clauses, weights * (partners >= 0)), np.bincount(clauses, weights * ~is_particle))

    opposed = links.take(links.via == NEGATION)
    opposites = np.where(likeness.is_opposite[tokens[opposed.left]], opposed.left, opposed.right).tolist()
    is_opposite = marks(opposites + partners[opposites].tolist(), len(tokens))
    denials = [(at, at) for at in opposites]
    for at in negators[strengths[clauses[negators]] > 0].tolist():
        linked = [place for place in range(*bounds[clauses[at] : clauses[at] + 2]) if partners[place] >= 0]
        # What is denied: the next word with a meaning of its own, or else the last before the negator.
        focus = min(linked, key=lambda place: (not wording.is_content[tokens[place]], place < at, abs(place - at)))
        denials.append((at, focus))
    denials = [
        (at, focus)
        for at, focus in denials
        if is_negated[clauses[focus]] ^ is_negated[clauses[partners[focus]]] ^ is_opposite[focus]
    ]

    # Where both sentences deny as much and only one seems contradicted, their clauses were cut differently.
    counts = Counter(sentences[[*bounds[is_negated], *opposites]].tolist())
    contradicted = {sentences[at] for at, _ in denials}
    return [
        Conflict([at, focus, int(partners[focus])], float(strengths[clauses[at]]))
        for at, focus in denials
        if (other := sentences[at] ^ 1) in contradicted or counts[other] != counts[sentences[at]]
    ]


def _without_idioms(wording: Wording, negators: Array, is_particle: Array) -> Array:
    """Also drops a "no" that is a clause by itself."""
    idiom, kept = word_list(wording.grammar.idioms, wording.lang).match, []
    opens = np.append(wording.clause_starts, True)
    for at in negators.tolist():
        firsts = [first for first in (at - 1, at) if not opens[first + 1]]
        is_idiom = any(idiom(f"{wording.word(first)}_{wording.word(first + 1)}") for first in firsts)
        kept.append(not is_idiom and bool(firsts or not is_particle[at]))
    return negators[np.array(kept, bool)]
