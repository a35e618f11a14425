"""One small corpus in the formats of the field, and in files that are not what their endings say."""

import bz2
import gzip
import io
import json
import lzma
import os
import random
import re
import tarfile
import textwrap
import zipfile
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from test_ingest import write

from morphindex import Index, MorphindexError
from morphindex.files.inputs import InputFiles, all_formats, layout_of
from morphindex.files.reading import read_lines

A, B = "Moles dig long tunnels.", "The café shuts at dusk."
WORDS = [["moles", "dig", "long", "tunnels"], ["the", "café", "shuts", "at", "dusk"]]
LINES = f"{A}\n{B}\n"
RECORDS = [{"id": 1, "text": A}, {"id": 2, "text": B}]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
HITS = [{"_id": "x", "_source": {"body": text}} for text in (A, B)]
TOKENS = [
    [("Moles", "mole", "NNS"), ("dig", "dig", "VVP"), ("long", "long", "JJ"), ("tunnels", "tunnel", "NNS")],
    [
        ("The", "the", "DT"),
        ("café", "café", "NN"),
        ("shuts", "shut", "VVZ"),
        ("at", "at", "IN"),
        ("dusk",) * 2 + ("NN",),
    ],
]
LEMMAS = [[lemma for _, lemma, _ in tokens] for tokens in TOKENS]


def tagged(line, around="{}\n"):
    return "".join(
        around.format("".join(line.format(*token, n=n) + "\n" for n, token in enumerate(tokens, 1)))
        for tokens in TOKENS
    )


CONLLU = tagged("{n}\t{0}\t{1}\tX\t{2}\t_\t0\tdep\t_\t_")
VERTICAL = '<doc id="a" title="On moles">\n' + tagged("{0}\t{2}\t{1}", "<s>\n{}</s>\n") + "</doc>\n"
SRT = f"1\n00:00:01,000 --> 00:00:02,000\nMoles <i>dig</i>\n\n2\n00:00:02,100 --> 00:00:03,000\n{{\\an8}}long\ntunnels.\n\n3\n00:00:09,000 --> 00:00:10,000\n{B}\n"  # noqa: E501
VTT = f"WEBVTT\nKind: captions\n\nNOTE by hand\n\nfirst\n00:01.000 --> 00:02.000 align:start\n<v Ann>{A}\n\nNOTE more\n\nsecond\n00:03.000 --> 00:04.000\n<c.loud>{B}</c>\n"  # noqa: E501
ASS = "[Script Info]\nTitle: film\n\n[Events]\n" + "".join(
    f"{kind}: 0,0:00:0{n}.00,0:00:0{n}.50,Default,,0,0,0,,{{\\i1}}{text}\n"
    for n, (kind, text) in enumerate([("Dialogue", A), ("Comment", "check this"), ("Dialogue", B)])
)
HTML = """<!DOCTYPE html><html><head><title>Page</title><style>p {color: red}</style></head>
<body><script>var x = "<p>no</p>";</script><h1>Moles <b>d</b>ig long tunnels</h1><!-- unseen -->
<div hidden>no</div><p>The caf&eacute;<sup class="reference">[a]</sup> shuts<br>at dusk.</body></html>"""
TEI = """<?xml version="1.0" encoding="UTF-8"?><TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><titleStmt><title>On <hi>moles</hi></title></titleStmt><p>For sale</p></fileDesc></teiHeader>
<text><body><div type="chapter"><p><hi>M</hi>oles dig<lb/>long tun-
<lb break="no"/>nels.</p><fw>12</fw>
<p>The café <choice><sic>shutts</sic><corr>shuts</corr></choice> <del>no</del>at dusk.</p></div></body></text></TEI>"""
XML = f"<docs><doc n='1'><date>2020</date><text>{A}</text></doc>\n<doc n='2'><text>{B}</text></doc></docs>"
WIKI = "".join(
    f'<doc id="{n}" url="u" title="A "b" c">\nA "b" c\n\n{text}\n\n</doc>\n' for n, text in enumerate([A, B])
)


