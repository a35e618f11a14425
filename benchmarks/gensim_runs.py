"""gensim's models on morphindex's tokens, cached by those tokens. Usage: gensim_runs.py CORPUS..."""

import hashlib
import sys
from itertools import pairwise

import numpy as np
from gensim.models import FastText, KeyedVectors, Word2Vec
from harness import language, plain_text, work

from morphindex.files.writing import draft_of, put_in_place
from morphindex.text.tokeniser import pack, tokenise

RUNS = {
    "CBOW": (Word2Vec, {}),
    "skip-gram": (Word2Vec, {"sg": 1}),
    "fastText": (FastText, {}),
    "fastText skip-gram": (FastText, {"sg": 1}),
    "tuned skip-gram": (
        Word2Vec,
        {"sg": 1, "vector_size": 300, "window": 8, "negative": 10, "sample": 1e-4, "epochs": 10},
    ),
}


def token_file(corpus):
    """The corpus as one tokenised sentence a line, under a name that holds the tokens' digest."""
    found = tokenise(*pack(plain_text(corpus).read_bytes().splitlines()), language(corpus))
    words = np.array(found.words, object)[found.sentences.tokens].tolist()
    text = "".join(" ".join(words[a:b]) + "\n" for a, b in pairwise(found.sentences.bounds.tolist())).encode()
    path = work(f"{corpus}-{hashlib.sha256(text).hexdigest()[:12]}.tokens")
    if not path.exists():
        path.write_bytes(text)
    return path


def vectors(tokens, name):
    path = tokens.with_suffix(f".{name.replace(' ', '-')}.bin")
    if not path.exists():
        model, settings = RUNS[name]
        trained = model(corpus_file=str(tokens), workers=2, **settings)
        with draft_of(path) as draft:
            trained.wv.save_word2vec_format(str(draft), binary=True)
            put_in_place(draft, path)
    return KeyedVectors.load_word2vec_format(str(path), binary=True)


if __name__ == "__main__":
    for corpus in sys.argv[1:]:
        tokens = token_file(corpus)
        for name in RUNS:
            print(corpus, name, len(vectors(tokens, name)), "words", flush=True)
