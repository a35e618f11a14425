"""The paper's two best features on 100,000 pairs, against a plain scikit-learn script. Whole processes."""

import random
import sys

PAIRS = 100_000


def plain(path):
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer

    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        texts = [text for line in file for text in line.rstrip("\n").split("\t")]
    matrix, overlaps = TfidfVectorizer().fit_transform(texts), []
    for pair in zip(texts[::2], texts[1::2], strict=True):
        a, b = ({text[at : at + 2] for at in range(len(text) - 1)} for text in pair)
        overlaps.append(2 * len(a & b) / (len(a) + len(b)))
    return np.c_[overlaps, matrix[::2].multiply(matrix[1::2]).sum(axis=1).A1]


def ours(path, features="bigrams,tfidf-cosine"):
    from morphindex.files.lists import read_sentence_pairs
    from morphindex.sts.features import features_of
    from morphindex.sts.resources import Terms

    return features_of(features.split(","), Terms.of(read_sentence_pairs(path).texts, "ar"))


def write_pairs(path):
    """Distinct sentences of the Arabic corpus, cleaned as in the paper so that both sides see the same words."""
    import re
    from itertools import islice

    from harness import plain_text

    with plain_text("ar").open(encoding="utf-8") as corpus:
        cleaned = (
            re.sub("[^\u0621-\u063a\u0641-\u064a]+", " ", part) for line in corpus for part in re.split("[.،]", line)
        )
        texts = list(dict.fromkeys(text.strip() for text in islice(cleaned, 8 * PAIRS) if 5 <= len(text.split()) <= 40))
    drawn = random.Random(0).sample(texts, 2 * PAIRS)
    path.write_text("".join(f"{a}\t{b}\n" for a, b in zip(drawn[::2], drawn[1::2], strict=True)), encoding="utf-8")


def main():
    import numpy as np
    from harness import markdown, medians, morphindex, script, work

    from morphindex.sts.choices import TFIDF_FEATURES

    path = work("sts-pairs.tsv")
    write_pairs(path)
    np.testing.assert_allclose(ours(path), plain(path), atol=1e-9)
    commands = {
        "scikit-learn: bigram overlap and TF-IDF cosine": script("sts_speed.py", "plain", path),
        "morphindex: the same two": script("sts_speed.py", "ours", path),
        "morphindex: all six TF-IDF features": script("sts_speed.py", "ours", path, ",".join(TFIDF_FEATURES)),
        "`sts score --pairs`, as TSV": morphindex("sts", "score", "--pairs", path, "--lang", "ar", "--format", "tsv"),
    }
    rows = [[name, s, round(mb)] for name, (s, mb) in zip(commands, medians(*commands.values()), strict=True)]
    print(markdown(["100,000 pairs", "Seconds", "Peak MB"], rows))


if __name__ == "__main__":
    {"plain": plain, "ours": ours}[sys.argv[1]](*sys.argv[2:]) if sys.argv[1:] else main()
