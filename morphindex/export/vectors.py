"""Vectors in word2vec's formats."""

from collections.abc import Sequence

from morphindex.arrays import Array
from morphindex.export.written import Exported
from morphindex.readers.files import suffix_of
from morphindex.writing import Destination


def write_vectors(out: Destination, words: Sequence[str], vectors: Array) -> Exported:
    """Binary if the name ends in .bin, else text. An ending such as .gz compresses either, as gensim expects."""
    binary = suffix_of(out.path) == ".bin"
    line = " ".join(["%.7g"] * vectors.shape[1]).encode()
    with out.open() as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, vector in zip(words, vectors.astype("<f4", copy=False), strict=True):
            file.write(b"%s %s\n" % (word.encode(), vector.tobytes() if binary else line % tuple(vector.tolist())))
    configuration = (
        "from gensim.models import KeyedVectors\n\n"
        f"vectors = KeyedVectors.load_word2vec_format({str(out.path)!r}, binary={binary})"
    )
    return Exported(str(out.path), len(words), 0, configuration, ())
