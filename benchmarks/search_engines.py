"""Exports in real servers, under the configuration and the query that `export` prints.

Arguments choose among opensearch, which gives nDCG@10 and needs `.ci/opensearch`, and postgres, which gives costs.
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
import servers.opensearch
import servers.postgres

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


def opensearch():
    with servers.opensearch.running() as server:
        rows = [row for name in ("xquad-de", "xquad-tr") for row in rows_of(server, name)]
    print(markdown(["Collection", "Export", "Size", "nDCG@10", "Gain", "Of that in `relevance`", "Indexing"], rows))


def postgres():
    """In German. A prefix is one of the commonest words, and should find the common words that start with it."""
    index, documents = search_index("xquad-de"), read_collection(folder_of("xquad-de"), None, None, Layout())[0]
    words = [word for (word,) in index.sql("SELECT word FROM words ORDER BY frequency DESC, word LIMIT 20000")]
    prefixes = [word for word in words[200:1200] if word.isalpha() and len(word) > 3]
    pairs = [{"a": prefix, "b": word} for prefix in prefixes for word in words if word.startswith(prefix)]
    ways = {
        "Snowball": ("to_tsvector('german', {})", "to_tsquery('german', {})"),
        "The dictionary": ("to_tsvector('morphindex_de', {})", "to_tsquery('morphindex_de', {})"),
        "The functions": ("morphindex_de_vector({})", "morphindex_de_query({})"),
    }
    memory, rows = "SELECT sum(total_bytes) FROM pg_backend_memory_contexts;", []
    with servers.postgres.running() as server:
        server.searching(index.export("postgres", work("rules.syn")), documents)
        for way, (vector, query) in ways.items():
            before, _, after = server.sql(f"{memory} SELECT {vector.format("'Häuser'")}; {memory}")
            start = time.perf_counter()
            server.sql(f"SELECT sum(length({vector.format('text')})) FROM docs")
            speed = len(documents) / (time.perf_counter() - start)
            (found,) = server.sql(
                f"SELECT avg(({vector.format('b')} @@ {query.format("a || ':*'")})::integer) "
                f"FROM json_to_recordset($pairs${json.dumps(pairs)}$pairs$) AS pairs (a text, b text)"
            )
            rows.append([way, f"{(int(after) - int(before)) / 1e6:.1f} MB", f"{speed:,.0f}", f"{float(found):.1%}"])
    print(markdown(["Route", "Memory for a connection", "Sentences a second", "Words found by a prefix"], rows))


if __name__ == "__main__":
    for part in opensearch, postgres:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
