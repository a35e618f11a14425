"""A small corpus that has something for every page, and a server on it."""

import random
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
from lxml import html

from morphindex import Index
from morphindex.store.index_file import IndexFile
from morphindex.web.server import serving

MARKUP = "<img src> <b x>"
TOPICS = [
    "animal fur zoo tail paw",
    "animation film studio frame pixel",
    "cast pipe choir hymn nave",
    "caste farm soil crop seed",
    "mouse mice cheese trap hole",
    "child children school toy play",
]
NOUNS = "garden window mountain summer winter water paper table market forest silver river bridge castle letter".split()
# An address for each page, and for each of its shapes.
PAGES = [
    "",
    "word?word=animal",
    "word?word=animal fur&where=year>=2001",
    "word?word=anmal",
    "compare?word=animal&other=fur",
    "concordance?word=animal&other=zoo&left=2&right=1&sort=left&show=genre",
    "collocates?word=animal&by=mi",
    "collocates?word=animal&other=fur",
    "neighbours?word=animal&measure=dice",
    "forms?word=garden",
    "trend?word=animal&other=film&by=year",
    "trend?word=animal&by=genre",
    "words?pattern=*a*&stemmer=learned",
    "keywords",
    "keywords?where=year<2002&against=year>2003",
    "field?field=genre",
    "analyse?text=Mice in gardenwindows",
    "splits",
    "joins",
    "compounds?limit=5",
    "decisions",
    "export?to=solr",
]


def records():
    """Each topic's words occur only with each other, so words of two topics are plainly unrelated."""
    chance, topics = random.Random(0), [topic.split() for topic in TOPICS]
    topics += [[f"fur{kind}x{at}" for at in range(5)] for kind in range(12)] + [NOUNS]
    texts = [" ".join(chance.choices(topic, k=6)) for at, topic in enumerate(topics) for _ in range(200 - 5 * at)]
    texts += [f"the {first}{second}" for first in NOUNS for second in NOUNS if first != second]
    texts.append(f"=hazard {MARKUP} end")
    genres = ["news", "=blog", MARKUP]
    return [{"text": f"{text}.", "year": chance.randint(2000, 2005), "genre": chance.choice(genres)} for text in texts]


@cache
def _learned():
    with TemporaryDirectory() as folder:
        index = Index(Path(folder, "a.duckdb"), lang="en")
        index.ingest_texts(records(), "texts")
        index.analyse("mice")
        return index.path.read_bytes()


def learned_index(path):
    Path(path).write_bytes(_learned())
    return Index(path)


class Served(NamedTuple):
    index: Index
    address: str
    client: httpx.Client

    def page(self, address):
        """Once all its views are there."""
        deadline = time.monotonic() + 240
        while (found := html.fromstring(self.client.get(address).raise_for_status().text)).xpath("//*[@aria-busy]"):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return found

    def post(self, page="splits", **form):
        return self.client.post(page, data=form, headers={"Origin": self.address[:-1]}, follow_redirects=False)


@contextmanager
def served(index):
    with (
        serving(IndexFile(index.path, None, 5), 0) as address,
        httpx.Client(base_url=address, timeout=240, trust_env=False, follow_redirects=True) as client,
    ):
        yield Served(index, address, client)
