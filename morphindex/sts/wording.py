"""Sentence pairs as the alignment reads them: words, numbers and clauses."""

import re
from functools import cached_property
from itertools import chain

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, Texts, bounds_of, marks, numbered, ranges
from morphindex.sts.resources import Terms
from morphindex.text.grammar import grammar_of, spelled_out, word_list
from morphindex.text.normalisation import normalise_all
from morphindex.text.numerals import MINUS, is_sign_or_joiner, marked, numerals, values_of
from morphindex.text.scanner import scan

_PAUSE = re.compile(r"[,;:.!?()\[\]—،؛؟·…]|\s[-–]")
# A number with a unit (5km), an Arabic particle before it, or a Turkish case after it, which is dropped.
_ATTACHED = re.compile(r"([وبل]?)(\d+(?:[.,]\d+)*)(?:'.+|(?!st$|nd$|rd$|th$)([^\W\d]*))")
_LISTS = (
    "negators withouts refusals conjunctions articles pronouns nominatives obliques adpositions passives "
    "auxiliaries adverbs mutual".split()
)


class Wording:
    """A contraction is spelled out, and a number is one term however many words it takes."""

    def __init__(self, texts: list[str], lang: str) -> None:
        self.lang, self.grammar = lang, grammar_of(lang)
        found = scan(*Texts.of([marked(text, lang).encode(errors="replace") for text in texts]), lang)
        paused = np.array([bool(_PAUSE.search(gap)) for gap in found.gaps], bool)[found.gap]
        pauses = marks(np.append(found.gapped[paused] + 1, found.bounds), len(found.form) + 1)[:-1]

        parts = [_parted(word, lang) for word in normalise_all(found.forms, lang).tolist()]
        numbers: dict[str, int] = {}
        forms = Sentences(numbered(list(chain.from_iterable(parts)), numbers), bounds_of(list(map(len, parts))))
        sizes = forms.lengths[found.form]
        tokens, places = forms.tokens[ranges(forms.bounds[found.form], sizes)], bounds_of(sizes)
        pauses = marks(places[:-1][pauses], len(tokens))
        capitals = np.repeat(np.strings.isupper(found.forms.initials().view("U1"))[found.form], sizes)

        self.values = values_of(list(numbers), lang)  # for each label
        kept = self._join_numbers(tokens, pauses, numbers)
        self.terms = Terms(list(numbers), Sentences(tokens[kept], bounds_of(kept)[places[found.bounds]])).limited()
        self.labels, self.tokens, self.bounds = self.terms.labels, self.terms.text.tokens, self.terms.text.bounds
        self.capitals, self._pauses = capitals[kept], pauses[kept]
        self.is_number = np.array([value is not None for value in self.values], bool)
        self.has_digit = np.array([not word.isalpha() and any(map(str.isdecimal, word)) for word in self.labels], bool)

    def _join_numbers(self, tokens: Array, pauses: Array, numbers: dict[str, int]) -> Array:
        """Puts a number of several words in place of its first. Marks the tokens that remain."""
        words, kept = list(numbers), np.ones(len(tokens), bool)
        found = zip(words, self.values, strict=True)
        numeric = np.array([value is not None or is_sign_or_joiner(word, self.lang) for word, value in found], bool)
        joined = numeric[tokens[:-1]] & numeric[tokens[1:]] & ~pauses[1:]
        for first, last in np.flatnonzero(np.diff(joined, prepend=False, append=False)).reshape(-1, 2).tolist():
            run = [words[token] for token in tokens[first : last + 1].tolist()]
            for start, stop, value in numerals(run, self.lang):
                label = " ".join(run[start:stop]).replace(
                    f"{MINUS} ", "-" if run[stop - 1][0].isdigit() else f"{MINUS} "
                )
                if label not in numbers:
                    numbers[label] = len(numbers)
                    self.values.append(value)
                tokens[first + start], kept[first + start + 1 : first + stop] = numbers[label], False
        return kept

    def among(self, entries: str) -> Array:
        """Marks the labels that are in a list of the grammar's function words."""
        match = word_list(entries, self.lang).match
        return marks([at for at in self._listed if match(self.labels[at])], len(self.labels))

    def entries_in(self, entries: str) -> Array:
        """For each label, the place of its entry in such a list, from 1, or 0."""
        places, found = np.zeros(len(self.labels), np.int32), np.flatnonzero(self.among(entries))
        places[found] = [word_list(entries, self.lang).place(self.labels[at]) for at in found]
        return places

    @cached_property
    def _listed(self) -> list[int]:
        match = word_list(" ".join(getattr(self.grammar, name) for name in _LISTS), self.lang).match
        return [at for at, word in enumerate(self.labels) if match(word)]

    @cached_property
    def sentences(self) -> Array:
        """Each token's. Pair k is sentences 2k and 2k + 1."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @cached_property
    def clause_starts(self) -> Array:
        """Marks the tokens that open a text or follow punctuation, and the conjunctions."""
        return self._pauses | self.among(f"{self.grammar.conjunctions} {self.grammar.withouts}")[self.tokens]

    @cached_property
    def clauses(self) -> Array:
        """Each token's."""
        return np.cumsum(self.clause_starts) - 1

    @cached_property
    def is_content(self) -> Array:
        """Marks the labels that are not function words."""
        rules = self.grammar
        lists = rules.negators, rules.withouts, rules.conjunctions, rules.articles, rules.adpositions, rules.auxiliaries
        return ~self.among(" ".join(lists))

    @cached_property
    def is_negator(self) -> Array:
        """Marks the labels that negate as words of their own."""
        return self.among(f"{self.grammar.negators} {self.grammar.withouts}")

    def word(self, place: int) -> str:
        return self.labels[self.tokens[place]]


def _parted(word: str, lang: str) -> list[str]:
    if not word.isalpha() and (found := _ATTACHED.fullmatch(word)):
        return [part for part in found.groups() if part]
    return spelled_out(word, lang)
