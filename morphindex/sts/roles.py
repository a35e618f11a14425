"""Where two words have exchanged their roles: who bites whom, what goes from where to where."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, bounds_of, marks
from morphindex.sts.likeness import Likeness
from morphindex.sts.links import Conflict, Links
from morphindex.sts.wording import Wording
from morphindex.text.grammar import CAPITALISED, word_list

# Two words are compared if they are at most so many words apart in both sentences.
_REACH = 12
_SUBJECT, _UNMARKED, _OBJECT = range(3)


class _Use(NamedTuple):
    """What a sentence shows of a word's role."""

    place: int
    clause: int
    phrase: int
    adposition: int  # its place in the grammar's list; 0 is none
    rank: int  # by its article, or by the passive
    case: int  # by its ending; 0 is none
    is_noun: bool  # for certain


def role_conflicts(wording: Wording, likeness: Likeness, links: Links) -> list[Conflict]:
    rules, tokens = wording.grammar, wording.tokens
    can_act = wording.is_content & ~wording.among(f"{rules.adverbs} {rules.mutual} {rules.passives}")
    links = links.take(can_act[tokens[links.left]] & can_act[tokens[links.right]])
    # Of a word that is said twice, there is no telling which is which.
    links = links.take(_are_single(links, likeness.stems[tokens], wording.clauses))
    if rules.postpositions:  # the verb ends the clause, and its tense can look like a case
        is_last = np.roll(wording.clause_starts, -1)
        links = links.take(~is_last[links.left] | ~is_last[links.right])
    pivots = links.take(_are_single(links, likeness.stems[tokens], wording.sentences))
    roles = _Roles(wording, links, pivots)
    return [Conflict([a1, b1], [a2, b2]) for a1, b1, a2, b2 in roles.suspects() if roles.are_exchanged(a1, b1, a2, b2)]


