"""`sts score` on the two test sets, beside character n-gram TF-IDF. With `neural`, also a neural model."""

import sys

from harness import index_of, markdown, work
from scipy.stats import pearsonr
from sklearn.feature_extraction.text import TfidfVectorizer
from sts_data import arabic_test, arabic_training, english

from morphindex import Index
from morphindex.files.lists import read_rated_pairs
from morphindex.sts.api import Sts

NEURAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def character_tfidf(path):
    texts, scores, _ = read_rated_pairs(path)
    matrix = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True).fit_transform(texts)
    return f"{100 * pearsonr(matrix[::2].multiply(matrix[1::2]).sum(axis=1).A1, scores)[0]:.2f}"


def column(lang, corpus, training, test, neural):
    trained = work(f"sts-{lang}.json")
    Sts(lang).train(training, trained)
    found = {
        "Default": Sts(lang).evaluate(test),
        "Default, with `--db`": Index(index_of(corpus)).sts.evaluate(test),
        "`sts train`, with its defaults": Sts().evaluate(test, model=trained),
    } | ({NEURAL: Sts().evaluate(test, model=NEURAL)} if neural else {})
    cells = {name: f"{row.pearson:.2f} ({row.low:.1f} to {row.high:.1f})" for name, (row,) in found.items()}
    return cells | {"Character 2- to 4-gram TF-IDF": character_tfidf(test)}


if __name__ == "__main__":
    neural = "neural" in sys.argv[1:]
    arabic = column("ar", "ar", arabic_training(), arabic_test(), neural)
    other = column("en", "en-1", english("train"), english("test"), neural)
    print(
        markdown(["", "SemEval-2017 Arabic", "STS Benchmark"], [[name, arabic[name], other[name]] for name in arabic])
    )
