"""The names that options choose from. Importing them loads no numeric library."""

from collections.abc import Iterable

from morphindex.errors import OptionError

STATISTICAL = ("correlation", "pearson", "cosine", "kendall")
DISTANCES = ("euclidean", "manhattan")
TEXT_FEATURES = ("bigrams", "trigrams", "common-words", "jaccard")
TFIDF_FEATURES = tuple(f"tfidf-{measure}" for measure in STATISTICAL + DISTANCES)
VECTOR_FEATURES = tuple(f"vectors-{measure}" for measure in STATISTICAL + DISTANCES)
FEATURES = TFIDF_FEATURES + VECTOR_FEATURES + TEXT_FEATURES
BEST_FEATURES = ("bigrams", "tfidf-cosine")

ORIGINAL = "none"  # in place of a stemmer
REGRESSORS = ("svr", "sgd", "nb", "ensemble")
SHOWN_REGRESSOR = "nb"  # in a study's tables and plots
CLEANINGS = ("standard", "paper")
EXPERIMENTS = ("baselines", "I", "II", "III", "search", "table6")
TITLES = {
    "I": "Experiment I: TF-IDF vectors",
    "II": "Experiment II: word vectors",
    "III": "Experiment III: the text itself",
    "table6": "Table 6",
}
# In the order of the paper's Table 6.
PAPER_STEMMERS = (
    "alkhalil",
    "arlstem",
    "assem",
    "farasa-lemma",
    "farasa-stem",
    "isri",
    "khoja",
    "qalsadi",
    "tashaphyne-root",
    "tashaphyne-stem",
)

Names = str | Iterable[str]


def chosen(option: str, names: Names, choices: tuple[str, ...]) -> tuple[str, ...]:
    """The distinct choices in a list, or in strings with commas."""
    known = {choice.lower(): choice for choice in choices}
    parts = [part.strip() for part in (names if isinstance(names, str) else ",".join(names)).split(",")]
    if unknown := [part for part in parts if part.lower() not in known]:
        raise OptionError(f"{option} names '{unknown[0]}'. Choose from {', '.join(choices)}.")
    return tuple(dict.fromkeys(known[part.lower()] for part in parts))


def one(option: str, name: str, choices: tuple[str, ...]) -> str:
    first, *others = chosen(option, name, choices)
    if others:
        raise OptionError(f"{option} is '{name}'. Choose one of {', '.join(choices)}.")
    return first


def needs_vectors(features: Iterable[str]) -> bool:
    return any(feature in VECTOR_FEATURES for feature in features)


def short_name(features: str) -> str:
    """A heading for features that are joined by `+`."""
    parts = tuple(features.split("+"))
    if parts == TEXT_FEATURES:
        return "all four"
    if len({part.partition("-")[0] for part in parts}) > 1 or parts[0] in TEXT_FEATURES:
        return features
    measures = tuple(part.partition("-")[2] for part in parts)
    return {STATISTICAL: "statistical", DISTANCES: "distances"}.get(measures, "+".join(measures))
