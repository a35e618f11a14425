"""What sentence similarity asks of an index."""

from collections.abc import Iterable
from typing import Protocol

from morphindex.arrays import Array
from morphindex.readers.files import FilePath
from morphindex.readers.vectors import WordVectors
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import StemmerChoice
from morphindex.writing import Destination


class Corpus(Protocol):
    def language(self, lang: str | None) -> str:
        """Its language, which `lang` must not contradict."""

    def destination(self, out: FilePath, inputs: Iterable[FilePath | None]) -> Destination:
        """A path to write, which is none of the inputs and none of the corpus's sources."""

    def stemmer(self, choice: StemmerChoice) -> Stemmer:
        """Any stemmer, the repaired ones included."""

    def shares(self, words: list[str]) -> Array:
        """Two rows: each word's share of the tokens, and its stem's."""

    def similarity(self, words: list[str], first: Array, second: Array) -> Array:
        """The `similarity` of `words[first[k]]` and `words[second[k]]`, or 0 where that is unknown."""

    def vectors(self, words: list[str], notes: list[str]) -> WordVectors: ...
