"""The concordance, against a plain search of the text."""

import random
import re
import subprocess
import sys

import naive_usage as naive
import pytest
from naive import snowball

from morphindex import Index, MorphindexError
from morphindex.runtime.arrays import Texts
from morphindex.store import passages
from morphindex.text import cutting, markup


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    records, index = naive.random_records(2), Index(tmp_path_factory.mktemp("c") / "a.duckdb", lang="en")
    index.ingest_texts(records[:30], "first")
    index.ingest_texts(records[30:], "second")
    return index, records


def lines(records, query, stem=str):
    """With all of the snippet on either side."""
    for number, _, _, at in naive.hits(records, query, stem):
        text = records[number]["text"]
        spans = [found.span() for found in re.finditer(r"\w+", text)]
        start, stop = spans[at][0], spans[at + len(query.split()) - 1][1]
        yield number + 1, text[:start].strip(), text[start:stop], text[stop:].strip()


def words(text):
    return re.findall(r"\w+", text.lower())


@pytest.mark.parametrize("query", ["the", "the of", "*s", "* of t?e", "of|the *", "*", "page the"])
def test_all_hits_are_found_and_sorted(corpus, query):
    index, records = corpus
    expected = list(lines(records, query))
    assert list(index.concordance(query, limit=9999, width=999)) == expected
    keys = {
        None: lambda line: 0,
        "left": lambda line: words(line[1])[::-1][:12],
        "right": lambda line: words(line[3])[:12],
        "word": lambda line: words(f"{line[2]} {line[3]}")[:12],
        "year": lambda line: records[line[0] - 1]["year"],
    }
    for sort, key in keys.items():
        found = index.concordance(query, sort=sort, limit=15, width=999)
        assert (list(found), found.total) == (sorted(expected, key=key)[:15], len(expected))


def test_stems_letter_case_and_a_second_query(corpus, monkeypatch):
    monkeypatch.setattr("morphindex.usage.hits._READ_SENTENCES", 7)
    (index, records), options = corpus, {"limit": 9999, "width": 999}
    word = next(word for word, _ in naive.frequencies(records).most_common() if snowball(word) != word)
    stemmed = list(lines(records, snowball(word), snowball))
    assert list(index.concordance(word, stemmer="snowball", **options)) == stemmed
    capitals = index.concordance(word.title(), stemmer="snowball", exact=True, **options)
    assert list(capitals) == [line for line in stemmed if line[2].istitle()] != []
    for query, pattern in ("The", "The"), ("the of", "the of"), ("T*", r"T\w*"), ("Of|the", "Of|the"):
        expected = [line for line in lines(records, query.lower()) if re.fullmatch(pattern, line[2])]
        assert list(index.concordance(query, exact=True, **options)) == expected != []
    paired = [hit for hit in naive.hits(records, word) if "read" in hit[1]]
    assert index.concordance(word, "read more").total == len(paired)


def test_a_sample_is_seeded_and_fields_are_shown(corpus):
    index, records = corpus
    first, again, other = (index.concordance("*", sample=40, seed=seed, width=999) for seed in (None, 0, 1))
    assert first == again != other and len(set(first)) == 40 and set(first) < set(lines(records, "*"))
    shown = index.concordance("*", sample=40, show=["YEAR", "genre", "source"])
    assert shown.columns[4:] == ("year", "genre", "source") and f"{first.total:,} hits" in shown.notes[0]
    for line in shown:
        record = records[line.snippet_id - 1]
        assert line[4:] == (record["year"], record.get("genre"), "first" if line.snippet_id <= 30 else "second")


def test_hyphens_and_letter_case_count_only_if_asked(index_of):
    index = index_of(["Er schloss das Schloss.", "Eine E-Mail, eine e‑mail, eine E Mail", "Das Schloß"], "de")
    assert [line.word for line in index.concordance("Schloss")] == ["schloss", "Schloss"]
    assert list(index.concordance("Schloss", exact=True)) == [(1, "Er schloss das", "Schloss", ".")]
    assert [line.word for line in index.concordance("e-mail")] == ["E-Mail", "e‑mail", "E Mail"]
    assert [line.word for line in index.concordance("e-mail", exact=True)] == ["e‑mail"]
    assert [row.word for row in index.collocates("Schloss", exact=True, left=1, right=0)] == ["das"]


def test_umlauts_sort_with_their_letters(index_of):
    index = index_of(["die Zeit", "die Äpfel", "die Birne"], "de")
    assert [line.right for line in index.concordance("die", sort="right")] == ["Äpfel", "Birne", "Zeit"]


