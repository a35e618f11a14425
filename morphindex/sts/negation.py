"""Where one sentence denies what the other says."""

from collections import Counter

import numpy as np

from morphindex.runtime.arrays import Array, marks
from morphindex.sts.likeness import NEGATION, Likeness
from morphindex.sts.links import Conflict, Links
from morphindex.sts.wording import Wording
from morphindex.text.grammar import word_list


def negation_conflicts(wording: Wording, likeness: Likeness, links: Links) -> list[Conflict]:
    """A negated word is linked to one that is not.

    Negators in one clause do not add up, as in Greek δεν ... ποτέ, but a negator and an affix cancel: not unhappy.
    """
    tokens, clauses, sentences = wording.tokens, wording.clauses, wording.sentences
    is_particle = wording.is_negator[tokens]
    negators = _without_idioms(wording, np.flatnonzero(is_particle | likeness.has_negative_suffix[tokens]), is_particle)
    links = links.take(~is_particle[links.left] & ~is_particle[links.right])
    partners, bounds = links.partners(len(tokens)), np.append(np.flatnonzero(wording.clause_starts), len(tokens))
    is_negated = marks(clauses[negators], len(bounds))
    is_refusal = wording.among(wording.grammar.refusals)[tokens] & (partners < 0)
    may_agree = marks(clauses[is_refusal], len(bounds)) & ~is_negated

    opposed = links.take(links.via == NEGATION)
    opposites = np.where(likeness.is_opposite[tokens[opposed.left]], opposed.left, opposed.right).tolist()
    is_opposite = marks(opposites + partners[opposites].tolist(), len(tokens))
    denials = [(at, at) for at in opposites]
    for at in negators[marks(clauses[partners >= 0], len(bounds))[clauses[negators]]].tolist():
        linked = [place for place in range(*bounds[clauses[at] : clauses[at] + 2]) if partners[place] >= 0]
        # What is denied: the next word with a meaning of its own, or else the last before the negator.
        focus = min(linked, key=lambda place: (not wording.is_content[tokens[place]], place < at, abs(place - at)))
        denials.append((at, focus))
    denials = [
        (at, focus)
        for at, focus in denials
        if is_negated[clauses[focus]] ^ is_negated[clauses[partners[focus]]] ^ is_opposite[focus]
        and not (at == focus and tokens[at] == tokens[partners[at]])
        and not may_agree[clauses[partners[focus]]]
    ]

    # Where both sentences deny as much and only one seems contradicted, their clauses were cut differently.
    counts = Counter(sentences[[*bounds[is_negated], *opposites]].tolist())
    contradicted = {sentences[at] for at, _ in denials}
    return [
        Conflict([at, focus], [int(partners[focus])])
        for at, focus in denials
        if (other := sentences[at] ^ 1) in contradicted or counts[other] != counts[sentences[at]]
    ]


def _without_idioms(wording: Wording, negators: Array, is_particle: Array) -> Array:
    """Also drops a "no" that is a clause by itself, and a Turkish noun that looks like a negated verb."""
    rules, kept = wording.grammar, []
    idiom, final = (word_list(entries, wording.lang).match for entries in (rules.idioms, rules.finals))
    opens = np.append(wording.clause_starts, True)
    follows_a_verb = opens | np.append(wording.among(rules.auxiliaries)[wording.tokens], False)
    for at in negators.tolist():
        if is_particle[at]:
            pairs = [
                f"{wording.word(first)}_{wording.word(first + 1)}" for first in (at - 1, at) if not opens[first + 1]
            ]
            kept.append(bool(pairs) and not any(map(idiom, pairs)))
        else:
            kept.append(follows_a_verb[at + 1] or not final(wording.word(at)))
    return negators[np.array(kept, bool)]
