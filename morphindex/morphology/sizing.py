"""The largest sample that the morphology can be learned from within a memory limit. The sizes were measured."""

from bisect import bisect

from morphindex.morphology.scope import Scope
from morphindex.store.connection import Store
lazy from morphindex.morphology import learning

# A sample has this many tokens for each word that it keeps. It grows in steps of words.
_TOKENS_A_WORD, _FEWEST_WORDS, _STEP = 50, 10_000, 1000
# The bytes for each token, and for each of the first few million, whose contexts make the profiles.
_TOKEN_BYTES, _PROFILE_BYTES, _PROFILED = 16, 30, 16_000_000
# The bytes for each word of the sample while compounds are cut; or else, while the most frequent are paired.
_CUT_BYTES, _WORD_BYTES, _PAIR_BYTES, _PAIRED = 1500, 400, 550, 100_000
# The pairs for each of those words that a sample has room for at least, and that a whole corpus is taken to have.
_FEWEST_PAIRS, _MOST_PAIRS = 5, 18
# The bytes for each word of the corpus, during the learning and when its rows are stored.
_WAITING_BYTES, _ROW_BYTES = 100, 300
# The largest of simplemma's dictionaries, unpacked.
_LEXICON_BYTES = 700 * 10**6


def scope_of(store: Store) -> Scope:
    """The largest that fits the store's budget."""
    ((words, tokens),), budget, ids = store.rows("morphology.size"), store.budget, store.header.next_word
    tokens = min(tokens, learning.SAMPLE_TOKENS)

    def sample(size: int) -> Scope:
        return Scope(min(size, words), min(size * _TOKENS_A_WORD, tokens), budget.limit)

    budget.room(ids, held=max(ids * _ROW_BYTES, ids * _WAITING_BYTES + _bytes_for(sample(_FEWEST_WORDS))))
    room = budget.room(ids, _WAITING_BYTES)
    if (spare := room - _bytes_for(whole := Scope(words, tokens), _MOST_PAIRS)) >= 0:
        return whole._replace(tokens=learning.SAMPLE_TOKENS, roomy=spare >= _LEXICON_BYTES)
    sizes = range(_FEWEST_WORDS, max(words, tokens, _FEWEST_WORDS) + 1, _STEP)
    scope = sample(sizes[bisect(sizes, room, lo=1, key=lambda size: _bytes_for(sample(size))) - 1])
    return scope._replace(pairs=(room - _text_bytes(scope) - scope.words * _WORD_BYTES) // _PAIR_BYTES)


def _text_bytes(scope: Scope) -> int:
    return scope.tokens * _TOKEN_BYTES + min(scope.tokens, _PROFILED) * _PROFILE_BYTES


def _bytes_for(scope: Scope, pairs: int = _FEWEST_PAIRS) -> int:
    pairing = scope.words * _WORD_BYTES + min(scope.words, _PAIRED) * pairs * _PAIR_BYTES
    return _text_bytes(scope) + max(scope.words * _CUT_BYTES, pairing)
