"""Three ways from a pair of sentences to a score: the alignment, a trained model and a neural one."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import OptionError, require
from morphindex.files.reading import name_of
from morphindex.files.tables import TOP_SCORE
from morphindex.runtime.arrays import Array
from morphindex.settings import NO_STEMMER, FilePath, StemmerChoice, refuse_idle
from morphindex.stemmers.base import Stemmer
from morphindex.sts.alignment import Alignment, conflicts_of
from morphindex.sts.choices import needs_vectors
from morphindex.sts.features import features_of
from morphindex.sts.likeness import Likeness
from morphindex.sts.links import link
from morphindex.sts.models import Model
from morphindex.sts.resources import Resources, Terms
from morphindex.sts.tuning import FITTED
from morphindex.sts.weights import listed_shares, shares_by_length
from morphindex.sts.wording import Wording

_BLOCK_SENTENCES = 4096


class SentenceScores(NamedTuple):
    values: Array  # NaN where a sentence has no word
    alignment: Alignment | None = None

    @classmethod
    def of(cls, values: Array, terms: Terms, alignment: Alignment | None = None) -> SentenceScores:
        return cls(np.where(terms.worded, np.clip(values, 0, TOP_SCORE), np.nan), alignment)


class SentenceScorer(NamedTuple):
    name: str
    score: Callable[[list[str]], SentenceScores]
    notes: list[str]  # grows as it scores


def scorer_for(model: FilePath | None, resources: Resources, stemmer: StemmerChoice | None) -> SentenceScorer:
    if model is None:
        resources.refuse_idle_vectors()
        return SentenceScorer("alignment", partial(_aligned, resources, resources.stemmer(stemmer)), resources.notes)
    name = name_of(model)
    if _names_a_file(name):
        trained = Model.load(model)
        return SentenceScorer(
            name, partial(_predicted, trained, resources, _adopt(trained, resources, stemmer)), resources.notes
        )
    refuse_idle(
        "on a sentence-transformers model",
        {"db": resources.corpus, "stemmer": stemmer, "vectors": resources.vectors_file},
    )
    return SentenceScorer(name, partial(_encoded, name, resources), resources.notes)


def _names_a_file(name: str) -> bool:
    """A mistyped path is reported as one, and not sent to the hub."""
    if Path(name).exists():
        return not Path(name).is_dir()
    return name.lower().endswith(".json") or name[:1] in "./~" or name.count("/") > 1


def _aligned(resources: Resources, stemmer: Stemmer | None, texts: list[str]) -> SentenceScores:
    corpus, lang = resources.corpus, resources.lang
    wording = Wording(texts, lang)
    terms = resources.checked(wording.terms)
    # A corpus's own frequencies are the second choice: they come from one kind of text.
    shares = listed_shares(terms.labels, lang)
    if shares is None and corpus:
        shares = corpus.shares(terms.labels)
    elif shares is None:
        shares = shares_by_length(terms.labels)
        resources.notes.append(f"wordfreq lacks '{lang}', so words are weighted by length. An index (--db) is better.")
    likeness = Likeness(wording, stemmer)
    meaning = partial(corpus.similarity, terms.labels) if corpus and lang not in FITTED.unhelped else None
    if corpus and not meaning:
        resources.notes.append(f"The index's similarities are not used: in '{lang}' they make scores no better.")
    links = link(wording, likeness, meaning, FITTED)
    alignment = Alignment(wording, links, conflicts_of(wording, likeness, links), shares, FITTED)
    return SentenceScores.of(alignment.scores, terms, alignment)


def _adopt(model: Model, resources: Resources, choice: StemmerChoice | None) -> Stemmer | None:
    """Take the model's language, check the options against it, and return its stemmer."""
    if resources.given_lang not in (None, model.lang):
        raise OptionError(f"The model is for '{model.lang}', not '{resources.lang}'. Check --model, --lang and --db.")
    resources.lang = resources.given_lang = model.lang
    # A model is data: on its word alone, no program is run, no server called and no other file read.
    if choice is None and ":" in model.stemmer:
        raise OptionError(f"The model was trained with the stemmer '{model.stemmer}'. Give it again with --stemmer.")
    stemmer = resources.stemmer(choice or model.stemmer)
    if (stemmer.name if stemmer else NO_STEMMER) != model.stemmer:
        raise OptionError(
            f"The model was trained with the stemmer '{model.stemmer}'. Leave out --stemmer, or give that."
        )
    if stemmer and stemmer.version != model.stemmer_version and not stemmer.name.startswith("python:"):
        resources.notes.append("The stemmer's version has changed since the model was trained, so scores may differ.")
    if not needs_vectors(model.features):
        resources.refuse_idle_sources(stemmer)
    return stemmer


def _predicted(model: Model, resources: Resources, stemmer: Stemmer | None, texts: list[str]) -> SentenceScores:
    terms, rows = resources.terms(texts, model.cleaning).stemmed(stemmer), None
    if needs_vectors(model.features):
        rows, source = resources.vectors(terms.labels)
        if source != model.vectors:
            raise OptionError(f"The model was trained on other vectors ({model.vectors}). Give those, or train again.")
    return SentenceScores.of(model.linear.predict(features_of(model.features, terms, model.idf, rows)), terms)


def _encoded(name: str, resources: Resources, texts: list[str]) -> SentenceScores:
    terms = Terms.of(texts, resources.lang)
    return SentenceScores.of(TOP_SCORE * _cosines(name, texts, resources.notes), terms)


def _cosines(name: str, texts: list[str], notes: list[str]) -> Array:
    """For each pair. `name` is a model on the Hugging Face hub, or a folder."""
    model, parts, cut = _load(name), [], 0
    for start in range(0, len(texts), _BLOCK_SENTENCES):
        block = [text.encode(errors="replace").decode() for text in texts[start : start + _BLOCK_SENTENCES]]
        rows = {text: at for at, text in enumerate(dict.fromkeys(block))}
        vectors = model.encode(list(rows), normalize_embeddings=True, show_progress_bar=False).astype(float)
        vectors = vectors[[rows[text] for text in block]]
        parts.append((vectors[::2] * vectors[1::2]).sum(axis=1))
        cut += _too_long(model, block)
    if cut:
        notes.append(f"The model read only the first {model.max_seq_length} word pieces of {cut:,} sentences.")
    return np.concatenate(parts)


def _too_long(model: Any, texts: list[str]) -> int:
    """A model of static embeddings has no limit, and another kind of tokeniser."""
    if not callable(model.tokenizer):
        return 0
    return sum(len(pieces) > model.max_seq_length for pieces in model.tokenizer(texts, verbose=False)["input_ids"])


@lru_cache(maxsize=1)
def _load(name: str) -> Any:
    library, logging = require("sentence_transformers", "neural"), require("transformers.utils.logging", "neural")
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        return library.SentenceTransformer(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise OptionError(
            f"--model '{name}' is neither a file from `sts train` nor a sentence-transformers model that loads "
            f"({str(error).strip().splitlines()[0][:160]}). Check the name and the network."
        ) from error
    finally:
        if had_bars:
            logging.enable_progress_bar()
