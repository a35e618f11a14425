"""gensim's models on morphindex's tokens, cached by those tokens. Usage: gensim_runs.py CORPUS..."""

import hashlib
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import HERE, language, plain_text, run, work
from peers import RUNS

from morphindex.files.writing import draft_of, put_in_place
from morphindex.runtime.arrays import Texts
from morphindex.text.tokeniser import tokenise


def training(*arguments):
    """A command for gensim's own Python, which the Makefile installs."""
    return [str(Path(sys.prefix, "older/bin/python")), str(HERE / "peers.py"), "embed", *map(str, arguments)]


def token_file(corpus):
    """The corpus as one tokenised sentence a line, under a name that holds the tokens' digest."""
    found = tokenise(*Texts.of(plain_text(corpus).read_bytes().splitlines()), language(corpus))
    words = np.array(found.words.tolist(), object)[found.sentences.tokens].tolist()
    text = "".join(" ".join(words[a:b]) + "\n" for a, b in pairwise(found.sentences.bounds.tolist())).encode()
    path = work(f"{corpus}-{hashlib.sha256(text).hexdigest()[:12]}.tokens")
    if not path.exists():
        path.write_bytes(text)
    return path


def vectors(tokens, name):
    """Each word's unit vector."""
    path = tokens.with_suffix(f".{name.replace(' ', '-')}.npz")
    if not path.exists():
        with draft_of(path) as draft:
            run(training(tokens, name, draft))
            put_in_place(draft, path)
    with np.load(path) as stored:
        return dict(zip(stored["words"].item().split("\n"), stored["vectors"], strict=True))


if __name__ == "__main__":
    for corpus in sys.argv[1:]:
        tokens = token_file(corpus)
        for name in RUNS:
            print(corpus, name, len(vectors(tokens, name)), "words", flush=True)
