"""Where sentences end, decided from each gap and the tokens on its two sides."""

import re
from collections.abc import Callable

import numpy as np

from morphindex.arrays import Array, distinct
from morphindex.text.languages import ABBREVIATIONS, BEFORE_NUMBERS, DOTTED_ORDINALS, OPENERS
from morphindex.text.scanner import Scan

_NONE, _CERTAIN, _QUOTED, _STOP, _TIGHT_STOP, _TIGHT_MARK = range(6)
_CLOSERS = "\"'’”“‘»«›‹)\\]}\u200e\u200f¹²³⁰⁴-⁹*†‡"  # with the signs of notes
_ORDINAL = re.compile(r"\d{1,3}|[IVX]{2,5}")


def sentence_ends(found: Scan, words: list[str], lang: str) -> Array:
    """The tokens that end a sentence, in order. `words` are the scan's forms, normalised."""
    kinds = np.array(_gap_kinds(found.gaps, lang), np.uint8)[found.gap]
    if found.whole.any():
        kinds[found.whole[np.searchsorted(found.bounds, found.gapped, side="right") - 1]] = _NONE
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
    starts = found.bounds[:-1][np.diff(found.bounds) > 0]
    cased = np.logical_or.reduceat(upper[found.form], starts)
    runs_on = lower[after] & cased[np.searchsorted(starts, doubtful, side="right") - 1]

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


def _test(strings: list[str], at: Array, test: Callable[[str], object]) -> Array:
    """Apply a test to `strings[at]`, once for each distinct string."""
    passed = np.zeros(len(strings), bool)
    passed[[k for k in distinct(at).tolist() if test(strings[k])]] = True
    return passed[at]


def _initials(forms: list[str]) -> tuple[Array, Array, Array, Array]:
    """Whether each form starts with a capital, a small letter, a digit, or a letter without case."""
    first = np.array(forms, "U1")
    upper, lower = np.strings.isupper(first), np.strings.islower(first)
    return upper, lower, np.strings.isdigit(first), np.strings.isalpha(first) & ~upper & ~lower
