"""The one interface of all stemmers, and the rules that any stemmer can be said to apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from morphindex.errors import StemmerError
from morphindex.runtime.fingerprints import Inputs
from morphindex.text.normalisation import bare

FOLD = "(fold)"
# Aligning costs the product of the lengths, and nothing this long is a word.
_MAX_ALIGNED = 100


@dataclass(frozen=True)
class Stemmer:
    """A named function from a list of normalised words to their stems."""

    name: str
    version: str  # stored stems are kept for as long as this stays the same
    function: Callable[[list[str]], Sequence[str | None]]
    inputs: Inputs = field(default_factory=dict, compare=False)  # what tells of a new version, without loading it
    # What else there is to store once it has stemmed the corpus, given the number that it is stored under.
    learned: Callable[[int], list[Any]] = field(default=lambda _: [], compare=False)

    def __call__(self, word: str) -> str:
        return self.stem([word])[0]

    def stem(self, words: list[str]) -> list[str]:
        """One stem for each word. An empty stem falls back to the word."""
        stems = self.function(words) if words else []
        if len(stems) != len(words):
            raise StemmerError(
                f"The stemmer '{self.name}' gave {len(stems)} stems for {len(words)} words. It must give one each."
            )
        filled = [stem or word for word, stem in zip(words, stems, strict=True)]
        try:
            if "\n" not in "".join(filled):
                return filled
        except TypeError:
            pass
        raise StemmerError(f"The stemmer '{self.name}' must give one line of text for each word.")


def word_by_word(
    name: str, version: str, function: Callable[[str], str | None], inputs: Inputs | None = None
) -> Stemmer:
    """A stemmer from a function of one word."""
    return Stemmer(name, version, lambda words: [function(word) for word in words], inputs or {})


def rules_of(words: list[str], stems: list[str], lang: str) -> list[str]:
    """Each word's rule: the edit that turns it into its stem, or an empty string where it is its own.

        -s        remove a suffix          ال-      remove a prefix
        -ing→e    replace a suffix         -a-→i    change the inside
        +e        add a suffix             (fold)   only accents, umlauts or the like change

    Several edits are written from the word's start to its end: `ge- -t→en`.
    """
    bare_words, bare_stems = bare(words, lang), bare(stems, lang)
    # Most stems are the start of their word, and what is left has its rule looked up.
    rests = list(map(str.removeprefix, bare_words, bare_stems, strict=True))
    return [
        _edit(own, own_stem) if rest == own else suffix_rule(rest) if rest else "" if word == stem else FOLD
        for word, stem, own, own_stem, rest in zip(words, stems, bare_words, bare_stems, rests, strict=True)
    ]


def _edit(word: str, stem: str) -> str:
    start = word.find(stem)
    if start > 0:
        rest = word[start + len(stem) :]
        return f"{word[:start]}- {suffix_rule(rest)}" if rest else f"{word[:start]}-"
    if len(stem) > 1 and word.startswith(stem[:-1]):
        return suffix_rule(word[len(stem) - 1 :], stem[-1])
    if max(len(word), len(stem)) > _MAX_ALIGNED:
        return "(other)"
    steps = SequenceMatcher(None, word, stem, autojunk=False).get_opcodes()
    if len(steps) == 1:
        return f"{word}→{stem}"
    edits = []
    for at, (kind, i, j, k, m) in enumerate(steps):
        old, new = word[i:j], stem[k:m]
        if kind == "equal":
            continue
        if at == len(steps) - 1:
            edits.append(suffix_rule(old, new))
        elif old:
            edits.append(("-" if at else "") + f"{old}-" + (f"→{new}" if new else ""))
        else:
            edits.append(f"+{new}+" if at else f"{new}+")
    return " ".join(edits)


@lru_cache(maxsize=1 << 16)
def suffix_rule(old: str, new: str = "") -> str:
    old = old[:-1] + "ς" if old.endswith("σ") else old
    new = new[:-1] + "ς" if new.endswith("σ") else new
    return f"+{new}" if not old else f"-{old}→{new}" if new else f"-{old}"
