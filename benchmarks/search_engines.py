"""nDCG@10 in a real OpenSearch, under the configuration and the query that `export` prints.

Arguments name collections; by default the German and the Turkish. It needs `.ci/opensearch`.
"""

import json
import sys
import time
from itertools import batched
from math import log2
from statistics import mean

from harness import HERE, markdown, work
from search_data import folder_of, search_index

from morphindex.files.collection import read_collection
from morphindex.files.document import Layout
from morphindex.search import lucene, schemas
from morphindex.search.fallback import own_algorithm

sys.path.append(str(HERE.parent / "tests"))
from servers.opensearch import running

EXPORTS = {"A file": {}, "`--inline`": {"inline": True}}


def lines_to(server, path, rows):
    content = "".join(json.dumps(row) + "\n" for row in rows)
    answer = server.http.post(f"{server.url}/{path}", content=content, headers={"Content-Type": "application/x-ndjson"})
    assert answer.is_success and not answer.json().get("errors"), answer.text[:1000]
    return answer.json()


def ndcg(hits, grades):
    """Ties count against."""
    ranked = sorted((-hit["_score"], grades.get(int(hit["_id"]), 0)) for hit in hits)
    found, best = [grade for _, grade in ranked], sorted(grades.values(), reverse=True)
    gain, most = (sum(grade / log2(at + 2) for at, grade in enumerate(own[:10])) for own in (found, best))
    return gain / most if most else 0


def measured(server, configuration, query, file, collection):
    """nDCG@10, and the seconds that indexing took."""
    documents, queries, grades, _ = collection
    index, start = server.create(json.loads(configuration), file), time.perf_counter()
    for batch in batched(enumerate(documents), 2000, strict=False):
        lines_to(
            server, f"{index}/_bulk", (row for at, text in batch for row in ({"index": {"_id": at}}, {"text": text}))
        )
    server.call("POST", f"{index}/_refresh")
    seconds = time.perf_counter() - start
    bodies = (json.loads(query.replace('"WORDS"', json.dumps(own.text))) for own in queries)
    rows = (row for body in bodies for row in ({}, body | {"size": 20, "_source": False, "track_total_hits": False}))
    answers = [
        own
        for batch in batched(rows, 200, strict=False)
        for own in lines_to(server, f"{index}/_msearch", batch)["responses"]
    ]
    server.call("DELETE", index)
    return mean(ndcg(answer["hits"]["hits"], own) for answer, own in zip(answers, grades, strict=True)), seconds


def rows_of(server, name):
    index, collection = search_index(name), read_collection(folder_of(name), None, None, Layout())
    lang, file = index.stats().language, work("rules.txt")
    gain = index.relevance(folder_of(name))[1].difference
    stemmer = lucene.stemming(lang, lucene.rules_filter(lang, ""), own_algorithm(lang), False)[1]
    snowball = schemas.Analysers("snowball", {"": [*lucene.normalisers(lang), stemmer]})
    query = json.dumps(schemas.opensearch_query(snowball, ["text"]))
    base, seconds = measured(server, schemas.opensearch_body(snowball, ["text"]), query, None, collection)
    yield [name, "Snowball", "", f"{base:.3f}", "", "", f"{seconds:.0f} s"]
    for way, options in EXPORTS.items():
        done = index.export("opensearch", file, **options)
        score, seconds = measured(server, done.configuration, done.query, file, collection)
        figures = f"{score:.3f}", f"{score - base:+.3f}", f"{(score - base) / gain:.0%}", f"{seconds:.0f} s"
        yield [name, way, f"{file.stat().st_size / 1e6:.2f} MB", *figures]


if __name__ == "__main__":
    with running() as server:
        for name in sys.argv[1:] or ["xquad-de", "xquad-tr"]:
            header = ["Collection", "Export", "Size", "nDCG@10", "Gain", "Of that in `relevance`", "Indexing"]
            print(markdown(header, list(rows_of(server, name))), flush=True)
