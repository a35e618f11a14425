"""Files of sentence pairs and of word vectors."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from processes import gensim

from morphindex.errors import InputError
from morphindex.files.embeddings import read_vectors
from morphindex.files.lists import read_rated_pairs, read_sentence_pairs

TEXTS = ['"Go, he said', "He left.", "A cat sleeps.", 'The "cat" naps']
A, B, C, D = TEXTS
LAYOUTS = {
    "semeval.txt": f"MSRpar#SP1\t4.500\t{A}\t{B}\nMSRpar#SP2\t1.000\t{C}\t{D}\n",
    "sts-dev.csv": f"news\tMSRpar\t2012test\t0001\t4.5\t{A}\t{B}\tsource one\tsource two\n"
    f"news\tMSRpar\t2012test\t0002\t1.0\t{C}\t{D}\n",
    "glue.tsv": f"index\tgenre\tsentence1\tsentence2\tscore\r\n0\tnews\t{A}\t{B}\t4.5\r\n\r\n1\tnews\t{C}\t{D}\t1\r\n",
    "quoted.tsv": '"""Go, he said"\t"He left."\t"4.5"\n"A cat sleeps."\t"The ""cat"" naps"\t"1"\n',
    "quoted.csv": '"""Go, he said",He left.,4.5\nA cat sleeps.,"The ""cat"" naps",1.0\n',
    "excel.csv": '\ufeffSatz 1;Satz 2;Wert\n"""Go, he said";He left.;4,5\nA cat sleeps.;"The ""cat"" naps";1\n',
    "pairs.jsonl": '{"sentence1": "\\"Go, he said", "sentence2": "He left.", "score": 4.5}\n'
    '{"score": 1, "sentence1": "A cat sleeps.", "sentence2": "The \\"cat\\" naps"}\n',
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_published_layouts(name):
    Path(name).write_bytes(LAYOUTS[name].encode())
    assert read_rated_pairs(name)[:2] == (TEXTS, [4.5, 1])
    assert read_sentence_pairs(name).texts == TEXTS


def test_scores_in_a_file_of_their_own():
    Path("STS.input.x.txt").write_text(f"{A}\t{B}\nnot rated\tat all\n{C}\t{D}\n")
    Path("STS.gs.x.txt").write_text("4.5\n\n1\n")
    found = read_rated_pairs("STS.input.x.txt")
    assert found == read_rated_pairs("STS.input.x.txt", "STS.gs.x.txt")
    assert found[:2] == (TEXTS, [4.5, 1])
    assert "left out 1" in found.notes[0]
    Path("short.txt").write_text("4.5\n")
    with pytest.raises(InputError, match="1 lines of scores for 3 pairs"):
        read_rated_pairs("STS.input.x.txt", "short.txt")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no pairs"),
        ("A cat.\tA dog.\tn/a\na b\tc d\t2.5\na b\tc d\t1.5\n", "line 1: expected a score"),
        ("a b\tc d\n", "no column holds scores"),
        ("a b\tc d\t1.5\na b\tc d\t2.5\na b\tc d\t7\n", "line 3: expected a score"),
        ("a b\tc d\t1.5\na b\tc d\t2.5\na b\n", "line 3: expected two sentences"),
        ("a b\tc d\t1.5\na b\tc d\t2.5\na\tb b\tc d\t1\n", "line 3: .* more than 3 cells"),
        ("a b\tc d\t1.5\t2.5\n", "--columns, such as 1,2,4"),
    ],
)
def test_a_fault_is_named(text, said):
    Path("pairs.tsv").write_text(text)
    with pytest.raises(InputError, match=said):
        read_rated_pairs("pairs.tsv")


def test_columns_by_number_or_header():
    Path("pairs.tsv").write_text("left\tright\tmine\tyours\na b\tc d\t1.5\t2.5\n")
    for columns in "2,1,4", "Right,left,yours":
        assert read_rated_pairs("pairs.tsv", columns=columns)[:2] == (["c d", "a b"], [2.5])


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.vec.gz", "v.bin.gz"])
def test_word2vec_files_as_gensim_writes_them(name):
    rows = np.random.default_rng(0).normal(size=(3, 5)).astype(np.float32)
    gensim(f"""
written = models.KeyedVectors(5)
written.add_vectors(["Cat", "كتاب", "cat"], numpy.array({rows.tolist()}))
written.save_word2vec_format({name!r}, binary={".bin" in name})""")
    np.testing.assert_array_equal(
        read_vectors(name, ["كتاب", "dog", "cat"], "en").rows, [rows[1], np.zeros(5), rows[0]]
    )

    opener = gzip.open if name.endswith(".gz") else open
    with opener(name, "rb") as whole:
        cut = whole.read()[:40]
    with opener(name, "wb") as part:
        part.write(cut)
    with pytest.raises(InputError, match="cannot be read as word vectors"):
        read_vectors(name, ["cat"], "en")


def test_a_fasttext_model_gives_unseen_words_a_vector():
    words = ["cat", "كتاب", "مكتبة", "dog"]
    training = """
model = models.FastText([["cat", "كتاب", "dogs"]] * 5, vector_size=6, bucket=500, min_count=1, workers=1)
models.fasttext.save_facebook_model(model, "model.bin")"""
    expected = gensim(training, f"model.wv[{words}].tolist()")
    np.testing.assert_allclose(read_vectors("model.bin", words, "ar").rows, expected, atol=1e-6)
