"""The names that options choose from. Importing them loads no numeric library."""

from collections.abc import Iterable

STATISTICAL = ("correlation", "pearson", "cosine", "kendall")
DISTANCES = ("euclidean", "manhattan")
TEXT_FEATURES = ("bigrams", "trigrams", "common-words", "jaccard")
TFIDF_FEATURES = tuple(f"tfidf-{measure}" for measure in STATISTICAL + DISTANCES)
VECTOR_FEATURES = tuple(f"vectors-{measure}" for measure in STATISTICAL + DISTANCES)
FEATURES = TFIDF_FEATURES + VECTOR_FEATURES + TEXT_FEATURES
REGRESSORS = ("svr", "sgd", "nb", "ensemble")
CLEANINGS = ("standard", "paper")
EXPERIMENTS = ("baselines", "I", "II", "III", "search", "table6")
TITLES = {
    "I": "Experiment I: TF-IDF vectors",
    "II": "Experiment II: word vectors",
    "III": "Experiment III: the text itself",
    "table6": "Table 6",
}
# In the order of the paper's Table 6.
PAPER_STEMMERS = tuple(
    "alkhalil arlstem assem farasa-lemma farasa-stem isri khoja qalsadi tashaphyne-root tashaphyne-stem".split()
)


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
