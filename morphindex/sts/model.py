"""A trained model, and its file: JSON that holds all that a score depends on but the stemmer and the vectors."""

import json
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import InputError, OptionError
from morphindex.readers.files import FilePath, name_of, read_lines
from morphindex.sts.names import CLEANINGS, FEATURES, REGRESSORS
from morphindex.sts.regression import Linear
from morphindex.sts.tfidf import Idf
from morphindex.text.languages import language_code
from morphindex.writing import Destination

_FORMAT = "morphindex sts model 1"
_NAMES = ("lang", "cleaning", "stemmer", "stemmer_version", "vectors", "regressor")
_LARGEST = 1e15


class Model(NamedTuple):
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
    def load(cls, path: FilePath) -> "Model":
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
    def _of(cls, fields: Any) -> "Model":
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
