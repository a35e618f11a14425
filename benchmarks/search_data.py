"""The collections of the search benchmarks, each with an index of its language's corpus and its documents."""

import shutil

from harness import data, index_of, language, work

from morphindex import Index

RICH = {"xquad-de": "de", "xquad-el": "el", "xquad-tr": "tr-news", "xquad-ar": "ar", "tydi-fi": "fi"}
CORPORA = RICH | {"xquad-en": "en-1", "vaswani": "en-1"}


def folder_of(name):
    return data("retrieval" if name == "vaswani" else "search", name)


def documents_of(name):
    return folder_of(name) / ("doc-text.trec" if name == "vaswani" else "corpus.jsonl.zst")


def search_index(name, corpus=True, documents=True):
    """Made once. It never holds the queries."""
    path = work(f"{name}{'.corpus' * corpus}{'.documents' * documents}.duckdb")
    if not path.exists():
        if corpus:
            shutil.copy(index_of(CORPORA[name]), path)
        if documents:
            Index(path, lang=language(CORPORA[name])).ingest(documents_of(name))
    return Index(path)
