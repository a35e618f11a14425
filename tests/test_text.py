"""Tokens and sentences, on inputs of the kinds that break other tools."""

import random
import re
from itertools import pairwise

import duckdb
import numpy as np
import pytest

from morphindex import MorphindexError
from morphindex.runtime.arrays import Texts
from morphindex.text.normalisation import fold, fold_all, normalise, normalise_all
from morphindex.text.packed import PackedWords
from morphindex.text.tokeniser import tokenise, words_of


def frequencies(index):
    return dict(index.sql("SELECT word, frequency FROM words"))


@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("el", "Δρόμος δρόμοσ ΔΡΟΜΟΣ νόμος νομός", "δρόμος δρόμος δρομος νόμος νομός"),
        ("tr", "ILIK ılık İLİK ilik", "ılık ılık ilik ilik"),
        ("en", "INK", "ink"),
        ("de", "Maße Masse GRÜẞE Grüße", "maße masse grüße grüße"),
        ("en", "cr\u00e8me cre\u0300me \ufb01g fig 10²", "crème crème fig fig 10"),
        ("ar", "مَدْرَسَة مدرســـة مدرسة \ufeb3\ufefc\ufee1 ـــ", "مدرسة مدرسة مدرسة سلام"),
        ("de", "Wörter\u00adbuch Wörterbuch red\u200bfox", "wörterbuch wörterbuch red fox"),
        ("fa", "کتاب\u200cها", "کتاب\u200cها"),
        ("en", "baker’s baker's ‘loaf’ 2.5 1,000", "baker's baker's loaf 2.5 1,000"),
        ("hi", "किताब पुरानी है।", "किताब पुरानी है"),
        ("fr", "l'eau", "l eau"),
        ("ca", "col·legi coŀlegi l'aula", "col·legi col·legi l aula"),
        ("he", 'צה"ל צה״ל צ׳יפס "בית"', 'צה"ל צה"ל צ\'יפס בית'),
        ("el", "Ό,τι θες, το,τι·ναι", "ό,τι θες το τι ναι"),
        ("de", "Maler*innen Kund:in. Autor_innen Leser/-innen", "maler*innen kund:in autor_innen leser/-innen"),
        ("de", "Fazit:in Ordnung außen/innen Thema:Innenhof", "fazit in ordnung außen innen thema innenhof"),
        ("en", "C++, F# and C. a+b a++b #tag no#1", "c++ f# and c a b a b tag no 1"),
        ("fa", "کتابی كتابي ۱۴۰۰ ١٤٠٠ ٢٫٥", "کتابی کتابی 1400 1400 2.5"),
        ("ro", "ţară Țară", "țară țară"),
        ("ru", "за́мок сѐло ёж мой", "замок село ёж мой"),
        ("bg", "ѝ и", "ѝ и"),
        ("en", "a<br/>b <a href='x y'>c</a>d <script>e</script><!-- f --><x>g</x>", "a b cd g"),
        ("en", "na&iuml;ve it&#39;s R&amp;amp;D &lt;i&gt;x&lt;/i&gt; a&notes", "naïve it's r d x a notes"),
        ("en", "if a<b and c>d List<String> x < y", "if a b and c d list string x y"),
        ("en", "(https://a.org/b?c=d) www.a.org, me@a.org a.com/b and/or", "and or"),
        ("en", "it[12] was,[who?] [he] said in [1992] [see](x)", "it was he said in 1992 see x"),
        ("de", "Wasser-\nfall Ab\u00ad\nfluss Ein-\nund Nord-\nOst", "wasserfall abfluss ein und nord ost"),
    ],
)
def test_tokens(lang, text, words):
    assert words_of([text], lang) == [words.split(" ")]


