"""Words that the lexicon lends to a small corpus, which has too few of its own to show how compounds are formed."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from morphindex.morphology.cuts import can_be_cut
from morphindex.morphology.lemma_lexicon import LemmaLexicon

# A corpus with fewer lemmas is small.
ENOUGH_LEMMAS = 60_000
# A lexicon has so many short words that one starts or ends almost anything.
_SHORTEST_LENT, _LONGEST_JOINT = 4, 2
_ENDINGS = 6


def lent_sides(words: list[str], lemmas: Sequence[str], lexicon: LemmaLexicon) -> dict[str, tuple[str, float]]:
    """The lexicon's other words that could be sides of the lemmas, each with its lemma and a guess at its capitals."""
    added = Counter(word.removeprefix(own) for word, own in zip(words, lemmas, strict=True) if word.startswith(own))
    endings = [ending for ending, _ in added.most_common(_ENDINGS + 1) if ending]
    wholes = defaultdict(list)
    for word in filter(can_be_cut, dict.fromkeys(lemmas)):
        for at in range(_SHORTEST_LENT - 1, len(word) - _SHORTEST_LENT + 1):
            if any(lexicon.entries(word[at:])):
                wholes[word[at:]].append(word)
    sides = []
    for head, own in wholes.items():
        if not _is_suffix(head, own, endings, lexicon):
            lefts = (word.removesuffix(head) for word in own)
            sides += [head, *(left[: len(left) - joint] for left in lefts for joint in range(_LONGEST_JOINT + 1))]
    lent, seen = {}, dict(zip(words, lemmas, strict=True)) | {lemma: lemma for lemma in lemmas}
    for side in dict.fromkeys(side for side in sides if len(side) >= _SHORTEST_LENT and side not in seen):
        small, capital = lexicon.entries(side)
        if lemma := side if side in (small, capital) else capital or small:
            lent[side] = seen.get(lemma, lemma), bool(capital) / (bool(small) + bool(capital))
    return lent


def _is_suffix(head: str, wholes: list[str], endings: list[str], lexicon: LemmaLexicon) -> bool:
    """Whether the words that end with it mostly take endings that it does not: Mannschaften, but Schäfte."""

    def takes(word: str, ending: str) -> bool:
        return word in lexicon.entries(word + ending)

    if head not in lexicon.entries(head):
        return False
    own = {ending: takes(head, ending) for ending in endings}
    verdicts = [[own[ending] for ending in endings if takes(word, ending)] for word in wholes]
    return 2 * sum(not all(each) for each in verdicts) > sum(map(bool, verdicts))
