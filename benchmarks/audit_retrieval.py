"""BM25 nDCG@10 without stemming, with Snowball and with the repaired stemmer.

The repair is learnt from the collection's documents, from Wikipedia, or from both; never from the queries. A word
that the index lacks gets its Snowball stem, as it does in a search engine with the export loaded.
"""

import json
import re
import shutil
from typing import NamedTuple

import bm25s
import numpy as np
import regex
from harness import data, index_of, markdown, work

from morphindex import Index
from morphindex.stemmers.packaged import language_stemmer
from morphindex.text.normalisation import normalise

COLLECTIONS = ["vaswani", "xquad.en", "xquad.de", "xquad.el", "xquad.tr", "xquad.ar"]


class Collection(NamedTuple):
    lang: str
    documents: list[str]
    queries: list[str]
    relevant: list[set[int]]


def collection(name):
    if name == "vaswani":
        documents, queries, qrels = (
            data("retrieval", name, file).read_text() for file in ("doc-text.trec", "query-text.trec", "qrels")
        )
        documents = dict(re.findall(r"<DOCNO>(\d+)</DOCNO>(.*?)</DOC>", documents, re.DOTALL))
        queries = dict(re.findall(r"<num>(\d+)</num><title>(.*?)</title>", queries, re.DOTALL))
        places, relevant = {number: at for at, number in enumerate(documents)}, {number: set() for number in queries}
        for query, _, document, _ in map(str.split, qrels.splitlines()):
            relevant[query].add(places[document])
        texts = [" ".join(text.split()) for text in documents.values()]
        return Collection("en", texts, list(queries.values()), list(relevant.values()))
    articles = json.loads(data("retrieval", f"{name}.json").read_text(encoding="utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    asked = [(entry["question"], {at}) for at, paragraph in enumerate(paragraphs) for entry in paragraph["qas"]]
    return Collection(name[-2:], [paragraph["context"] for paragraph in paragraphs], *zip(*asked, strict=True))


def ndcg(test, stem):
    """For each query. `stem` maps a list of words to their stems."""
    texts = [regex.findall(r"\w+(?:'\w+)*", normalise(text, test.lang)) for text in (*test.documents, *test.queries)]
    words = sorted({word for text in texts for word in text})
    stems = dict(zip(words, stem(words), strict=True))
    texts = [[stems[word] for word in text] for text in texts]
    engine = bm25s.BM25()
    engine.index(texts[: len(test.documents)], show_progress=False)
    gains = 1 / np.log2(np.arange(2, 12))
    scores = []
    for query, relevant in zip(texts[len(test.documents) :], test.relevant, strict=True):
        best = np.argsort(-engine.get_scores(query), kind="stable")[:10]
        scores.append(gains @ [at in relevant for at in best.tolist()] / gains[: len(relevant)].sum())
    return np.array(scores)


def with_fallback(stems, lang):
    return lambda words: list(map(stems.get, words, language_stemmer(lang).stem(words), strict=True))


def indexes(name, test):
    """Of the documents, of Wikipedia, and of both."""
    wikipedia = index_of("en-1" if test.lang == "en" else test.lang)
    for documents, start in (True, None), (False, wikipedia), (True, wikipedia):
        path = work(f"{name}.audit.duckdb")
        path.unlink(missing_ok=True)
        if start:
            shutil.copy(start, path)
        index = Index(path, lang=test.lang)
        if documents:
            index.ingest_texts(test.documents, name)
        yield index
        path.unlink()


def main():
    rows = []
    for name in COLLECTIONS:
        test = collection(name)
        snowball = ndcg(test, language_stemmer(test.lang).stem)
        row = [name, f"{ndcg(test, list).mean():.4f}", f"{snowball.mean():.4f}"]
        for index in indexes(name, test):
            stems = {entry.word: entry.stem for entry in index.stems(stemmer="repaired")}
            gain = ndcg(test, with_fallback(stems, test.lang)) - snowball
            row.append(f"{gain.mean():+.4f} ± {1.96 * gain.std(ddof=1) / len(gain) ** 0.5:.4f}")
        rows.append(row)
    print(
        markdown(
            ["Collection", "No stemming", "Snowball", "Repaired on its documents", "on Wikipedia", "on both"], rows
        )
    )


if __name__ == "__main__":
    main()