@pytest.mark.parametrize(
    ("lang", "text", "lengths"),
    [
        ("hi", "किताब पुरानी है। घर नया है।", [3, 3]),
        ("en", "Dr. Oak bought 2.5 kg of fruit, e.g. plums. She said no. We left.", [10, 3, 2]),
        ("de", "Am 16. Mai kam sie z. B. spät.", [8]),
        ("el", "Πού είναι το κλειδί; Είναι εδώ.", [4, 2]),
        ("en", "It rained; we stayed.", [4]),
        ("ar", "أين المفتاح؟ هو هنا، قرب الباب.", [2, 4]),
        ("en", "owls hunt. bread rises.", [2, 2]),
        ("en", "Owls hunt.[1][2] Bread rises.[dubious claim]Rain falls.³ Ice melts.", [2, 2, 2, 2]),
        ("en", 'Owls hunt.Bread rises!Rain "falls."Ice melts.', [2, 2, 2, 2]),
        ("en", "Dr.Oak likes ASP.NET, os.path and J.R.Pine.", [11]),
        ("en", "See https://a.org/b.Html now. Or www.a.org. Go.", [2, 1, 1]),
    ],
)
def test_sentences(lang, text, lengths):
    assert list(map(len, sentences_in(text, lang))) == lengths


def test_plain_words_equal_a_regular_expression():
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcäж  -\t(", k=rng.randint(0, 60))) + "x" * rng.randint(0, 30) for _ in range(3000)]
    assert words_of(texts, "en") == [re.findall(r"\w+", text) for text in texts]


@pytest.mark.parametrize("lang", ["en", "el", "ar", "tr"])
def test_any_text_gives_words_that_a_query_finds_again(lang):
    rng = random.Random(lang)
    ranges = [(32, 127), (32, 33), (160, 0x3FF), (0x600, 0x6FF), (0x2000, 0x206F), (0xFB00, 0xFFFF), (1, 0xD7FF)]
    texts = ["".join(chr(rng.randint(*rng.choice(ranges))) for _ in range(12)) for _ in range(3000)]
    found = tokenise(*Texts.of([text.encode() for text in texts]), lang)
    known, pieces = found.words.tolist(), [text.replace("\n", "")[:4] for text in texts]
    assert [known[at] for at in found.sentences.tokens] == [w for words in words_of(texts, lang) for w in words]
    assert normalise_all(PackedWords.of(pieces), lang).tolist() == [normalise(piece, lang) for piece in pieces]
    assert fold_all(pieces) == list(map(fold, pieces))
    assert [word for word in known if word.split() != [word]] == []
    assert [normalise(word, lang) for word in known] == known


def test_packed_words_behave_as_a_list_of_them():
    rng = random.Random(0)
    words = ["".join(rng.choices("aéβ語𝔞", k=rng.randint(1, 9))) for _ in range(20_000)]
    packed, rows = PackedWords.of(words[:50]) + PackedWords.of(words[50:]), rng.choices(range(20_000), k=20_000)
    assert packed.take(np.array(rows)).tolist() == [words[row] for row in rows]
    assert packed.take(np.empty(0, int)).tolist() == PackedWords.of([]).tolist() == []
    assert packed.initials().tolist() == [ord(word[0]) for word in words]
    assert packed.longer_than(8) == {at: word for at, word in enumerate(words) if len(word) > 8}


def sentences_in(text, lang):
    found = tokenise(*Texts.of([text.encode()]), lang)
    words = found.words.take(found.sentences.tokens).tolist()
    return [words[start:stop] for start, stop in pairwise(found.sentences.bounds)]


def test_a_text_gives_the_same_words_alone_as_among_others():
    rng = random.Random(0)
    pieces = [*"<>&;[]#+*.:/@- \n\u2064", "<p>", "&amp;", "www.", "://", "C", "ab", "Maler", "innen", "1", "é", "a.org"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 9))) for _ in range(1500)]
    together = tokenise(*Texts.of([text.encode() for text in texts]), "de")
    alone = [words for text in texts for words in sentences_in(text, "de")]
    words = together.words.take(together.sentences.tokens).tolist()
    assert [words[start:stop] for start, stop in pairwise(together.sentences.bounds)] == alone


def test_markup_ends_sentences_and_is_stored_but_not_shown(index_of):
    index = index_of([text := "<p>Owls h&uuml;nt</p><p>Bread rises<br><br>Rain falls[1]</p>"])
    assert (index.stats().sentences, index.sql("SELECT text FROM snippets")[0][0]) == (3, text)
    assert [line[1:] for line in index.concordance("hünt")] == [("Owls", "hünt", "Bread rises Rain falls[1]")]