def zipped(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def tarred(members, mode="w:gz"):
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            (info := tarfile.TarInfo(name)).size = len(
                data := content.encode() if isinstance(content, str) else content
            )
            archive.addfile(info, io.BytesIO(data))
    return sink.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(sink := io.BytesIO())
    return sink.getvalue()


XLSX = workbook(Notes=[["Read me"]], Data=[["Survey"], [], [None, "id", "Text"], [None, 1, A], [None, 2], [None, 3, B]])


def sentences():
    rows = Index().sql("SELECT list(word ORDER BY position) FROM tokens GROUP BY sentence_id ORDER BY sentence_id")
    return [list(words) for (words,) in rows]


def metadata():
    return [
        json.loads(fields or "{}")
        for (fields,) in Index().sql("SELECT metadata FROM snippet_sources ORDER BY snippet_id")
    ]


def texts(name, content, **options):
    layout = layout_of(*map(options.get, ["input_format", "unit", "column", "encoding"]))
    return [text.strip() for block in InputFiles([write(name, content)], layout) for text in block.texts]


FILES = {
    "a.conllu": CONLLU,
    "texts.conllu": f"# text = {A}\n" + CONLLU.replace("\n\n", f"\n\n# text = {B}\n", 1),
    "a.vert": VERTICAL,
    "tokens.vrt": tagged("{0}", '<s id="1">\n{}</s>\n'),
    "ner.conll": "-DOCSTART- -X- O\n\n" + tagged("{0} {2} O"),
    "a.srt": SRT,
    "a.vtt": VTT,
    "a.ass": ASS,
    "a.html": HTML,
    "a.xml": TEI,
    "records.xml": XML,
    "trec.xml": f"<DOC>\n<NO>1</NO>\n<TEXT>{A}</TEXT></DOC>\n<DOC><TEXT>{B.replace('é', '&eacute;')}</TEXT></DOC>",
    "wiki_00": WIKI,
    "eng_news_2020_10K-sentences.txt": f"1\t{A}\n2\t{B}\n",
    "titled.txt": f"Field notes\n\n1\t{A}\n2\t{B}\n",
    "introduced.txt": f"{A}\n1\t{B}\n2\t{B}\n",
    "a.jsonl": JSONL,
    "array.json": json.dumps(RECORDS, indent=2),
    "strings.json": json.dumps([A, B]),
    "wrapped.json": json.dumps({"meta": {"n": 2, "tags": ["x"]}, "data": RECORDS}),
    "pretty.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "a.csv": f"id,text\n1,{A}\n2,{B}\n",
    "a.tsv": f"id\ttext\n1\t{A}\n2\t{B}\n",
    "a.xlsx": XLSX,
    "a.txt.xz": lzma.compress(LINES.encode()),
    "wiki_01.bz2": bz2.compress(WIKI.encode()),
    "a.zip": zipped({"in/": "", "in/a.txt": A, "__MACOSX/._a.txt": b"\0", "in/b.png": b"\0", "b.jsonl": JSONL}),
    "nested.zip": zipped({"a.xlsx": XLSX}),
    "a.tar.gz": tarred({"./a.txt": A, "b.txt.gz": gzip.compress(B.encode())}),
    "leipzig.tgz": tarred(
        {
            "x/deu_news_2020_10K-sentences.txt": f"1\t{A}\n2\t{B}\n",
            "x/deu_news_2020_10K-words.txt": "1\ta\t3\n2\tb\t4\n",
        }
    ),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("arrives", ["named", "piped"])
def test_each_format_gives_the_same_sentences(name, arrives, monkeypatch):
    path, index = write(name, FILES[name]), Index(lang="en")
    if arrives == "piped":
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(path).read_bytes())))
    index.ingest("-" if arrives == "piped" else path)
    assert sentences() == WORDS
    assert index.ingest(path).snippets_added == 0


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_same_records_when_misnamed_or_from_windows(name):
    def records(name, content):
        blocks = InputFiles([write(name, content)], layout_of(None, None, None, None))
        return [record for block in blocks for record in zip(block.positions, block.texts, block.fields, strict=True)]

    named = records(name, content := FILES[name])
    assert named and records("corpus.txt", content) == named
    if isinstance(content, str):
        assert records(name, "\ufeff" + content.replace("\n", "\r\n")) == named


