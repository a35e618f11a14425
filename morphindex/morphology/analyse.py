"""`analyse`: the lemma, family and parts of any word, and the corpus's words that go with it."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike

from morphindex.errors import OptionError
from morphindex.files.lists import checked_words, flat_words, listed_words
from morphindex.morphology.learned import Morphology
from morphindex.morphology.terms import facts_with_parts, marked_terms, word_terms
from morphindex.results import Analysis, RelatedForm, Table, TextAnalysis
from morphindex.runtime.arrays import Texts
from morphindex.settings import WordList, refuse_idle
from morphindex.stemmers.packaged import language_stemmer
lazy from morphindex.text.cutting import spans_of

MAX_LETTERS = 255
_UNWRITTEN = re.compile(r"[\x00-\x1f\ud800-\udfff]")


def words_asked(
    typed: Sequence[str | Iterable[str]], listed: WordList | None, forms: bool, encoding: str | None
) -> list[str]:
    """They are checked before the index opens, since that may take long."""
    if bool(typed) == (listed is not None):
        raise OptionError("Give either words or --words FILE, such as: morphindex analyse houses")
    if not isinstance(listed, str | PathLike):
        refuse_idle("without a file of words", {"encoding": encoding})
    words = [word.strip() for word in (flat_words(typed) if listed is None else listed_words(listed, encoding))]
    if forms and len(words) != 1:
        raise OptionError(f"--forms takes one word, but got {len(words):,}.")
    for word in words:
        if len(word.split()) != 1 or len(word) > MAX_LETTERS or _UNWRITTEN.search(word):
            raise OptionError(f"Expected one word of at most {MAX_LETTERS} letters, but found {word[:60]!r}.")
    return words


def analyse(morphology: Morphology, typed: Sequence[str]) -> Table[Analysis]:
    words = [morphology.store.header.spelling(word) or word for word in typed]
    found = morphology.lemmas(words)
    facts = facts_with_parts(morphology, lemmas := [lemma for lemma, _ in found])
    rows = []
    for word, (lemma, via), terms in zip(words, found, marked_terms(word_terms(words, lemmas, facts)), strict=True):
        family, parts, more = facts[lemma]
        rows.append(Analysis(word, lemma, family, parts, terms, f"lemma: {via}{more}"))
    return Table.of(Analysis, rows, morphology.notes)


def words_in(text: str, lang: str) -> list[str]:
    """Those of a text, as they are written."""
    data = checked_words([text])[0].encode(errors="replace")
    found = spans_of(Texts.of([data]), lang)
    if not len(found.start):
        raise OptionError("The text has no words. Give a sentence, or a query.")
    return [data[start:stop].decode() for start, stop in zip(found.start.tolist(), found.stop.tolist(), strict=True)]


def beside_snowball(morphology: Morphology, typed: Sequence[str]) -> Table[TextAnalysis]:
    rows, snowball = analyse(morphology, typed), language_stemmer(morphology.store.header.language)
    stems = snowball.stem([row.word for row in rows]) if snowball else [None] * len(rows)
    found = (TextAnalysis(*row[:-1], stem, row.via) for row, stem in zip(rows, stems, strict=True))
    return Table.of(TextAnalysis, found, rows.notes)


def related_forms(morphology: Morphology, typed: str) -> Table[RelatedForm]:
    ((_, lemma, family, parts, *_),) = analyse(morphology, [typed])
    rows = morphology.store.rows(
        "morphology.forms", id=morphology.id, lemma=lemma, family=family, parts="\t".join(parts) or lemma
    )
    notes = [] if rows else [f"The corpus has no form of '{lemma}'."]
    return Table.of(RelatedForm, map(RelatedForm._make, rows), [*notes, *morphology.notes])
