"""What exports and the report read."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from morphindex.store.connection import Store
from morphindex.text.markup import plain
from morphindex.text.tokeniser import locate

# Of a long sentence, an example shows this many words on either side.
_REACH = 12
_CLOSERS = ".!?…؟;)»”\"'"


class Example(NamedTuple):
    before: str
    word: str  # as it is written there
    after: str


class Evaluation(NamedTuple):
    command: str
    settings: dict[str, Any]
    stale: bool
    dataset: str
    measure: str
    stemmer: str | None
    rules: float | None
    apply_to: str | None
    pairs: int
    covered: int
    pearson: float | None
    spearman: float | None


def by_frequency(store: Store, words: list[str]) -> list[str]:
    """The words, most frequent first."""
    return store.arrays("export.by_frequency", wanted={"word": words})["word"].tolist()


def read_evaluations(store: Store) -> list[Evaluation]:
    store.staleness.show_verdicts()
    rows = store.rows("export.evaluations")
    return [Evaluation(command, json.loads(settings), *rest) for command, settings, *rest in rows]


def read_examples(store: Store, contexts: Mapping[str, Sequence[str]]) -> dict[str, Example]:
    """For each word, a sentence that has some of the given contexts, if there is one."""
    pairs = [(word, context) for word, typical in contexts.items() for context in typical or [word]]
    wanted = {"word": [word for word, _ in pairs], "context": [context for _, context in pairs]}
    examples = {}
    for word, stored, place in store.rows("export.examples", wanted=wanted) if pairs else ():
        # The slice is empty, or the word missing, where the index was tokenised by older text rules.
        for tokens in locate(text := plain(stored), store.header.language)[place : place + 1]:
            at = next((at for at, token in enumerate(tokens) if token.word == word), None)
            if at is None:
                continue
            first, last = max(at - _REACH, 0), min(at + _REACH, len(tokens) - 1)
            rest = text[tokens[last].stop :][:3]
            ending = "\u00a0…" if last < len(tokens) - 1 else rest.removesuffix(rest.lstrip(_CLOSERS))
            _, start, stop = tokens[at]
            before, after = text[tokens[first].start : start], text[stop : tokens[last].stop]
            examples[word] = Example(f"… {before}" if first else before, text[start:stop], after + ending)
    return examples
