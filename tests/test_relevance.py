"""`relevance`, beside a naive BM25 and trec_eval, on files as people save them."""

import gzip
import json
import math
import random
import shutil
import zipfile
from pathlib import Path

import bm25s
import pytest
import pytrec_eval
import snowballstemmer

from morphindex import Index, MorphindexError

WORDS = "cat cats dog dogs walk walked walking run ran runs mouse mice house houses go went the of a blue".split()
STEM = snowballstemmer.stemmer("english").stemWord
BOTH = ["--stemmer", "none", "--stemmer", "snowball"]

DOCUMENTS = {"d1": "The cats sleep", "d2": "A dog, walking", "d3": "Anime of stars", "d4": "Our old animal town"}
QUERIES = {"q1": "cat", "q2": "dog walks", "q3": "animal"}
JUDGED = {"q1": {"d1": 2, "d2": 0}, "q2": {"d2": 1}, "q3": {"d4": 1}}


def write_beir(documents=DOCUMENTS, queries=QUERIES, judged=JUDGED):
    Path("beir/qrels").mkdir(parents=True, exist_ok=True)
    for name, texts in ("corpus", documents), ("queries", queries):
        lines = (json.dumps({"_id": key, "text": text}) + "\n" for key, text in texts.items())
        Path(f"beir/{name}.jsonl").write_text("".join(lines))
    rows = (f"{query}\t{key}\t{grade}\n" for query, own in judged.items() for key, grade in own.items())
    Path("beir/qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n" + "".join(rows))
    return "beir"


def random_collection(seed):
    rng = random.Random(seed)
    documents = {f"d{at}": " ".join(rng.choices(WORDS, k=rng.randint(0, 25))) for at in range(250)}
    queries = {f"q{at}": " ".join(rng.choices([*WORDS, "qzx"], k=rng.randint(1, 4))) for at in range(40)}
    judged = {key: {own: rng.randint(0, 3) for own in rng.sample([*documents, "gone"], 30)} for key in queries}
    return documents, queries | {"q0": "qzx"}, judged | {"q1": {"d1": 0}}


def naive_scores(documents, query, terms):
    bags = {key: [term for word in text.split() for term in terms(word)] for key, text in documents.items()}
    mean = sum(len(text.split()) for text in documents.values()) / len(documents)
    scores, asked = dict.fromkeys(documents, 0), [term for word in query.split() for term in terms(word)]
    finding = {term for term in asked if term[0] == "~"} or set(asked)
    for term in asked:
        holding = {key: bag.count(term) for key, bag in bags.items() if term in bag}
        rarity = math.log(1 + (len(bags) - len(holding) + 0.5) / (len(holding) + 0.5))
        for key, count in holding.items():
            scores[key] += rarity * count / (count + 1.2 * (0.25 + 0.75 * len(documents[key].split()) / mean))
    return {key: score for key, score in scores.items() if finding & set(bags[key])}


def naive_figures(scores, grades):
    ranked = sorted(scores, key=lambda key: (-round(scores[key], 9), grades.get(key, 0)))
    found, best = [grades.get(key, 0) for key in ranked[:100]], sorted(grades.values(), reverse=True)
    if not any(found):
        return 0, 0, 0
    gain, ideal = (sum(grade / math.log2(at + 2) for at, grade in enumerate(own[:10])) for own in (found, best))
    hits = [at for at, grade in enumerate(found, 1) if grade]
    return gain / ideal, len(hits) / sum(map(bool, best)), 1 / hits[0]


