"""`check` and `compact`."""

from collections import Counter
from collections.abc import Iterator

from morphindex.errors import OptionError
from morphindex.results import Checked, Compacted
from morphindex.runtime.arrays import Array, Texts
from morphindex.runtime.workers import Workers, start_workers
from morphindex.stemmers.packaged import language_stemmer
from morphindex.store import stems
from morphindex.store.connection import Store
from morphindex.store.database import FORMS, Lists
from morphindex.store.edges import common_edges
from morphindex.store.index_file import IndexFile
from morphindex.store.lexicon import known_ids
from morphindex.store.queries import stats
from morphindex.store.rewriting import rewrite, stored_texts
from morphindex.store.segments import Classes, Segment, count_stored, list_segments
from morphindex.text.tokeniser import tokenise

_WORD_TABLES = {
    "_word_counts": "word counts",
    "_postings": "postings",
    "_counts": "pairs",
    "_digests": "digests",
    "_copies": "copies",
    "_copied_words": "copied words",
    "_copied_counts": "copied pairs",
    "_edges": "edges",
}
_CLASS_TABLES = {"_adjacent": "adjacent words", "_repeats": "counts of stems"}


def check(file: IndexFile) -> Checked:
    with start_workers() as workers, file.open(mapped=False) as store:
        if (largest := max((own.tokens for own in list_segments(store)), default=0)) > 1.1 * file.budget.compact_tokens:
            raise OptionError(
                f"A segment of {largest:,} tokens is too large to count again within this --memory-limit. Raise it, or "
                "cut the segments with `morphindex compact` under it."
            )
        faults = tuple(_faults(store, workers))
    return Checked(not faults, faults)


def compact(file: IndexFile, rebuild: bool = False) -> Compacted:
    before = stats(file)
    with file.write() as store:
        rewrite(store, rebuild)
    after = stats(file)
    return Compacted(before.bytes, after.bytes, before.segments, after.segments)


def _faults(store: Store, workers: Workers) -> Iterator[str]:
    """Tokenise, count and stem again, and name whatever differs from what is stored."""
    result = store.run("upkeep.faults")
    names = [column[0] for column in result.description]
    yield from (f"{count} {name}" for name, count in zip(names, result.fetchall()[0], strict=True) if count)
    if store.header.has_current_text_rules:
        for ids, texts in stored_texts(store):
            if not _sentences_agree(store, ids, texts):
                yield f"the tokens of snippets {ids[0]} to {ids[-1]} differ from their text"
    classes = stems.complete_classes(store)
    for segment in list_segments(store):
        # The kernels trust their ids, and each segment is counted beside the earlier ones.
        if store.rows("upkeep.strange_ids", **segment._asdict())[0][0]:
            yield f"segment {segment.id} has tokens that are no words"
            break
        yield from _count_faults(store, workers, segment, classes)
    if not store.rows("refrains.are_sound", common=common_edges(store))[0][0]:
        yield "the refrains differ from the sentences"
    stemmer = language_stemmer(store.header.language)
    stored = stems.stored_stemmers(store).get(stemmer.name) if stemmer else None
    if stemmer and stored and stored.version == stemmer.version:
        words = store.arrays("words.from_id", first=0)["word"].tolist()
        if stemmer.stem(words) != store.arrays("stems.all", id=stored.id)["stem"].tolist():
            yield "the Snowball stems differ from their words"


def _sentences_agree(store: Store, ids: Array, texts: tuple[bytes, ...]) -> bool:
    found = tokenise(*Texts.of(texts), store.header.language)
    words = Lists(known_ids(store, found.words.texts())[found.sentences.tokens], found.sentences.bounds)
    batch = {"snippet_id": ids[found.texts], "words": words, "start": found.starts}
    recounted = store.rows("upkeep.sentences_digest", batch=batch)
    plain = dict(store.rows("snippets.chosen_texts", snippets="_plain_snippets", wanted={"id": ids}))
    if plain != {ids[at]: text for at, text in found.plain.items()}:
        return False
    return recounted == store.rows("upkeep.stored_sentences_digest", first=int(ids[0]), last=int(ids[-1]))


def _count_faults(store: Store, workers: Workers, segment: Segment, classes: Classes) -> Iterator[str]:
    def digest(table: str, counts: str, **batch: object) -> int:
        statement = "upkeep.classes_digest" if table in _CLASS_TABLES else "upkeep.counts_digest"
        return store.rows(statement, counts=counts, id=segment.id, stemmers=[FORMS, *classes], **batch)[0][0]

    recounted: Counter[str] = Counter()
    for table, columns in count_stored(store, workers, segment.id, segment.stop, classes):
        if table != "_segments":
            recounted[table] += digest(table, "batch", batch=columns)
    for table, name in (_WORD_TABLES | _CLASS_TABLES).items():
        if recounted[table] != digest(table, table):
            yield f"the {name} of segment {segment.id} differ from its sentences"
