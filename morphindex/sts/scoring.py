"""Three ways from a pair of sentences to a score: the alignment, a trained model and a neural one."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morphindex.arrays import Array
from morphindex.errors import OptionError
from morphindex.options import refuse_idle
from morphindex.readers.columns import TOP_SCORE
from morphindex.readers.files import FilePath, name_of
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.registry import StemmerChoice
from morphindex.sts.alignment import Alignment, align
from morphindex.sts.corpus import Corpus
from morphindex.sts.features import features_of
from morphindex.sts.model import Model
from morphindex.sts.names import ORIGINAL, needs_vectors
from morphindex.sts.neural import cosines
from morphindex.sts.resources import Resources
from morphindex.sts.spelling import Spelling
from morphindex.sts.terms import Terms
from morphindex.sts.weights import listed_shares, shares_by_length, weights_of


class Scores(NamedTuple):
    values: Array  # NaN where a sentence has no word
    alignment: Alignment | None = None

    @classmethod
    def of(cls, values: Array, terms: Terms, alignment: Alignment | None = None) -> "Scores":
        return cls(np.where(terms.worded, np.clip(values, 0, TOP_SCORE), np.nan), alignment)


class Scorer(NamedTuple):
    name: str
    score: Callable[[list[str]], Scores]
    notes: list[str]  # grows as it scores


def scorer_for(
    model: FilePath | None,
    lang: str | None,
    corpus: Corpus | None,
    stemmer: StemmerChoice | None,
    vectors: FilePath | None,
) -> Scorer:
    resources = Resources(lang, corpus, vectors)
    if model is None:
        resources.refuse_idle_vectors()
        return Scorer("alignment", partial(_aligned, resources, resources.stemmer(stemmer)), resources.notes)
    name = name_of(model)
    if _names_a_file(name):
        trained = Model.load(model)
        return Scorer(
            name, partial(_predicted, trained, resources, _adopt(trained, resources, stemmer)), resources.notes
        )
    refuse_idle("on a sentence-transformers model", {"db": corpus, "stemmer": stemmer, "vectors": vectors})
    return Scorer(name, partial(_encoded, name, resources), resources.notes)


def _names_a_file(name: str) -> bool:
    """A mistyped path is reported as one, and not sent to the hub."""
    if os.path.exists(name):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return not Path(name).is_dir()
    return name.lower().endswith(".json") or name[:1] in "./~" or name.count("/") > 1


def _aligned(resources: Resources, stemmer: Stemmer | None, texts: list[str]) -> Scores:
    terms, corpus, lang = resources.terms(texts), resources.corpus, resources.lang
    shares = corpus.shares(terms.labels) if corpus else listed_shares(terms.labels, lang)
    if shares is None:
        shares = shares_by_length(terms.labels)
        resources.notes.append(f"wordfreq lacks '{lang}', so words are weighted by length. An index (--db) is better.")
    spelling = Spelling(terms.labels, lang, stemmer)
    meaning = partial(corpus.similarity, terms.labels) if corpus else None
    alignment = align(terms, spelling, weights_of(shares, spelling.is_number), meaning)
    return Scores.of(TOP_SCORE * alignment.scores(), terms, alignment)


def _adopt(model: Model, resources: Resources, choice: StemmerChoice | None) -> Stemmer | None:
    """Take the model's language, check the options against it, and return its stemmer."""
    if resources.given_lang not in (None, model.lang):
        raise OptionError(f"The model is for '{model.lang}', not '{resources.lang}'. Check --model, --lang and --db.")
    resources.lang = resources.given_lang = model.lang
    # A model is data: on its word alone, no program is run, no server called and no other file read.
    if choice is None and ":" in model.stemmer:
        raise OptionError(f"The model was trained with the stemmer '{model.stemmer}'. Give it again with --stemmer.")
    stemmer = resources.stemmer(choice or model.stemmer)
    if (stemmer.name if stemmer else ORIGINAL) != model.stemmer:
        raise OptionError(
            f"The model was trained with the stemmer '{model.stemmer}'. Leave out --stemmer, or give that."
        )
    if stemmer and stemmer.version != model.stemmer_version and not stemmer.name.startswith("python:"):
        resources.notes.append("The stemmer's version has changed since the model was trained, so scores may differ.")
    if not needs_vectors(model.features):
        resources.refuse_idle_sources(stemmer)
    return stemmer


def _predicted(model: Model, resources: Resources, stemmer: Stemmer | None, texts: list[str]) -> Scores:
    terms, rows = resources.terms(texts, model.cleaning).stemmed(stemmer), None
    if needs_vectors(model.features):
        rows, source = resources.vectors(terms.labels)
        if source != model.vectors:
            raise OptionError(f"The model was trained on other vectors ({model.vectors}). Give those, or train again.")
    return Scores.of(model.linear.predict(features_of(model.features, terms, model.idf, rows)), terms)


def _encoded(name: str, resources: Resources, texts: list[str]) -> Scores:
    terms = Terms.of(texts, resources.lang)
    return Scores.of(TOP_SCORE * cosines(name, texts, resources.notes), terms)
