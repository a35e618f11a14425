"""The words that are typical of a subcorpus."""

import numpy as np

from morphindex.errors import OptionError
from morphindex.results import Keyword, Table
from morphindex.settings import Condition, at_least
from morphindex.store.corpus import Corpus
from morphindex.store.subcorpus import Subcorpus
from morphindex.usage.association import log_likelihood, log_ratio
from morphindex.usage.ranking import MAX_ROWS, best_first, cut_note, rows_of


def keywords(
    corpus: Corpus, where: tuple[Condition, ...], against: tuple[Condition, ...], limit: int | None, min_count: int
) -> Table[Keyword]:
    """`corpus` is the whole, so that both parts have the same stems."""
    at_least("--limit", limit, 1, MAX_ROWS)
    at_least("--min-count", min_count, 1)
    if not where:
        raise OptionError("Name the part whose keywords you want, such as --where year=2020.")
    parts = [Subcorpus(corpus.store, conditions) for conditions in (where, against) if conditions]
    counts = [corpus.postings.of_subcorpus(part.sentences).frequency for part in parts]
    targets = corpus.targets or corpus.identity
    own, others = map(targets.totals, (counts[0], counts[1] if against else corpus.postings.frequency - counts[0]))
    size, other_size, name = int(own.sum()), int(others.sum()), parts[1].label if against else "the rest"
    if not size or not other_size:
        raise OptionError(f"There are no words to compare in {name if size else parts[0].label}. Choose another part.")
    ids = np.flatnonzero((own >= min_count) & (own * float(other_size) > others * float(size)))
    scores = log_likelihood(own[ids], own[ids] + others[ids], size, size + other_size)
    best, words = best_first(corpus.store, scores, limit, lambda places: targets.labels(ids[places]))
    own, others = own[ids[best]], others[ids[best]]
    columns = own, others, scores[best], log_ratio(own, size, others, other_size)
    notes = [f"{size:,} tokens in {parts[0].label}, and {other_size:,} in {name}.", *cut_note(len(best), len(ids))]
    if against and (shared := np.count_nonzero(parts[0].snippets & parts[1].snippets)):
        notes.append(f"Snippets in both parts: {shared:,}.")
    return Table.of(Keyword, rows_of(Keyword, words, *columns), notes, len(ids))
