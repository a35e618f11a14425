"""The paper's features and statistics, against scikit-learn, scipy and plain sets."""

import random
import warnings

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import BayesianRidge

from morphindex.runtime.bootstrap import interval
from morphindex.sts import choices as names
from morphindex.sts import models as correlation
from morphindex.sts import study as search
from morphindex.sts.features import Idf, features_of
from morphindex.sts.models import calibrated, fit
from morphindex.sts.resources import Terms

WORDS = "a of cat cats dog runs running water green όμορφη كتاب 𐐨𐐩 the tree house bird sings under".split()


def sentences(seed, count=60):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=draw.randint(0, 9))) for _ in range(count)]


def six_measures(x, y):
    with warnings.catch_warnings(action="ignore"):
        found = [stats.spearmanr(x, y)[0], stats.pearsonr(x, y)[0], 1 - distance.cosine(x, y)]
        return np.nan_to_num([*found, stats.kendalltau(x, y)[0], distance.euclidean(x, y), distance.cityblock(x, y)])


@pytest.mark.parametrize("seed", range(3))
def test_tfidf_features_equal_those_of_dense_vectors(seed):
    texts = sentences(seed)
    dense = TfidfVectorizer().fit_transform(texts).toarray()
    expected = list(map(six_measures, dense[::2], dense[1::2], strict=True))
    np.testing.assert_allclose(features_of(names.TFIDF_FEATURES, Terms.of(texts, "en")), expected, atol=1e-9)


def test_vector_features_average_the_words_that_have_a_vector():
    texts = sentences(3)
    terms = Terms.of(texts, "en")
    rows = np.random.default_rng(0).normal(size=(len(terms.labels), 12)).astype(np.float32)
    rows[terms.labels.index("of")] = 0
    vector = dict(zip(terms.labels, rows.astype(float), strict=True))
    means = [np.mean([vector[w] for w in text.split() if w != "of"] or [np.zeros(12)], axis=0) for text in texts]
    expected = list(map(six_measures, means[::2], means[1::2], strict=True))
    np.testing.assert_allclose(features_of(names.VECTOR_FEATURES, terms, None, rows), expected, atol=1e-9)


def test_text_features_equal_plain_sets():
    def dice(a, b):
        return 2 * len(a & b) / (len(a) + len(b) or 1)

    def plain(*pair):
        grams = [[{text[at : at + n] for at in range(len(text) - n + 1)} for text in pair] for n in (2, 3)]
        a, b = (set(text.split()) for text in pair)
        return [dice(*grams[0]), dice(*grams[1]), dice(a, b), len(a & b) / (len(a | b) or 1)]

    texts = [*sentences(4), " ".join(f"w{n}" for n in range(900)), " ".join(f"w{n}" for n in range(500, 1500))]
    expected = list(map(plain, texts[::2], texts[1::2], strict=True))
    np.testing.assert_allclose(features_of(names.TEXT_FEATURES, Terms.of(texts, "en")), expected)


def test_fixed_weights_make_a_pair_independent_of_the_others():
    idf, texts = Idf.of(Terms.of(sentences(5), "en")), ["cat unseen water", "dog unseen novel", *sentences(6)]
    alone = features_of(names.TFIDF_FEATURES, Terms.of(texts[:2], "en"), idf)
    assert (alone[0] == features_of(names.TFIDF_FEATURES, Terms.of([*texts, "more", "news"], "en"), idf)[0]).all()


def test_the_papers_cleaning_cuts_at_vowel_signs():
    assert Terms.of(["يقطّع 5 abc لحما.", ""], "ar", "paper").labels == ["يقط", "ع", "لحما"]
    assert Terms.of(["يقطّع", ""], "ar").labels == ["يقطع"]


def test_correlations_and_their_interval_agree_with_scipy():
    draw = np.random.default_rng(1)
    gold = draw.integers(0, 6, 200).astype(float)
    predicted = (gold + draw.normal(size=200) * 2).round()
    assert correlation.pearson(predicted[None], gold)[0] == pytest.approx(100 * stats.pearsonr(predicted, gold)[0])
    assert correlation.spearman(predicted, gold) == pytest.approx(100 * stats.spearmanr(predicted, gold)[0])
    drawn = draw.integers(200, size=(4000, 200))
    expected = np.percentile(100 * stats.pearsonr(predicted[drawn], gold[drawn], axis=1)[0], [2.5, 97.5])
    samples = correlation.resampled(np.array([predicted, 2 * predicted + 1, np.ones(200)]), gold)
    assert interval(samples[0]) == pytest.approx(expected, abs=1)
    assert interval(samples[0] - samples[1]) == pytest.approx((0, 0), abs=1e-9)
    assert interval(samples[2]) == (None, None)


def test_regressors_are_their_weights():
    draw = np.random.default_rng(2)
    features = draw.random((200, 3))
    scores = features @ [3, 1, 0] + draw.normal(size=200) * 0.2
    models = fit(features, scores)
    predicted = {name: model.predict(features) for name, model in models.items()}
    np.testing.assert_allclose(predicted["nb"], BayesianRidge().fit(features, scores).predict(features), atol=1e-6)
    np.testing.assert_allclose(predicted["ensemble"], (predicted["svr"] + predicted["sgd"] + predicted["nb"]) / 3)
    assert np.abs(calibrated(models["svr"], features, scores).predict(features) - scores).mean() < 0.25


def test_the_search_finds_the_features_that_made_the_scores():
    features = np.random.default_rng(3).random((80, 6))
    subsets = search.candidates(6)
    found = search.validated(features, features[:, 1] - features[:, 4], subsets)
    assert len(subsets) == 6 + 15 + 20 + 15 + 1
    assert subsets[found.round(6).argmax()] == (1, 4)
