"""Keyword-in-context lines, cut from the text as it was written."""

from bisect import bisect, bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from morphindex.text.normalisation import ONE_SENTENCE, normalise


class Line(NamedTuple):
    snippet_id: int
    left: str
    word: str
    right: str

    @property
    def marked(self) -> str:
        return f"{self.left} [{self.word}] {self.right}".strip()


def lines_of(
    snippets: Iterable[tuple[int, str]], keywords: set[str], others: set[str], lang: str, width: int
) -> Iterator[Line]:
    """A line for each keyword in a sentence that also has one of the `others`. It stays within that sentence."""
    from morphindex.text.markup import plain
    from morphindex.text.tokeniser import locate

    # An index under older text rules may spell them otherwise.
    keywords, others = ({normalise(word, lang) for word in words} for words in (keywords, others))
    for snippet_id, stored in snippets:
        sentences = locate(text := plain(stored), lang)
        # An opening quote or bracket belongs to the sentence that it opens.
        cuts = [text.rfind(" ", a[-1].stop, b[0].start) + 1 or b[0].start for a, b in pairwise(sentences)]
        for sentence, (begin, end) in zip(sentences, pairwise([0, *cuts, len(text)]), strict=False):
            if others.isdisjoint(token.word for token in sentence):
                continue
            # Cuts fall between words: half an Arabic word would be drawn with the wrong letter shapes.
            starts, stops = [begin, *(t.start for t in sentence)], [*(t.stop for t in sentence), end]
            for word, start, stop in sentence:
                if word in keywords:
                    first, last = starts[bisect_left(starts, start - width)], stops[bisect(stops, stop + width) - 1]
                    yield Line(snippet_id, _one_line(text[first:start]), text[start:stop], _one_line(text[stop:last]))


def _one_line(text: str) -> str:
    return " ".join(text.removesuffix(ONE_SENTENCE).split())