def test_the_figures_are_those_of_a_naive_search(index_of):
    documents, queries, judged = random_collection(0)
    index = index_of(list(documents.values())[:2])
    learned = {row.word: row.terms for row in index.analyse([*WORDS, "qzx"])}
    ways = [lambda word: [word], lambda word: [STEM(word)], learned.get, lambda word: [word[:2]]]
    folder = write_beir(documents, queries, judged)
    rows = index.relevance(folder, stemmer=["none", "snowball", "learned", lambda word: word[:2]])
    figures = [
        [naive_figures(naive_scores(documents, queries[key], way), judged[key]) for key in queries] for way in ways
    ]
    for row, own in zip(rows, figures, strict=True):
        assert row[1:4] == pytest.approx([sum(column) / len(queries) for column in zip(*own, strict=True)])
    assert rows[0][4:] == (None,) * 5
    for row, own in zip(rows[1:], figures[1:], strict=True):
        gains = [after[0] - before[0] for before, after in zip(figures[0], own, strict=True)]
        assert (row.wins, row.losses) == (sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains))
        mean = sum(gains) / len(gains)
        margin = 1.96 * math.sqrt(sum((gain - mean) ** 2 for gain in gains)) / len(gains)
        assert row.difference == pytest.approx(mean)
        assert (row.low, row.high) == pytest.approx((mean - margin, mean + margin), abs=margin / 4)
    assert index.relevance(folder, stemmer="repaired")[0].stemmer == "repaired"
    assert all(said in "".join(rows.notes) for said in ("(gone)", "as in trec_eval: 1 (q1)", "no text, and so"))


def test_it_agrees_with_trec_eval_on_a_run_of_bm25s(worked):
    documents, queries, judged = random_collection(1)
    # Documents of different lengths do not tie.
    documents = {
        key: f"{text}{' pad' * (30 + at - len(text.split()))}" for at, (key, text) in enumerate(documents.items())
    }
    engine = bm25s.BM25(k1=1.2, b=0.75, dtype="float64")
    engine.index([list(map(STEM, text.split())) for text in documents.values()], show_progress=False)
    run = {}
    for key, text in queries.items():
        scores = engine.get_scores(list(map(STEM, text.split()))).tolist()
        run[key] = {own: score for score, own in sorted(zip(scores, documents, strict=True))[-100:] if score}
    measures = ["ndcg_cut_10", "recall_100", "recip_rank"]
    found = pytrec_eval.RelevanceEvaluator(judged, measures).evaluate(run).values()
    (row,) = worked.relevance(write_beir(documents, queries, judged), stemmer="snowball")
    assert row[1:4] == pytest.approx([sum(own[name] for own in found) / len(queries) for name in measures], abs=2e-4)


def test_neither_a_tie_nor_a_miss_earns_credit(worked):
    for ids in "abc", "cba":
        documents = dict(zip(ids, ["cat", "cat", "dog"], strict=True))
        for query, relevant, mrr in (
            ("qzx", 2, 0),
            ("dogqzx", 2, 0),
            ("cat", 2, 0),
            ("cat qzx", 0, 0.5),
            ("cat", 1, 0.5),
        ):
            folder = write_beir(documents, {"q": query, "r": "qzx"}, {"q": {ids[relevant]: 1}})
            assert [row.mrr for row in worked.relevance(folder)] == [mrr, mrr]
    assert worked.relevance(write_beir(queries={"q1": "?", "q2": "dog"}), stemmer="none")[0].mrr == 0.5


def test_a_part_finds_its_compound_which_comes_first_for_itself(index_of):
    documents = {"plain": "Ein Fahrrad", "own": "Die Damenfahrräder", "other": "Ein Herrenfahrrad", "no": "Ein Fahrer"}
    index = index_of(list(documents.values()), "de")
    Path("morphindex.overrides.txt").write_text("split damenfahrrad dame fahrrad\nsplit herrenfahrrad herr fahrrad\n")

    def rank(query, key):
        (row,) = index.relevance(write_beir(documents, {"q": query}, {"q": {key: 1}}), stemmer="learned")
        return row.mrr and round(1 / row.mrr)

    assert [rank("Fahrrad", key) for key in documents] == [1, 3, 3, 0]
    assert [rank("Damenfahrrad", key) for key in documents] == [3, 1, 3, 0]