@pytest.mark.parametrize(
    ("name", "content", "columns", "expected"),
    [
        ("a.conllu", CONLLU, ["lemma"], LEMMAS),
        ("a.vert", VERTICAL, ["LEMMA"], LEMMAS),
        ("a.vert", tagged("{0}\t{1}-n\t{2}"), ["lemma"], LEMMAS),
        ("a.vrt", "<!-- #vrt positional-attributes: word pos base -->\n" + VERTICAL, ["base"], LEMMAS),
        ("a.json", "".join(json.dumps(hit) + "\n" for hit in HITS), ["_source.body"], WORDS),
        ("a.json", json.dumps({"took": 1, "hits": {"hits": HITS}}), ["_source.body"], WORDS),
        ("a.json", json.dumps({"took": 1, "hits": {"hits": HITS}}), ["hits.hits._source.body"], WORDS),
        ("a.jsonl", json.dumps({"parts": [{"p": A}, {"p": B}]}), ["parts.p"], WORDS),
        ("a.csv", f"title,n,about\n{A[:-1]},1,{B}\n", ["title", "about"], WORDS),
        ("a.tsv", f"1\t{A}\n2\t{B}\n", ["2"], WORDS),
        ("a.txt", f"spam\t{A}\nham\t{B}\n", ["2"], WORDS),
        ("a.csv", f"id,body\n1,{A}\n2,{B}\n", ["2"], WORDS),
        ("a.csv", f"{A},text\n{B},news\n", ["1"], WORDS),
        ("a.xlsx", workbook(Data=[[1, A], [2, B]]), ["2"], WORDS),
        ("a.xml", f"<a><id>7</id><title>{A}</title><about>{B}</about></a>", ["title", "about"], WORDS),
    ],
    ids=range(15),
)
def test_columns(cli, name, content, columns, expected):
    done = cli("ingest", write(name, content), "--lang", "en", *(f"--column={column}" for column in columns))
    assert (done.code, sentences()) == (0, expected)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("a.vert", {"id": "a", "title": "On moles"}),
        ("a.srt", {"start": 1, "end": 3}),
        ("a.html", {"title": "Page"}),
        ("a.xml", {"title": "On moles", "type": "chapter"}),
        ("records.xml", {"n": "1", "date": "2020"}),
        ("wiki_00", {"id": "0", "url": "u", "title": 'A "b" c'}),
        ("a.xlsx", {"sheet": "Data", "column1": "", "id": "1"}),
        ("a.tar.gz", {"archive_file": "a.txt"}),
    ],
)
def test_metadata(name, fields):
    Index(lang="en").ingest(write(name, FILES[name]))
    assert metadata()[0] == fields


def test_a_treebank_keeps_its_sentences_and_its_multiword_tokens():
    rows = ["1 Ja", "2 !", "3 Zu", "4-5 zum", "4 zu", "5 dem", "5.1 ging", "6 Zoo"]
    tokens = "".join("{0}\t{1}\t{1}\tX\t_\t_\t0\tdep\t_\t_\n".format(*row.split()) for row in rows)
    index = Index(lang="de")
    index.ingest(write("a.conllu", f"# newdoc id = d\n# sent_id = 1\n{tokens}\n# text = Nein. Nie.\n{tokens}"))
    index.ingest(write("a.vert", "<s>\nAch\n<g/>\n!\nSo\n</s>\n<s>\ngut\n</s>\n"))
    index.compact(rebuild=True)
    assert sentences() == [["ja", "zu", "zum", "zoo"], ["nein", "nie"], ["ach", "so"], ["gut"]]
    assert metadata()[:2] == [{"newdoc_id": "d", "sent_id": "1"}, {"newdoc_id": "d"}]
    assert index.concordance("nein")[0].right == ". Nie." and index.check().ok


