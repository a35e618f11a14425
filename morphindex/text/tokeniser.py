"""Text to sentences of word numbers: a pure function of a batch, so any thread or machine can run it."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Sentences, Texts, marks, owners_of, renumber
from morphindex.text.interner import first_seen
from morphindex.text.languages import ABBREVIATIONS, BEFORE_NUMBERS, DOTTED_ORDINALS, OPENERS
from morphindex.text.normalisation import normalise_all
from morphindex.text.packed import PackedWords
from morphindex.text.scanner import Scan, Scanner, scan

# A sentence of n words has n² pairs, so longer ones are cut into pieces of this many tokens.
MAX_SENTENCE_TOKENS = 250
MAX_WORD_CHARACTERS = 10_000

_NONE, _CERTAIN, _QUOTED, _STOP, _TIGHT_STOP, _TIGHT_MARK = range(6)
_CLOSERS = "\"'’”“‘»«›‹)\\]}\u200e\u200f¹²³⁰⁴-⁹*†‡"  # with the signs of notes
_ORDINAL = re.compile(r"\d{1,3}|[IVX]{2,5}")


class Tokenised(NamedTuple):
    words: PackedWords  # the distinct normalised words
    sentences: Sentences  # as indexes into `words`
    texts: Array  # for each sentence, the index of its text
    starts: Array  # for each sentence, the byte offset of its first token in that text without markup
    size: int  # how many texts there were
    cut: Array  # for each sentence that was too long, the index of its text
    plain: dict[int, bytes]  # by their indexes, the long texts that had markup, without it

    def select(self, texts: Array) -> Tokenised:
        """Of only these texts, which are in order. `words` may keep entries that no token uses."""
        if len(texts) == self.size:
            return self
        kept = marks(texts, self.size)
        own, cut = (np.searchsorted(texts, owners[kept[owners]]) for owners in (self.texts, self.cut))
        chosen = kept[self.texts]
        plain = {int(texts.searchsorted(at)): text for at, text in self.plain.items() if kept[at]}
        return Tokenised(self.words, self.sentences.select(chosen), own, self.starts[chosen], len(texts), cut, plain)


def tokenise(data: Array, offsets: Array, lang: str) -> Tokenised:
    """Tokenise packed texts. No sentence runs from one text into the next."""
    return _tokenise_scan(scan(data, offsets, lang), lang)


class Tokeniser(Scanner):
    """Tokenises texts as they arrive, on threads of its own."""

    def close(self) -> Future[Tokenised]:
        """After the last text. The work on each distinct word goes on beside the caller's."""
        thread = ThreadPoolExecutor(1)
        tokenised = thread.submit(lambda: _tokenise_scan(self.finish(), self.lang))
        thread.shutdown(wait=False)
        return tokenised


def _tokenise_scan(found: Scan, lang: str) -> Tokenised:
    words = normalise_all(found.forms, lang)
    bounds, cut = _sentence_bounds(sentence_ends(found, words, lang))
    numbers, firsts = first_seen(words)
    renumber(found.form, numbers)
    texts, words = owners_of(bounds[:-1], found.bounds), words.take(firsts)
    starts, size = found.start.take(bounds[:-1]), len(found.bounds) - 1
    cut = owners_of(cut, found.bounds)
    return Tokenised(words, Sentences(found.form, bounds), texts, starts, size, cut, found.plain)


def words_of(texts: Sequence[str], lang: str) -> list[list[str]]:
    """Each text's normalised words, in order."""
    found = scan(*Texts.of([text.encode() for text in texts]), lang)
    words = np.array(normalise_all(found.forms, lang).tolist(), object)[found.form].tolist()
    return [words[start:stop] for start, stop in pairwise(found.bounds.tolist())]


def _sentence_bounds(ends: Array) -> tuple[Array, Array]:
    """Also where each sentence starts that had to be cut."""
    bounds = np.concatenate([[0], ends + 1])
    long = np.flatnonzero(np.diff(bounds) > MAX_SENTENCE_TOKENS).tolist()
    cuts = [np.arange(bounds[at], bounds[at + 1], MAX_SENTENCE_TOKENS)[1:] for at in long]
    return np.sort(np.concatenate([bounds, *cuts])), bounds[long]


