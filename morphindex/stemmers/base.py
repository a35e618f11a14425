"""The one interface of all stemmers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from morphindex.errors import StemmerError
from morphindex.fingerprints import Inputs


@dataclass(frozen=True)
class Stemmer:
    """A named function from a list of normalised words to their stems."""

    name: str
    version: str  # stored stems are kept for as long as this stays the same
    function: Callable[[list[str]], Sequence[str | None]]
    inputs: Inputs = field(default_factory=dict, compare=False)  # what tells of a new version, without loading it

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