def test_a_note_does_not_break_its_paragraph():
    page = "<TEI><text><p>One <note>Aside.</note>two.</p><lg><l>Three</l><l>four</l></lg></text></TEI>"
    assert texts("a.xml", page) == ["Aside.", "One two.", "Three four"]


def test_the_leaves_of_unknown_xml_stay_apart():
    page = "<a><name>One</name><name>two</name><para>Th<x>r</x>ee</para></a>"
    assert texts("a.xml", page) == ["One", "two", "Three"]


def test_markup_may_declare_its_encoding():
    assert texts("a.html", '<meta charset="iso-8859-1"><p>café’s'.encode("cp1252")) == ["café’s"]
    assert texts("a.xml", '<?xml version="1.0" encoding="koi8-r"?><a>дом</a>'.encode("koi8-r")) == ["дом"]
    assert texts("a.xml", "<a>дом</a>".encode("utf-16"), encoding="utf-16") == ["дом"]


def test_xml_reads_no_other_file():
    write("secret.txt", "secret")
    with pytest.raises(MorphindexError, match="broken XML"):
        texts("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{Path("secret.txt").resolve().as_uri()}">]><a>x &e;</a>')


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        (
            "a.csv",
            "id,kind,note\n1,photo,Look at it\n2,text,See you soon\n3,text,Fine by me\n",
            "among: id, kind, note",
        ),
        ("a.csv", "1,Moles dig,news\n2,Voles hide,text\n3,Mice run,blog\n", "--column 2"),
        ("a.csv", "ann,text,See you soon\nbob,text,Fine by me\n", "--column 3"),
        ("a.csv", "Moles dig,text\nVoles hide,news\n", "--column 1"),
        ("a.json", '["a", "b"]\n["c"]', "not a JSON object"),
        ("a.txt", f"spam\t{A}\nham\t{B}\n", "--column 2"),
        ("a.txt", f"id,body\n1,{A}\n2,{B}\n", "among: id, body"),
        ("a.csv", LINES, "--input-format text"),
        ("a.json", LINES, "--input-format text"),
        ("a.json", json.dumps(HITS), "_source.body"),
        ("a.json", json.dumps(RECORDS, indent=1)[:-9], "line 8: broken JSON"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.conllu", LINES, "CoNLL-U"),
        ("a.vert", LINES, "--input-format text"),
        ("a.srt", LINES, "times"),
        ("a.xml", "<?xml version='1.0'?>\n<a><b>x</a>", "line 2: broken XML"),
        ("a.xml", "<mediawiki><page><text>[[a]]</text></page></mediawiki>", "WikiExtractor"),
        ("a.txt", b"%PDF-1.4\n1 0 obj", "PDF"),
        ("a.docx", zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a>x</a>"}), "office document"),
        ("a.xlsx", XLSX[:-50], "not a whole Excel workbook"),
        ("a.zip", FILES["a.zip"][:-50], "cannot be read to its end"),
        ("a.tar", tarred({"a.txt": A, "b.txt": B}, "w")[:1024], "cannot be read to its end"),
        ("a.gz", gzip.compress(gzip.compress(zipped({"a": zipped({"a": zipped({"a": zipped({"a": A})})})}))), "packed"),
    ],
    ids=range(23),
)
def test_what_is_unclear_is_refused_with_advice(cli, name, content, advice):
    done = cli("ingest", write(name, content), "--lang", "en")
    assert done.code == 1 and advice in done.err and not Path("morphindex.duckdb").exists()


@pytest.mark.parametrize(
    "text",
    [
        "text, they say\nis good, mostly",
        "1,000 came.\n2,000 left.",
        "red,green\nblue,black",
        "HELLO THERE\nGOOD DAY\n\nSEE YOU",
        "<s> a cat </s>\n<s> a dog </s>",
        "<ann> hi\n<bob> hello",
        "[1] First.\n{x} y",
        "\tOne.\n\tTwo.",
    ],
)
def test_text_that_only_resembles_a_format_stays_text(text):
    assert texts("a.txt", text) == [line.strip() for line in text.split("\n") if line]