def test_only_the_hits_sentences_are_worked_on_in_long_snippets(index_of, monkeypatch):
    marked, bare, cut = "Grüße &amp; <b>plain</b> words fill it. " * 2000, "Grüße & plain words fill it. " * 2000, []
    texts = [f"{filler}A needle lies here. {filler}" for filler in (marked, bare)]
    index = index_of(["short"])
    index.ingest_texts(["short", *texts], "long")
    index.ingest_texts([marked * 2], "gone")
    index.remove("gone")
    assert index.check().ok and index.compact(rebuild=True) and index.check().ok
    assert list(index.sql("SELECT id FROM _plain_snippets", where="source=long")) == [(2,)]
    monkeypatch.setattr(passages, "plain", None)
    monkeypatch.setattr(
        passages, "spans_of", lambda texts, lang: cut.append(len(texts.data)) or cutting.spans_of(texts, lang)
    )
    found = index.concordance("needle", width=20)
    assert list(found) == [(at, "words fill it. A", "needle", "lies here. Grüße &") for at in (2, 3)]
    assert cut == [2 * len("A needle lies here. ")]


def test_every_token_of_odd_text_is_found_where_it_stands(index_of):
    rng = random.Random(0)
    pieces = [
        *"<>&;[]#+*.:/@-'_! \n",
        "<p>",
        "&amp;",
        "www.",
        "://",
        "C",
        "ab",
        "Maler",
        "innen",
        "1",
        "é",
        "a.org",
        "中",
    ]
    index = index_of(["".join(rng.choices(pieces, k=rng.randint(1, 14))) for _ in range(600)] + ["a " * 600], "de")
    stored = index.sql("SELECT snippet_id, word FROM tokens ORDER BY sentence_id, position")
    assert [(line.snippet_id, line.word.lower()) for line in index.concordance("*", limit=9999)] == list(stored)


def test_the_kernels_that_cut_give_the_same_as_python(monkeypatch):
    texts = Texts.of(["L'été 1,5 km: c++ und Maler*innen[1], 中文 www.a.org مَدْرَسَة 😀 don't", "", "é"])
    compiled = cutting.spans_of(texts, "de")
    for module, name in (cutting, "_classify"), (cutting, "_cut"), (markup, "_cues"):
        monkeypatch.setattr(module, name, getattr(module, name).__wrapped__)
    assert [own.tolist() for own in cutting.spans_of(texts, "de")[2:]] == [own.tolist() for own in compiled[2:]]
    assert compiled.bounds.tolist() == [0, 10, 10, 11]


def test_the_daily_tools_load_no_compiled_code(corpus):
    calls = "concordance('the of', where='year>1999', sort='left'), words(size=2), keywords('genre=a'), "
    calls += "collocates('the'), trend('the', by='year')"
    script = "; ".join(f"index.{call})" for call in calls[:-1].split("), "))
    script = f"import sys, morphindex; index = morphindex.Index(sys.argv[1]); {script}; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, corpus[0].path], text=True) == "False\n"


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("the absent", {}, "'absent' is not in the corpus"),
        (" ", {}, "Give a word"),
        ("!", {}, "not in the corpus"),
        ("the\0\ud800", {"sort": "rigth"}, "left, right, word or a field"),
        ("the", {"show": "yaer"}, "Did you mean year"),
        ("the", {"seed": 1}, "without --sample"),
    ],
)
def test_a_mistake_is_named(corpus, query, options, message):
    with pytest.raises(MorphindexError, match=message):
        corpus[0].concordance(query, **options)


@pytest.mark.parametrize(("query", "other"), [("the", "of"), ("the", "the"), ("of|the *", "*s"), ("*s", "the *")])
def test_a_second_query_may_have_to_stand_near(corpus, query, other):
    index, records = corpus
    size, terms = len(query.split()), other.split()
    for left, right in (1, None), (None, 2), (3, 1), (1000, 1000):
        expected = []
        for line, (_, sentence, at, _) in zip(lines(records, query), naive.hits(records, query), strict=True):
            starts = [at - gap - len(terms) for gap in range(left or 0)] + [
                at + size + gap for gap in range(right or 0)
            ]
            if any(start >= 0 and naive.matches(sentence[start : start + len(terms)], terms) for start in starts):
                expected.append(line)
        assert list(index.concordance(query, other, left=left, right=right, limit=9999, width=9999)) == expected
    assert expected


def test_suggestions_start_as_typed_or_are_spelled_alike(index_of):
    index = index_of(["Häuser Häuser Häuser Haus Haut Haut Hai 100% κόσμος"], "de")
    assert list(index.suggest("HAU")) == [("häuser", 3), ("haut", 2), ("haus", 1)]
    for typed, words in ("haus", "haus häuser"), ("häu", "häuser"), ("κοσ", "κόσμος"), ("hautt", "haut"), ("%", ""):
        assert [row.word for row in index.suggest(typed, limit=2 - (typed == "hautt"))] == words.split()
