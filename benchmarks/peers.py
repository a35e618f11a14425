"""What users would write instead. Usage: peers.py count|dice|context FILE..., or peers.py embed TOKENS RUN [OUT]"""

import re
import sys
from pathlib import Path

RUNS = {
    "CBOW": ("Word2Vec", {}),
    "skip-gram": ("Word2Vec", {"sg": 1}),
    "fastText": ("FastText", {}),
    "fastText skip-gram": ("FastText", {"sg": 1}),
    "tuned CBOW": ("Word2Vec", {"vector_size": 300, "window": 2, "negative": 10, "epochs": 10}),
    "tuned skip-gram": (
        "Word2Vec",
        {"sg": 1, "vector_size": 300, "window": 8, "negative": 10, "sample": 1e-4, "epochs": 10},
    ),
}


def sentences(paths):
    ends = re.compile(r"(?<=[.!?؟])\s+")
    for path in paths:
        with Path(path).open(encoding="utf-8") as lines:
            for line in lines:
                yield from ends.split(line)


def count(*paths):
    from sklearn.feature_extraction.text import CountVectorizer

    matrix = CountVectorizer(binary=True, token_pattern=r"\w+").fit_transform(sentences(paths))
    return matrix.T @ matrix


def neighbours(path, measure, block=1000, n=100):
    """A blocked sparse product with top-k, from a ready matrix with a row for each word."""
    import numpy as np
    from scipy.sparse import load_npz

    rows = load_npz(path)
    columns, sizes = rows.T.tocsr(), np.diff(rows.indptr).astype(np.float32)
    for start in range(0, rows.shape[0], block):
        product = rows[start : start + block] @ columns
        for at in range(product.shape[0]):
            span = slice(*product.indptr[at : at + 2])
            shared, own, other = product.data[span], sizes[start + at], sizes[product.indices[span]]
            scores = 2 * shared / (own + other) if measure == "dice" else shared / np.sqrt(own * other)
            best = np.argpartition(-scores, n + 1)[: n + 1] if len(scores) > n + 1 else np.arange(len(scores))
            product.indices[span][best[np.argsort(-scores[best])]]


def embed(tokens, run, out=None):
    import gensim
    import numpy as np

    model, settings = RUNS[run]
    trained = getattr(gensim.models, model)(corpus_file=tokens, workers=2, **settings).wv
    if out:
        with Path(out).open("wb") as file:
            np.savez(file, words="\n".join(trained.index_to_key), vectors=trained.get_normed_vectors())


if __name__ == "__main__":
    job, *files = sys.argv[1:]
    if job in ("dice", "context"):
        neighbours(*files, job)
    else:
        {"count": count, "embed": embed}[job](*files)