def sentence_ends(found: Scan, words: PackedWords, lang: str) -> Array:
    """The tokens that end a sentence, by each gap and its two sides. `words` are the scan's forms, normalised."""
    kinds = np.array(_gap_kinds(found.gaps, lang), np.uint8)[found.gap]
    if found.whole.any():
        kinds[found.whole[owners_of(found.gapped, found.bounds)]] = _NONE
    doubtful, kind = found.gapped[kinds > _CERTAIN], kinds[kinds > _CERTAIN]
    before, after = found.form[doubtful], found.form[doubtful + 1]
    upper, lower, digit, caseless = _initials(found.forms)
    known, ordinals = ABBREVIATIONS.get(lang, frozenset()), lang in DOTTED_ORDINALS

    short = _test(words, before, lambda word: word in known or (len(word) == 1 and word.isalpha()))
    if ordinals:
        short |= _test(found.forms, before, _ORDINAL.fullmatch)
    opener = upper[after] & _test(words, after, OPENERS.get(lang, frozenset()).__contains__)
    abbreviated = (short & ~opener) | (digit[after] & _test(words, before, BEFORE_NUMBERS.__contains__))
    # In a text without capitals, a small letter after a full stop says nothing.
    owners = owners_of(doubtful, found.bounds)
    cased = marks(owners[lower[after]], len(found.whole))
    cased[np.flatnonzero(cased)] = Sentences(found.form, found.bounds).select(cased).holding(upper)
    runs_on = lower[after] & cased[owners]
    # Without a space, the next word must look like a sentence's first: crabs.Basalt, but not ASP.NET or os.path.
    opens = caseless[before] & caseless[after]
    tight = kind >= _TIGHT_STOP
    opens[tight] |= _test(found.forms, after[tight], lambda form: form[0].isupper() and form[1:2].islower())

    ends = np.select(
        [kind == _QUOTED, kind == _STOP, kind == _TIGHT_STOP],
        [~runs_on, ~runs_on & ~abbreviated, (opens | opener) & ~abbreviated],
        opens,
    )
    last = found.bounds[1:][np.diff(found.bounds) > 0] - 1
    return np.sort(np.concatenate([found.gapped[kinds == _CERTAIN], doubtful[ends], last]))


def _gap_kinds(gaps: list[str], lang: str) -> list[int]:
    marks = "!?;" if lang == "el" else "!?"
    rules = [
        (_CERTAIN, rf"[؟۔।॥。！？։።…\u037e\u2029]|\.\.\.|\n[^\S\n]*\n|[{marks}]\s"),
        (_QUOTED, rf"[{marks}][{_CLOSERS}]+\s"),
        (_STOP, rf"\.[{_CLOSERS}]*\s"),
        (_TIGHT_STOP, rf"\A[{_CLOSERS}]*\.[{_CLOSERS}]*\Z"),
        (_TIGHT_MARK, rf"\A[{_CLOSERS}]*[{marks}]+[{_CLOSERS}]*\Z"),
    ]
    searches = [(kind, re.compile(pattern).search) for kind, pattern in rules]
    return [next((kind for kind, search in searches if search(gap)), _NONE) for gap in gaps]


def _test(words: PackedWords, at: Array, test: Callable[[str], object]) -> Array:
    """Apply a test to the words `at` some places, once for each distinct word."""
    passed, rows = np.zeros(len(words), bool), np.flatnonzero(marks(at, len(words)))
    passed[rows] = list(map(bool, map(test, words.take(rows).tolist())))
    return passed[at]


def _initials(forms: PackedWords) -> tuple[Array, Array, Array, Array]:
    """Whether each form starts with a capital, a small letter, a digit, or a letter without case."""
    first = forms.initials().view("U1")
    upper, lower = np.strings.isupper(first), np.strings.islower(first)
    return upper, lower, np.strings.isdigit(first), np.strings.isalpha(first) & ~upper & ~lower
