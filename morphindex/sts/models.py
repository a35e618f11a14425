"""Fitting the paper's regressors, the file of a trained model, and correlations × 100, as the paper reports them."""

import json
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import InputError, OptionError, require
from morphindex.files.reading import name_of, read_lines
from morphindex.files.writing import Destination
from morphindex.runtime import bootstrap
from morphindex.runtime.arrays import Array
from morphindex.settings import FilePath
from morphindex.sts.choices import CLEANINGS, FEATURES, REGRESSORS
from morphindex.sts.features import Idf
from morphindex.text.languages import language_code

MIN_PAIRS = 10

_FORMAT = "morphindex sts model 1"
_NAMES = ("lang", "cleaning", "stemmer", "stemmer_version", "vectors", "regressor")
_LARGEST = 1e15


class Linear(NamedTuple):
    """All four of the paper's regressors are linear, so a fitted one is its weights."""

    weights: Array
    intercept: float

    def predict(self, features: Array) -> Array:
        return (features * self.weights).sum(axis=1) + self.intercept


def check_training(scores: Array) -> None:
    require("sklearn", "sts")
    if len(scores) < MIN_PAIRS or scores.min() == scores.max():
        raise OptionError(f"Training needs at least {MIN_PAIRS} pairs, with different scores. Give more rated pairs.")


def fit(features: Array, scores: Array) -> dict[str, Linear]:
    """Each regressor by name. The paper gives no settings; its figures fit an SVR and an SGD this regularised."""
    linear, svm = require("sklearn.linear_model", "sts"), require("sklearn.svm", "sts")
    # Distances are brought within 1, or SGD diverges. Centring keeps liblinear's penalty off the intercept.
    scale, centre = np.maximum(np.abs(features).max(axis=0), 1), features.mean(axis=0)
    centred, mean = (features - centre) / scale, scores.mean()
    regressors = {
        "svr": svm.LinearSVR(C=0.001, random_state=0),
        "sgd": linear.SGDRegressor(alpha=1, random_state=0),
        "nb": linear.BayesianRidge(),
    }
    fitted = {}
    for name, regressor in regressors.items():
        weights = regressor.fit(centred, scores - mean).coef_ / scale
        fitted[name] = Linear(weights, float(mean + np.sum(regressor.intercept_) - weights @ centre))
    each_weights, each_intercept = zip(*fitted.values(), strict=True)
    return fitted | {"ensemble": Linear(np.mean(each_weights, axis=0), float(np.mean(each_intercept)))}


def calibrated(model: Linear, features: Array, scores: Array) -> Linear:
    """Stretch predictions that regularisation shrank back onto the scale of the scores. Pearson's r is unchanged."""
    predicted = model.predict(features)
    if np.ptp(predicted) < 1e-12:
        raise OptionError("The features are the same for all training pairs. Check --lang, --cleaning and the files.")
    slope = np.cov(predicted, scores)[0, 1] / predicted.var(ddof=1)
    return Linear(slope * model.weights, float(scores.mean() + slope * (model.intercept - predicted.mean())))


class Model(NamedTuple):
    """Its file is JSON, which holds all that a score depends on but the stemmer and the vectors."""

    lang: str
    cleaning: str
    stemmer: str
    stemmer_version: str
    vectors: str  # empty unless a feature needs them
    regressor: str
    features: tuple[str, ...]
    linear: Linear
    idf: Idf

    def save(self, out: Destination) -> None:
        fields = {
            "format": _FORMAT,
            **{name: getattr(self, name) for name in _NAMES},
            "weights": dict(zip(self.features, self.linear.weights.tolist(), strict=True)),
            "intercept": self.linear.intercept,
            "sentences": self.idf.sentences,
            "terms": dict(sorted(self.idf.holding.items())),
        }
        out.write_text(json.dumps(fields, ensure_ascii=False, indent=1) + "\n")

    @classmethod
    def load(cls, path: FilePath) -> Model:
        problem = "is not a model that this version of `sts train` wrote. Train it again."
        try:
            return cls._of(json.loads("".join(line for _, line in read_lines(path))))
        except InputError as error:
            if error.args[2] is None:  # no line is named, so the file did not open
                raise
            raise InputError(name_of(path), problem) from error
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError, OptionError) as error:
            raise InputError(name_of(path), problem) from error

    @classmethod
    def _of(cls, fields: Any) -> Model:
        names = [fields[name] for name in _NAMES]
        linear = Linear(np.array(list(map(float, fields["weights"].values()))), float(fields["intercept"]))
        idf = Idf(fields["sentences"], fields["terms"])
        model = cls._make([*names, tuple(fields["weights"]), linear, idf])
        if not (
            fields["format"] == _FORMAT
            and all(isinstance(name, str) for name in names)
            and model.lang == language_code(model.lang)
            and model.cleaning in CLEANINGS
            and model.regressor in REGRESSORS
            and set() < set(model.features) <= set(FEATURES)
            and (np.abs([*linear.weights, linear.intercept]) < _LARGEST).all()
            and 0 < idf.sentences < _LARGEST
            and all(0 < count <= idf.sentences for count in idf.holding.values())
        ):
            raise ValueError
        return model


def pearson(predicted: Array, gold: Array) -> Array:
    """For each row of `predicted`."""
    return 100 * bootstrap.observed(gold, predicted)


def spearman(predicted: Array, gold: Array) -> float:
    return 100 * bootstrap.observed(gold, [predicted], "spearman")[0]


def resampled(predicted: Array, gold: Array) -> Array:
    return 100 * bootstrap.resampled(gold, predicted)
