"""Harvests from a real MediaWiki and a real OpenSearch."""

import httpx
import pytest
from servers import mediawiki
from servers.fake import Clock

from morphindex import Index
from morphindex.errors import OptionError, ServiceError
from morphindex.harvest.mediawiki import MediaWiki
from morphindex.runtime.http import Client

CONTACT = "nobody@example.org"
PAGES = {
    "Alpha": "The '''runner''' was running fast. She says \"it's <5 km\" & rests at the [[Coffee house|café]].",
    "Beta": "Running water is useful.",
    "Beta again": "Running water is useful.",
    "Gamma ray": "== Sport ==\n{{Infobox|size=3}}Dogs like running<ref name=a>Some book</ref> in [[park]]s.",
    "Long": f"{'introductory ' * 9}heron {'concluding ' * 9}",
    "Unrelated": "A rerunning of shows.",
}


@pytest.fixture(scope="module")
def wiki():
    with mediawiki.running(PAGES) as url:
        yield url


def hits(index):
    query = "SELECT title, text FROM harvest_hits JOIN snippets ON id = snippet_id ORDER BY title"
    return dict(index.sql(query))


def test_a_wiki_is_harvested_page_by_page(wiki, monkeypatch):
    monkeypatch.setattr(MediaWiki, "page_size", 3)
    index = Index(lang="en")
    summary = index.harvest(["running", "heron", "zzyx"], "mediawiki", url=wiki, contact=CONTACT, delay=0)
    assert (summary.done, summary.requests, summary.hits, summary.snippets_added) == (3, 4, 5, 4)
    assert hits(index) == {
        "Alpha": 'The runner was running fast. She says "it\'s <5 km" & rests at the café.',
        "Beta": "Running water is useful.",
        "Beta again": "Running water is useful.",
        "Gamma ray": "Dogs like running in parks.",
        "Long": f"… {'introductory ' * 5}heron {'concluding ' * 6}…",
    }
    ((url,),) = index.sql("SELECT url FROM harvest_hits WHERE title = 'Gamma ray'")
    assert "Dogs like" in httpx.get(f"{url}&action=raw", trust_env=False, timeout=60).text
    assert index.harvest(["running"], "mediawiki", url=wiki, contact=CONTACT).requests == 0


def test_real_lag_is_waited_for_and_never_marks_a_word_done(wiki, monkeypatch):
    clock, ask = Clock(monkeypatch), Client.json
    # The wiki reports a lag of -1.
    monkeypatch.setattr(Client, "json", lambda self, params, read: ask(self, params=params | {"maxlag": -2}, read=read))
    index = Index(lang="en")
    summary = index.harvest(["running"], "mediawiki", url=wiki, contact=CONTACT, retries=1)
    assert (summary.failed, clock.waits) == (("running",), [5])
    ((state, error),) = index.sql("SELECT state, error FROM harvest_queries")
    assert state == "failed" and "maxlag: Waiting for a database server" in error


@pytest.fixture(scope="module")
def engine(opensearch):
    body = {"type": "text", "fields": {"stemmed": {"type": "text", "analyzer": "english"}}}
    fields = {"text": {"type": "text"}, "tag": {"type": "keyword"}, "page": {"properties": {"body": body}}}
    opensearch.call("PUT", "harvested", {"settings": {"number_of_shards": 2}, "mappings": {"properties": fields}})
    documents = {
        "a/1": {"text": "Cats purr &amp; owls hunt <b>voles</b>."},
        "b": {"text": f"{'Nothing happens here. ' * 30}Then owls call.", "title": "Night", "url": "urn:night"},
        "c": {"text": "Send an e-mail.", "page": {"body": "One owl sleeps."}},
        "d": {"text": "The mail is late."},
    }
    for name, document in documents.items():
        opensearch.call("PUT", f"harvested/_doc/{name.replace('/', '%2F')}?refresh=true", document)
    return {"url": opensearch.url, "index": "harvested"}


@pytest.mark.opensearch
def test_an_opensearch_index_is_harvested(engine):
    index = Index(lang="en")
    summary = index.harvest(["owls", "cats", "e-mail", "zzyx"], "opensearch", limit=10_000, **engine)
    assert (summary.done, summary.requests, summary.hits, summary.snippets_added, summary.notes) == (4, 5, 4, 3, ())
    found = hits(index)
    assert found.pop("Night").endswith("Then owls call.")
    assert found == {"a/1": "Cats purr &amp; owls hunt <b>voles</b>.", "c": "Send an e-mail."}
    urls = dict(index.sql("SELECT title, url FROM harvest_hits"))
    assert urls["Night"] == "urn:night" and httpx.get(urls["a/1"], trust_env=False).json()["found"]


@pytest.mark.opensearch
def test_a_stemmed_field_is_pointed_out(engine):
    index = Index(lang="en")
    assert index.harvest(["owls"], "opensearch", field="page.body", **engine).hits == 0
    stemmed = index.harvest(["owls"], "opensearch", field="page.body.stemmed", **engine)
    assert hits(index) == {"c": "One owl sleeps."} and "'english'" in stemmed.notes[0]


@pytest.mark.opensearch
@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"field": "txet"}, OptionError, "one of: page.body"),
        ({"field": "tag"}, OptionError, "no text field 'tag'"),
        ({"index": "absent"}, ServiceError, "no such index.*Check --index"),
    ],
)
def test_a_wrong_field_or_index_marks_nothing_done(engine, options, error, message):
    index = Index(lang="en")
    with pytest.raises(error, match=message):
        index.harvest(["owls"], "opensearch", **engine | options)
    assert not index.path.exists()


@pytest.mark.opensearch
def test_a_document_of_over_a_million_characters_fails_no_search(opensearch):
    opensearch.call("PUT", "long/_doc/1?refresh=true", {"text": "Herons wade. " + "Nothing happens. " * 70_000})
    index = Index(lang="en")
    assert index.harvest(["herons"], "opensearch", url=opensearch.url, index="long").done == 1
    assert hits(index)["1"].startswith("Herons wade.")