def test_wins_and_losses_name_their_words(worked, cli):
    rows = cli("relevance", write_beir(), *BOTH, "--changes", "--format", "json").rows
    assert [(row["id"], row["before"], row["words"], row["gained"], row["lost"]) for row in rows] == [
        ("q1", 0, ["cat"], ["cats"], []),
        ("q3", 1, ["animal"], ["anime"], []),
    ]
    back = worked.relevance("beir", stemmer=["snowball", "none"], changes=True)
    assert [(row.query, row.lost) for row in back] == [("animal", ("anime",)), ("cat", ("cats",))]
    assert [row.difference for row in back] == [-row["difference"] for row in reversed(rows)]
    summary = cli("relevance", "beir", "--format", "json").rows
    assert [row["stemmer"] for row in summary] == ["snowball", "learned"]
    assert list(summary[0]) == "stemmer ndcg10 recall100 mrr difference low high wins losses".split()


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("log.txt", "cat\nAnimal\n\ndog, a\nanimal\nanimal!\n"),
        ("log.txt", "      1 cat\n      3 Animal\n      1 dog, a\n"),
        ("log.txt", "cat\t1\nAnimal\t3\ndog, a\t1\n"),
        ("log.txt", 'query,count\ncat,1\nAnimal,3\n"dog, a",1\nTotal,5\n'),
        ("log.csv", "\ufeffTop searches;\r\n\r\nSearches;Search term\r\n1;cat\r\n;\r\n3;Animal\r\n1;dog, a\r\n"),
        ("log.csv", 'Query\ncat\nAnimal\n"dog, a"\nanimal\nanimal\n'),
    ],
)
def test_a_log_lists_changes_by_traffic(worked, name, log):
    Path(name).write_bytes(log.encode())
    rows = worked.relevance(write_beir(), queries=name, stemmer=["none", "snowball"])
    assert list(rows) == [
        ("snowball", 3, 0.5, 1, 2, ("animal",), ("anime",), (), "Animal"),
        ("snowball", 1, 1, 0, 1, ("cat",), ("cats",), (), "cat"),
    ]
    assert "2 of 3 queries, 80% of the traffic" in rows.notes[-1]


TREC = {
    "docs.trec": "".join(
        f"<DOC>\n<DOCNO> {key} </DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n" for key, text in DOCUMENTS.items()
    ),
    "topics.txt": "".join(
        f"<top>\n<num> Number: {key}\n<title> {text}\n\n<desc> Description:\nstars\n</top>\n"
        for key, text in QUERIES.items()
    ),
    "qrels": "q1 0 d1 2\nq1  0  d2  -1\nq2 0 d2 1\nq3 0 d4 1\n",
}
SHEETS = {
    "shop.csv": "Our stock;;\n\nSKU;Title;Text\nd1;The cats;sleep\n;;\nd2;A dog, walking;\nd3;;Anime of stars\n"
    "d4;Our old;animal town\n",
    "Queries.CSV": "Query,Query_ID\ncat,q1\ndog walks,q2\n\nanimal,q3\n",
    "ratings.csv": "In May\nGrade;Doc_ID;Query;Note\n2,0;d1;cat;\n0;d2;cat;x\n1;d2;dog walks;\n1;d4;animal;\n",
    "README.md": "Some notes.",
}
BARE = {
    "collection.tsv": "".join(f"{key}\t{text}\n" for key, text in DOCUMENTS.items()),
    "queries.tsv": "".join(f"{key}\t{text}\n" for key, text in QUERIES.items()),
    "qrels.dev.tsv": "q1\td1\nq2\td2\nq3\td4\n",
}


@pytest.mark.parametrize("files", [TREC, SHEETS, BARE])
@pytest.mark.parametrize("packed", [False, True])
def test_every_layout_gives_the_same(worked, files, packed):
    Path("own").mkdir()
    for name, text in files.items():
        saved = gzip.compress(("\ufeff" + text.replace("\n", "\r\n")).encode()) if packed else text.encode()
        Path("own", name + ".gz" * packed).write_bytes(saved)
    options = {"stemmer": ["none", "snowball"], "column": "2" if files is BARE else None}
    assert worked.relevance("own", **options).rows == worked.relevance(write_beir(), stemmer=options["stemmer"]).rows


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_read_as_its_folder(worked, kind):
    rows = worked.relevance(write_beir(), stemmer="none")
    Path("beir").rename("my-queries")
    assert worked.relevance(shutil.make_archive("packed", kind, ".", "my-queries"), stemmer="none") == rows


def test_an_archive_writes_nothing_outside_its_scratch_folder(worked):
    with zipfile.ZipFile("packed.zip", "w") as archive:
        for name in Path("a.txt").resolve(), "../" * 20 + str(Path("b.txt").resolve()):
            archive.writestr(zipfile.ZipInfo(str(name)), "cat")
    with pytest.raises(MorphindexError, match="Found no queries"):
        worked.relevance("packed.zip")
    assert not list(Path().glob("*.txt"))