class _Roles:
    """A phrase runs from a function word to the next, or to the end of its nouns where their shape shows them."""

    def __init__(self, wording: Wording, links: Links, pivots: Links) -> None:
        self._wording, self._rules, self._uses = wording, wording.grammar, dict[int, _Use]()
        rules, tokens, size = wording.grammar, wording.tokens, len(wording.tokens)
        self._links, self._partners, self._pivots = links, links.partners(size), pivots.partners(size)

        def among(entries: str) -> Array:
            return wording.among(entries)[tokens]

        def after(marked: Array) -> Array:
            return np.roll(marked, 1) & ~wording.clause_starts

        is_article, is_pronoun = among(rules.articles), among(rules.pronouns)
        self._joins = wording.entries_in(rules.adpositions)[tokens]
        is_adposition = self._joins > 0
        self._mutual = bounds_of(among(rules.mutual))
        if rules.nouns == CAPITALISED:
            has_shape = wording.capitals & wording.is_content[tokens]
        else:
            shape = word_list(rules.nouns, wording.lang).match
            has_shape = np.array([bool(shape(word)) for word in wording.labels], bool)[tokens]
        self._is_noun = has_shape | is_pronoun | (after(is_article) & bool(rules.obliques) & (not rules.nouns))

        is_function, self._is_adverb = ~wording.is_content[tokens] | is_pronoun, among(rules.adverbs)
        opens = is_function & ~after(is_adposition) | after(is_pronoun) | after(has_shape) & ~has_shape
        opens |= wording.clause_starts | self._is_adverb & ~after(is_function) | after(self._is_adverb)
        self._phrases = np.arange(size) if rules.postpositions else np.cumsum(opens) - 1

        def last(marked: Array) -> Array:
            """For each token, the last marked one in its phrase so far, or -1."""
            places = np.maximum.accumulate(np.where(marked, np.arange(size), -1))
            return np.where((places >= 0) & (self._phrases[places] == self._phrases), places, -1)

        governors = last(is_adposition)
        if rules.postpositions:
            governors = np.where(np.roll(is_adposition & ~wording.clause_starts, -1), np.arange(size) + 1, -1)
        is_subject, is_object = among(rules.nominatives), among(rules.obliques)
        markers = last(is_subject | is_object)
        self._ranks = np.where(markers < 0, _UNMARKED, np.where(is_subject[markers], _SUBJECT, _OBJECT))

        clauses = wording.clauses
        has_passive = marks(clauses[among(rules.passives)], size)[clauses]
        is_by = among(rules.agents) & has_passive & ~after(among(rules.auxiliaries) | _progressive(wording))
        is_by &= ~np.roll(wording.has_digit[tokens], -1) | rules.postpositions  # cut by 5 percent
        self._is_agent = (governors >= 0) & is_by[governors]
        self._ranks[marks(clauses[is_by], size)[clauses]] = _OBJECT
        self._ranks[self._is_agent] = _SUBJECT
        self._adpositions = np.where((governors < 0) | self._is_agent, 0, self._joins[governors])

    def suspects(self) -> Iterator[list[int]]:
        """The places of each two linked words that have turned round or changed their marks: a quick first sieve."""
        (left, right, *_), tokens, sentences = self._links, self._wording.tokens, self._wording.sentences
        is_noun = self._is_noun[left] & self._is_noun[right] & self._rules.shows_nouns
        is_noun |= self._wording.is_number[tokens[left]] | self._rules.verb_first
        has_new_rank = self._ranks[left] != self._ranks[right]
        has_new_case = (tokens[left] != tokens[right]) & bool(self._rules.cases)
        old, new = self._adpositions[left], self._adpositions[right]
        a = np.arange(len(left))
        for step in range(1, _REACH + 1):
            a = a[a + step < len(left)]
            a = a[(left[a + step] - left[a] <= _REACH) & (sentences[left[a + step]] == sentences[left[a]])]
            b = a + step
            is_turned = right[b] < right[a]
            turned = a[is_turned]
            between = right[turned + np.arange(1, step)[:, None]]
            has_pivot = ((right[turned + step] < between) & (between < right[turned])).any(axis=0)
            is_turned[is_turned] = has_pivot | is_noun[turned] & is_noun[turned + step]
            is_suspect = is_turned | has_new_rank[a] | has_new_rank[b] | has_new_case[a] & has_new_case[b]
            is_suspect |= (old[a] != new[a]) & (old[a] == new[b]) & (old[b] == new[a])
            is_suspect &= abs(right[b] - right[a]) <= _REACH
            yield from np.array([left[a], left[b], right[a], right[b]])[:, is_suspect].T.tolist()

    def are_exchanged(self, *places: int) -> bool:
        """For the places of two words in the first sentence, and of the same two in the second."""
        a1, b1, a2, b2 = uses = list(map(self._use, places))
        are_together = a1.clause == b1.clause and a2.clause == b2.clause
        if are_together and a1.adposition == b2.adposition != b1.adposition == a2.adposition:
            return True
        if self._are_mutual(a1, b1) and self._are_mutual(a2, b2):
            return False
        if all(self._wording.is_number[self._wording.tokens[at]] for at in places):
            is_result = are_together and b1.place - a1.place == 1 == a2.place - b2.place  # 3-1
            return is_result or self._turn_on_a_word(a1, b1, a2, b2)
        if not are_together:
            return bool(self._rules.auxiliaries) and self._turn_on_a_word(a1, b1, a2, b2)
        if _case_moves(a1, b1, a2, b2) or _case_moves(b1, a1, b2, a2):
            return True
        are_free = all(not use.adposition for use in uses)
        are_nouns = all(use.is_noun for use in uses)
        if are_free and any(use.rank != _UNMARKED for use in uses):
            return self._ranks_turn(a1, b1, a2, b2) and (are_nouns or not self._rules.shows_nouns)
        if (a1.place < b1.place) == (a2.place < b2.place) or 0 != a1.case == a2.case or 0 != b1.case == b2.case:
            return False
        if are_free and are_nouns and self._rules.nouns and self._lead(min(a1, b1), min(a2, b2)):
            return True
        if are_free and self._rules.verb_first and self._follow_the_verb(a1, b1, a2, b2):
            return True
        if self._rules.obliques and a1.is_noun & a2.is_noun != b1.is_noun & b2.is_noun:  # the other is an adverb
            return False
        return (self._rules.fixed_order or are_nouns) and self._turn_on_a_word(a1, b1, a2, b2)

    def _use(self, place: int) -> _Use:
        if place not in self._uses:
            cases = word_list(self._rules.cases, self._wording.lang)
            word, other = self._wording.word(place), self._wording.word(self._partners[place])
            case = cases.place(word)
            if len(word) < len(other) and case == cases.place(other):  # koira only looks like koiraa
                case = 0
            shown = self._wording.clauses, self._phrases, self._adpositions, self._ranks
            clause, phrase, adposition, rank = (int(each[place]) for each in shown)
            self._uses[place] = _Use(place, clause, phrase, adposition, rank, case, self._is_noun[place])
        return self._uses[place]

    def _are_mutual(self, a: _Use, b: _Use) -> bool:
        return a.clause == b.clause and self._mutual[a.place] != self._mutual[b.place]

    def _ranks_turn(self, a1: _Use, b1: _Use, a2: _Use, b2: _Use) -> bool:
        """The lower rank acts on the higher. Between two unmarked words, the first does."""
        pairs = (a1, b1), (a2, b2)
        ties = [a.rank for a, b in pairs if a.rank == b.rank != _UNMARKED]
        if self._rules.shows_nouns:  # German der is also a dative, so once the order may decide between two
            is_clear = ties in ([], [_SUBJECT]) and all(a.phrase != b.phrase for a, b in pairs)
        else:  # Turkish marks only the last word of the agent's phrase
            is_still = (a1.place < b1.place) == (a2.place < b2.place) and self._are_unchanged(a1, b1)
            is_clear = not ties and not (self._rules.postpositions and is_still)
        first, second = ((a.rank, a.place) < (b.rank, b.place) for a, b in pairs)
        return is_clear and first != second

    def _lead(self, *uses: _Use) -> bool:
        """Each is the first noun of its clause that could be the subject."""
        for use in uses:
            before = slice(np.searchsorted(self._wording.clauses, use.clause), use.place)
            if (self._is_noun[before] & (self._adpositions[before] == 0) & ~self._is_adverb[before]).any():
                return False
        return True

    def _are_unchanged(self, *uses: _Use) -> bool:
        return all(self._wording.word(use.place) == self._wording.word(self._partners[use.place]) for use in uses)

    def _follow_the_verb(self, a1: _Use, b1: _Use, a2: _Use, b2: _Use) -> bool:
        """One word, and then the other, stands second in its clause, after the same word."""
        wording, first, second = self._wording, min(a1, b1).place - 1, min(a2, b2).place - 1
        is_verb = self._partners[first] == second and not self._is_noun[first]
        return bool(is_verb and self._are_unchanged(a1, b1) and wording.clause_starts[[first, second]].all())

    def _turn_on_a_word(self, a1: _Use, b1: _Use, a2: _Use, b2: _Use) -> bool:
        """A ... V ... B against B ... V ... A, with the same joins. A word that only moves turns on nothing."""
        if a2.place < b2.place:
            return False
        for pivot in range(a1.place + 1, b1.place):
            other = self._pivots[pivot]
            if b2.place < other < a2.place:
                joins = self._join(a1.place, pivot), self._join(pivot, b1.place)
                if joins == (self._join(b2.place, other), self._join(other, a2.place)) and joins != (None, None):
                    return True
        return False

    def _join(self, start: int, stop: int) -> int | None:
        """The first adposition between two words, or None if they are in different clauses."""
        if self._wording.clauses[start] != self._wording.clauses[stop]:
            return None
        return next(filter(None, self._joins[start:stop].tolist()), 0)


def _are_single(links: Links, stems: Array, owners: Array) -> Array:
    """Marks the links whose two stems occur once with their owners: their clauses or their sentences."""
    keys = owners << 32 | stems.view(np.uint32)
    ordered, own = np.sort(keys), keys[np.array([links.left, links.right])]
    return (np.searchsorted(ordered, own, "right") - np.searchsorted(ordered, own) == 1).all(axis=0)


def _progressive(wording: Wording) -> Array:
    """Marks the tokens like "sitting", after which "by" names a place."""
    return np.array([word.endswith("ing") for word in wording.labels], bool)[wording.tokens]


def _case_moves(a1: _Use, b1: _Use, a2: _Use, b2: _Use) -> bool:
    return 0 != a1.case == b2.case and a1.case not in (b1.case, a2.case)
