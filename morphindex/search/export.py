"""`export`: terms, a stemmer, synonyms or vectors, for another program."""

import re
import shlex
from typing import NamedTuple

from morphindex.errors import OptionError, some
from morphindex.files.embeddings import write_vectors
from morphindex.files.writing import Destination
from morphindex.results import Exported
from morphindex.search.engines import EngineOptions, export_to_engine
from morphindex.search.members import stemmed_words
from morphindex.search.rulebook import two_columns
from morphindex.search.synonyms import list_synonyms, write_synonyms
from morphindex.settings import NO_STEMMER, REPAIRED, SNOWBALL, FilePath, Settings, WordList, one_of, refuse_idle
from morphindex.stemmers.registry import input_files
from morphindex.store.index_file import IndexFile
from morphindex.store.postings import Postings
from morphindex.store.runs import stored_vectors
from morphindex.store.sources import guarded_destination

_LISTING = ("limit", "min_count", "vocabulary")
# The options that each target takes.
TARGETS = {
    **dict.fromkeys(("opensearch", "elasticsearch", "postgres"), EngineOptions._fields),
    "solr": tuple(name for name in EngineOptions._fields if name != "inline"),
    "tsv": ("stemmer", "rules"),
    "synonyms": ("reviewed", "encoding", *_LISTING),
    "word2vec": (),
}
# What a word takes while a table is written.
_ROW_BYTES = 300
# A number of a vector is held twice, besides DuckDB's copy.
_VALUE_BYTES = 8
# A cell that would break a line or a column, or that a spreadsheet would run.
_NO_CELL = re.compile(r'[\x00-\x1f]|^\s*[-+=@"]')


class ReviewOptions(NamedTuple):
    reviewed: FilePath | None
    limit: int | None
    min_count: int | None
    vocabulary: WordList | None


def export(file: IndexFile, to: str, out: FilePath | None, options: EngineOptions, review: ReviewOptions) -> Exported:
    reviewed, limit, min_count, vocabulary = review
    one_of("--to", to := to.lower(), list(TARGETS))
    refuse_idle(f"with --to {to}", given := options._asdict() | review._asdict(), TARGETS[to])
    if options.stemmer == NO_STEMMER:
        raise OptionError(f"--to {to} needs a stemmer, but --stemmer is none. Name one, or leave it out.")
    if out is None and not options.inline:
        raise OptionError(f"Name the file to write with --out{', or give --inline' * ('inline' in TARGETS[to])}.")
    inputs = [reviewed, options.synonyms, *input_files(options.stemmer, options.fallback, vocabulary=vocabulary)]
    if out is None or "fallback" in TARGETS[to]:
        target = to.replace("elasticsearch", "opensearch")
        return export_to_engine(file, target, out, lambda path: guarded_destination(file, path, inputs), options)
    destination = guarded_destination(file, out, inputs)
    if to == "word2vec":
        refuse_idle("on vectors, which are of the whole corpus", {"where": file is not file.whole})
        return _export_vectors(file, destination)
    if reviewed is not None:
        refuse_idle("with --reviewed", given | {"where": file is not file.whole}, ("reviewed", "encoding"))
        return write_synonyms(destination, reviewed, file.header().language, options.encoding)
    if to == "synonyms":
        refuse_idle("without --reviewed", given, _LISTING)
        return list_synonyms(file, destination, limit, min_count, vocabulary)
    stemmer = options.stemmer or (REPAIRED if options.rules is None else SNOWBALL)
    return _export_table(file, destination, Settings.of(stemmer=stemmer, rules=options.rules))


def _export_vectors(file: IndexFile, out: Destination) -> Exported:
    with file.read() as store:
        runs = store.staleness.runs("vectors")
        if not runs or runs[0].stale:
            problem = f"The stored vectors are stale: {runs[0].cause}" if runs else "The index has no vectors"
            raise OptionError(f"{problem}. Run `morphindex materialize vectors` first.")
        used = runs[0].settings
        store.hold(int((Postings(store).frequency >= used["min_count"]).sum()) * used["dimensions"] * _VALUE_BYTES)
        rows, vectors = stored_vectors(store, runs[0].id)
        words = store.arrays("words.by_frequency", wanted={"word": list(rows)})["word"].tolist()
    binary = write_vectors(out, words, vectors[[rows[word] for word in words]])
    loading = f"vectors = KeyedVectors.load_word2vec_format({str(out.path)!r}, binary={binary})"
    return Exported(str(out.path), len(words), 0, f"from gensim.models import KeyedVectors\n\n{loading}", ())


def _export_table(file: IndexFile, out: Destination, settings: Settings) -> Exported:
    """Every word with its stem, as `table:FILE` reads them."""
    file.budget.room(file.header().next_word, _ROW_BYTES)
    (words, stems, _), notes = stemmed_words(file, settings)
    table = {word: stem for word, stem in zip(words, stems, strict=True) if not _NO_CELL.search(stem)}
    out.write_text(two_columns(table))
    if skipped := sorted(word for word in words if word not in table):
        notes += (f"Left out, since the stem has a control character or starts like a formula: {some(skipped)}.",)
    return Exported(str(out.path), len(table), len(skipped), f"--stemmer {shlex.quote(f'table:{out.path}')}", notes)
