"""Seconds and memory for `ingest` of one corpus in each format, beside plain text. Usage: formats.py [FILE...]"""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import textwrap
import zipfile
from html import escape

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import data, markdown, medians, new_index, plain_text, work

from morphindex import Index

TOKEN = re.compile(r"\w+(?:['’.,]\w+)*|\S")


def sentences(lines):
    return (sentence for line in lines for sentence in re.split(r"(?<=[a-z]{2}[.!?]) (?=[A-Z])", line))


def conllu(lines):
    for number, sentence in enumerate(sentences(lines)):
        yield f"# sent_id = {number}\n# text = {sentence}\n"
        for at, word in enumerate(TOKEN.findall(sentence), 1):
            yield f"{at}\t{word}\t{word.lower()}\tNOUN\tNN\tNumber=Sing\t0\tdep\t_\t_\n"
        yield "\n"


def vertical(lines):
    for number, line in enumerate(lines):
        yield f'<doc id="{number}">\n'
        for sentence in sentences([line]):
            yield "<s>\n" + "".join(f"{word}\tNN\t{word.lower()}\n" for word in TOKEN.findall(sentence)) + "</s>\n"
        yield "</doc>\n"


def subtitles(lines):
    cues = (cue for sentence in sentences(lines) for cue in textwrap.wrap(sentence, 80))
    for number, cue in enumerate(cues):
        time = f"{number // 3600 % 24:02}:{number // 60 % 60:02}:{number % 60:02}"
        yield f"{number}\n{time},000 --> {time},900\n{cue}\n\n"


def table(lines):
    csv.writer(out := io.StringIO()).writerows([("id", "text"), *enumerate(lines)])
    return out.getvalue()


def write_workbook(path, lines):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in ("id", "text"), *enumerate(line[:32_767].lstrip("=") for line in lines):
        sheet.append(row)
    book.save(path)


def write_zip(path, source):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(source, "en.txt")


def write_tar(path, source):
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(source, "en.txt")


def writers():
    """For each file's name, a function of its path that writes it, or gives its content."""
    source = plain_text("en-1")
    lines = source.read_text().splitlines()
    rows = [{"id": at, "text": line} for at, line in enumerate(lines)]
    paragraphs = "".join(f"<p>{escape(line, quote=False)}</p>\n" for line in lines)
    return {
        "plain.txt": lambda _: source.read_bytes(),
        "wrapped.txt": lambda _: "\n\n".join(textwrap.fill(line, 72) for line in lines),
        "plain.txt.gz": lambda _: gzip.compress(source.read_bytes(), 6),
        "plain.txt.zst": lambda _: data("corpora", "en-1.txt.zst").read_bytes(),
        "plain.txt.xz": lambda _: lzma.compress(source.read_bytes(), preset=1),
        "plain.txt.bz2": lambda _: bz2.compress(source.read_bytes()),
        "plain.zip": lambda path: write_zip(path, source),
        "plain.tar.gz": lambda path: write_tar(path, source),
        "leipzig.txt": lambda _: "".join(f"{at}\t{line}\n" for at, line in enumerate(sentences(lines))),
        "rows.jsonl": lambda _: "".join(json.dumps(row) + "\n" for row in rows),
        "rows.json": lambda _: json.dumps(rows),
        "rows.csv": lambda _: table(lines),
        "rows.tsv": lambda _: "id\ttext\n" + "".join(f"{at}\t{line}\n" for at, line in enumerate(lines)),
        "rows.parquet": lambda path: pq.write_table(pa.Table.from_pylist(rows), path),
        "rows.xlsx": lambda path: write_workbook(path, lines),
        "tagged.jsonl": lambda _: "".join(json.dumps({"text": line}) + "\n" for line in paragraphs.splitlines()),
        "wiki_00": lambda _: "".join(
            f'<doc id="{at}" url="u" title="T">\nT\n\n' + "\n".join(lines[at : at + 20]) + "\n</doc>\n"
            for at in range(0, len(lines), 20)
        ),
        "page.html": lambda _: f"<!DOCTYPE html><title>T</title>{paragraphs}",
        "tei.xml": lambda _: f"<TEI><text><body>{paragraphs}</body></text></TEI>",
        "film.srt": lambda _: "".join(subtitles(lines)),
        "corpus.vert": lambda _: "".join(vertical(lines)),
        "treebank.conllu": lambda _: "".join(conllu(lines)),
    }


# So many formats take turns with one ingest of plain text.
GROUP = 4

if __name__ == "__main__":
    cases, index = [], work("formats.duckdb")
    for name, writer in writers().items():
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        if not (path := work(f"format-{name}")).exists() and (content := writer(path)):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        cases += [
            (name, path, options) for options in [(), *[("--column", "lemma")] * name.endswith(("vert", "conllu"))]
        ]
    rows, tokens = [], []

    def counted(command):
        """Before each run, note the tokens that the last one has left."""
        return command._replace(
            before=lambda: (tokens.append(index.exists() and Index(index).stats().tokens), command.before())
        )

    for first in range(0, len(cases), GROUP):
        group = cases[first : first + GROUP]
        commands = [new_index(index, "en", path, *options) for _, path, options in group]
        *timings, plain = medians(*map(counted, [*commands, new_index(index, "en", plain_text("en-1"))]))
        for (name, path, options), ours, count in zip(group, timings, tokens[-len(group) :], strict=True):
            label, size = f"`{' '.join([name, *options])}`", round(path.stat().st_size / 1e6)
            rows.append(
                [label, size, ours.seconds, f"{ours.seconds / plain.seconds:.1f}×", round(ours.megabytes), f"{count:,}"]
            )
            print(rows[-1], file=sys.stderr)
    print(markdown(["File", "MB", "Seconds", "Beside plain text", "Peak MB", "Tokens"], rows))