def test_the_users_word_outweighs_the_content():
    assert texts("a.txt", JSONL, input_format="text") == JSONL.splitlines()


def test_a_column_that_no_record_has_is_a_mistake():
    with pytest.raises(MorphindexError, match="no column 'titel'"):
        texts("a.jsonl", JSONL, column=["text", "titel"])


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_skipped_and_mended_records_are_counted(name):
    records = [{"gone": True}, {"text": A + " \ud83d", "by": "\ude00"}, {"text": float("nan")}, {"text": B}]
    content = json.dumps(records) if name == "a.json" else "\n".join(map(json.dumps, records))
    summary = Index(lang="en").ingest(write(name, content))
    assert (summary.snippets_added, summary.records_skipped, summary.records_mended) == (2, 2, 1)
    assert len(summary.notes) == 2 and sentences() == WORDS


@pytest.mark.parametrize("seed", range(5))
def test_streamed_json_equals_json_loads(seed):
    rng = random.Random(seed)
    records = [
        {"n": rng.random() * 10 ** rng.randint(0, 30), "text": "x" + "".join(rng.choices('é😋"\\]}, ', k=size)) + "x"}
        for size in rng.choices([0, 30, 3000, 90_000], [50, 50, 9, 1], k=400)
    ]
    content = json.dumps({"n": 1234, "data": records} if seed % 2 else records, indent=seed or None)
    assert texts("a.json", content) == [record["text"] for record in records]


def prose(seed, paragraphs=12):
    rng = random.Random(seed)
    words = "the a of and ferry harbour lantern quietly rowed across estuary well-known marshes before dawn".split()

    def sentence():
        return " ".join(rng.choices(words, k=rng.randint(5, 25))).capitalize() + "."

    return [" ".join(sentence() for _ in range(rng.randint(1, 5))) for _ in range(paragraphs)]


@pytest.mark.parametrize("width", [40, 72, 100])
@pytest.mark.parametrize("between", ["\n\n", "\n"])
def test_wrapped_text_gives_the_sentences_of_the_clean_text(width, between):
    clean = prose(width)
    wrapped = between.join(textwrap.fill(paragraph, width) for paragraph in clean)
    wrapped = re.sub(r"\n(har|lan)(?=bour|tern)", r" \1-\n", wrapped)
    assert " ".join(found := texts("a.txt", wrapped)) == " ".join(clean)
    assert all(text.endswith(".") for text in found)
    assert len(texts("a.txt", wrapped, unit="line")) > 2 * len(found)


@pytest.mark.parametrize(
    "change", [str, str.lower, lambda line: line[:-1], lambda line: line.lower()[:-1], lambda line: line[:60]]
)
def test_lines_that_are_not_wrapped_stay_apart(change):
    lines = [change(line).strip() for paragraph in prose(0) for line in re.findall(r"\w[^.]+\.", paragraph)]
    assert texts("a.txt", "\n".join(lines)) == lines


@pytest.mark.parametrize("kind", ["a.gz", "a.zip", "a.tar.gz", "a.xlsx"])
def test_input_that_expands_past_the_limit_is_refused_before_any_is_stored(kind, monkeypatch):
    monkeypatch.setattr("morphindex.files.document.MAX_EXPANDED_BYTES", 10**6)
    content = b"a\n" * 4_000_000
    packed = {
        "a.gz": gzip.compress,
        "a.zip": lambda data: zipped({"a.txt": data}),
        "a.tar.gz": lambda data: tarred({"a.txt": data}),
        "a.xlsx": lambda data: zipped({"xl/workbook.xml": data}),
    }
    with pytest.raises(MorphindexError, match="200 times its size"):
        next(iter(InputFiles([write(kind, packed[kind](content))], layout_of(None, None, None, None))))


def test_a_part_that_expands_past_the_limit_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setattr("morphindex.files.document.MAX_EXPANDED_BYTES", 10**6)
    content = zipped({"noise.bin": random.Random(0).randbytes(10**6), "a.gz": gzip.compress(b"a\n" * 10**6)})
    with pytest.raises(MorphindexError, match=r"a\.zip/a\.gz: expands past the limit"):
        texts("a.zip", content)