def test_trec_documents_can_be_ingested():
    Path("docs").write_text(TREC["docs.trec"])
    index = Index(lang="en")
    index.ingest("docs")
    assert [text for (text,) in index.sql("SELECT text FROM snippets ORDER BY id")] == list(DOCUMENTS.values())


def test_what_is_left_out_is_told(worked):
    folder = write_beir(queries=QUERIES | {"q4": "stars"}, judged=JUDGED | {"q5": {"d1": 1}})
    Path("beir/qrels/train.tsv").write_text("q4\td3\t1\n")
    rows = worked.relevance(folder, stemmer="none")
    assert rows[0].mrr == pytest.approx(2 / 3)
    assert [note.rpartition(": ")[2] for note in rows.notes[:3]] == ["1 (q4).", "1 (q5).", "1 (cat)."]
    Path("beir/more.txt").touch()
    assert "1 (more.txt)" in "".join(worked.relevance(folder, stemmer="none").notes)
    assert worked.relevance(folder, judgements="beir/qrels/train.tsv", stemmer="none")[0].mrr == 1


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("corpus.jsonl", "", "no document has"),
        ("queries.jsonl", "", "no queries"),
        ("corpus.jsonl", '{"_id": "d1", "text": "a"}\n{"_id": "d1", "text": "b"}', "line 2: an earlier document"),
        ("corpus.jsonl", '{"text": "a"}\n{"text": "b"}', "has no id"),
        ("corpus.jsonl", '{"_id": 1, "text": "a"}\n{"_id": 2, "text": "b"}', "like 'd1' here, and '1' there"),
        ("corpus.jsonl", '{"_id": "d1", "text": "!"}\n{"_id": "d2", "text": "?"}', "have no words"),
        ("corpus.jsonl", "<DOC><DOCNO>d1</DOCNO>cat\n<DOC><DOCNO>d2</DOCNO>dog</DOC>", "line 2: expected each"),
        ("corpus.jsonl", "<DOC><DOCNO>d1</DOCNO>cat", "has no </DOC>"),
        ("queries.jsonl", '{"_id": "q1", "text": "a"}\n{"_id": "q1", "text": "b"}', "several queries have: 1 (q1)"),
        ("queries.jsonl", '{"_id": "1", "text": "a"}', "none of its queries"),
        ("queries.jsonl", '{"_id": "q1", "frage": "a"}', "which column holds the query"),
        ("queries.jsonl", '{"_id": "q1", "text": "a", "count": "1,000"}', "plain digits"),
        ("topics.txt", "a", "Give --queries"),
        ("qrels/test.tsv", "query-id\tcorpus-id\tscore\n", "no judgements"),
        ("qrels/test.tsv", "q1\td1\t0\n", "no document is relevant"),
        ("qrels/test.tsv", "q1\td1\t1\nq1\td1\t2\n", "line 2: an earlier line"),
        ("qrels/test.tsv", "q1\td1\t1\nq2\td2\t0.5\n", "found '0.5'"),
        ("qrels/test.tsv", "q1\td1\t1\nq2\td2\t1\nq3\td4\n", "line 3"),
        ("qrels/test.tsv", "q1\td1\t1\nq2\td2\t1\nq3\t0\td4\t1\n", "line 3"),
        ("qrels/test.tsv", "query_id\tdoc_id\tnote\nq1\td1\t0\n", "cannot tell which columns"),
    ],
)
def test_a_faulty_file_gets_one_line(worked, cli, name, text, said):
    Path(write_beir(), name).write_text(text)
    done = cli("relevance", "beir", *BOTH)
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1) and said in done.err


def test_mistaken_calls(worked):
    write_beir()
    for path, options, said in [
        ("nowhere", {}, "no such file"),
        ("beir/corpus.jsonl", {}, "Found no queries"),
        ("beir", {"stemmer": "none", "changes": True}, "--stemmer twice"),
        ("beir", {"changes": True, "limit": 0}, "--limit is 0"),
        ("beir", {"stemmer": "nosuch"}, "Unknown stemmer"),
    ]:
        with pytest.raises(MorphindexError, match=said):
            worked.relevance(path, **options)