@pytest.mark.parametrize(
    ("lang", "one", "other"), [("ar", "أمل", "امل"), ("ru", "ёлка", "елка"), ("de", "maße", "masse")]
)
def test_a_query_does_not_silently_miss_another_spelling(index_of, lang, one, other):
    both = index_of([f"{one} x", f"{other} y", f"{other} z"], lang)
    for typed, missed in (one, other), (other, one):
        for answer in both.similar(typed, "x"), both.neighbours(typed), both.concordance(typed):
            assert any(f"'{missed}'" in note for note in answer.notes)
        only = index_of([f"{missed} x"], lang, f"{typed}.duckdb")
        assert only.similar(typed, "x", "dice")[0][3:5] == (1, f"{typed}→{missed}")


def test_greek_accents(index_of):
    index = index_of(["Δρόμος δρόμοσ ΔΡΟΜΟΣ νόμος νομός θάλασσα"], "el")
    stems = dict(index.sql("SELECT word, stem FROM stems"))
    assert stems["δρόμος"] == stems["δρομος"]
    assert index.similar("ΘΑΛΑΣΣΑ", "νόμος", "dice")[0][3:5] == (1, "θαλασσα→θάλασσα")
    with pytest.raises(MorphindexError, match="Did you mean"):
        index.similar("νομος", "δρόμος", "dice")


@pytest.mark.parametrize(("lang", "text"), [("el", "ίδια ιστός όντας"), ("tr", "leri")])
def test_an_empty_stem_falls_back_to_the_word(index_of, lang, text):
    assert dict(index_of([text], lang).sql("SELECT word, stem FROM stems")) == {word: word for word in text.split()}


def test_a_language_without_snowball_still_indexes(index_of):
    index = index_of(["paka anakunywa maziwa", "mbwa anakunywa maji"], "sw")
    assert index.similar("paka", "mbwa", "context")[0].score == 1
    assert index.similar("paka", "mbwa")[0].score > 0


def test_windows_stay_within_sentences(index_of):
    index = index_of(["Owls hunt. Bread rises.", "Rain falls."])
    assert index.similar("hunt", "bread", "context", window=5)[0].score == 0
    assert len(index.sql("FROM cooccurrences")) == 6


def test_repeats_within_a_sentence_count_once(index_of):
    index = index_of(["tea milk tea milk"])
    assert sorted(index.sql("SELECT word1, word2, dice FROM dice")) == [("milk", "tea", 1), ("tea", "milk", 1)]
    assert [row.word for row in index.neighbours("tea", "dice", min_count=1)] == ["milk"]


def test_huge_counts_stay_finite_and_no_contexts_is_null(index_of):
    index = index_of(["tea milk", "tea cup milk", "alone"] * 8, keep_duplicates=True)
    with duckdb.connect(str(index.path)) as client:
        client.execute("UPDATE _word_counts SET frequency = frequency * 2e9, sentences = sentences * 2e9")
        client.execute("UPDATE _counts SET counts = counts.list_transform(lambda n: n * 1e8)")
        client.execute("INSERT INTO _counts SELECT c.* FROM _counts c, range(19)")
    assert [row.score for row in index.similar("tea", "milk", ["dice", "context"])] == [1, 0.5]
    assert 0 <= index.similar("tea", "milk")[0].score <= 1
    assert [row.score for row in index.similar("tea", "alone", ["similarity", "dice", "context"])] == [None, 0, None]


def test_an_endless_sentence_is_cut_and_loses_no_word(index_of):
    summary = index_of([]).ingest_texts([" ".join(f"w{k}" for k in range(10_000))], "long")
    assert (summary.new_words, summary.sentences, summary.sentences_cut) == (10_000, 40, 1)
    assert "250 tokens" in summary.notes[0]


def test_floors_apply_to_totals_and_not_to_batches(index_of):
    index = index_of(["Quince ripens. Quince falls."])
    index.ingest_texts(["Quince keeps. Quince softens."], "more")
    assert frequencies(index)["quince"] == 4
    assert [row.word for row in index.neighbours("keeps", "dice", min_count=3)] == ["quince"]


def test_repeated_words_in_a_batch_add_up(index_of):
    index = index_of(["fig " * 10])
    index.ingest_texts(["fig", "fig fig"], "more")
    assert frequencies(index) == {"fig": 13}