def test_a_folder_leaves_out_our_own_outputs():
    write("corpus.txt", "\n".join([*prose(0, 40), *(f"Ferry {number} sank." for number in range(1000, 1500))]))
    index = Index(lang="en")
    index.ingest(".")
    index.materialize_vectors(3)
    outputs = {f"{target}.txt": target for target in ("opensearch", "solr", "postgres", "word2vec", "synonyms")}
    for name, target in {**outputs, "stems.tsv": "tsv", "stems.txt.gz": "tsv", "vectors": "word2vec"}.items():
        index.export(target, name)
    index.export("synonyms", "kept.txt", reviewed=write(".review.tsv", "ferry\tharbour\tyes\n"))
    index.report("report.html")
    write("morphindex.overrides.txt", "together ferry harbour\n")
    summary = index.ingest(".")
    assert summary.snippets_added == 0 and "own outputs: 11" in summary.notes[0]


def test_linked_folders_are_followed_and_unreadable_ones_refused(monkeypatch):
    write("texts/a.txt", A), write("elsewhere/b.txt", B)
    Path("texts/more").symlink_to("../elsewhere")
    Path("texts/up").symlink_to("..")
    Path("texts/loop").symlink_to("loop")
    index = Index(lang="en")
    assert "circular" in index.ingest("texts").notes[0] and sentences() == WORDS
    assert index.remove("texts").snippets_removed == 2

    def scandir(path, listing=os.scandir):
        if path.name == "more":
            raise PermissionError(13, "Permission denied", str(path))
        return listing(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(MorphindexError, match="texts/more: Permission denied"):
        index.ingest("texts")


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame,
        pa.Table.from_pylist,
        lambda rows: pa.Table.from_pylist(rows).to_reader(),
        lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows)),
        lambda rows: pd.DataFrame(rows).set_index("id"),
        list,
    ],
)
def test_tables_in_python(table):
    rows = [{"id": 1, "body": A}, {"id": 2, "body": None}, {"id": 3, "body": B}]
    with pytest.raises(MorphindexError, match="no column 'text' among: id, body"):
        Index(lang="en").ingest_texts(table(rows))
    assert Index(lang="en").ingest_texts(table(rows), column="body").records_skipped == 1
    assert (sentences(), metadata(), rows[0]["body"]) == (WORDS, [{"id": 1}, {"id": 3}], A)


@pytest.mark.parametrize("column", [pd.Series, pa.array, lambda texts: pa.chunked_array([texts])])
def test_single_columns_in_python(column):
    Index(lang="en").ingest_texts(column([A, None, B]), "column")
    assert sentences() == WORDS


def test_the_docs_list_every_format():
    table = (Path(__file__).parents[1] / "docs" / "input.md").read_text()
    for form in all_formats().values():
        assert [word for word in [form.name] * bool(form.read) + form.endings.split() if f"`{word}`" not in table] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("piece", [1, 7, 1000])
def test_lines_and_their_numbers_do_not_depend_on_the_pieces_read(monkeypatch, encoding, piece):
    monkeypatch.setattr("morphindex.files.reading._PIECE_BYTES", piece)
    rng = random.Random(piece)
    for _ in range(50):
        lines = ["".join(rng.choices("aé𝔞 \u2028\x0c", k=rng.randint(1, 6))) for _ in range(rng.randint(1, 9))]
        text = "".join(line + rng.choice(["\n", "\r", "\r\n", "\n\ufeff"]) for line in lines)
        found = read_lines(write("a.txt", (text + rng.choice(["", "last"])).encode(encoding)), encoding)
        assert [each for each in found if each[1] != "last\n"] == [
            (at, f"{line}\n") for at, line in enumerate(lines, 1)
        ]
        for fault in "\0", "\udc00":
            with pytest.raises(MorphindexError, match=f"line {len(lines) + 1}:"):
                list(read_lines(write("a.txt", f"{text}a{fault}a\n".encode(encoding, "surrogatepass")), encoding))
