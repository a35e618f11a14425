"""Corpus statistics by plain counting, and random records to try them on."""

import random
from collections import Counter
from fnmatch import fnmatchcase

from naive import random_snippets, sentences_of


def random_records(seed, count=50):
    """With copies of sentences and a refrain, in mixed letter case. Some lack a genre."""
    rng = random.Random(seed)
    records = []
    for text in random_snippets(seed, count):
        text = " ".join(word.title() if rng.random() < 0.2 else word for word in text.split())
        text += rng.choice(["", "", " the of the!", f" {text.split()[0].strip('!')} read more on our own page!"])
        genre = {"genre": rng.choice("abc")} if rng.random() < 0.9 else {}
        records.append({"text": text, "year": rng.randint(1998, 2003), **genre})
    return list({record["text"]: record for record in records}.values())


def sentences(record, stem=str):
    return [list(map(stem, words)) for words in sentences_of([record["text"].lower()])]


def tokens(record, stem=str):
    return [word for words in sentences(record, stem) for word in words]


def frequencies(records, stem=str):
    return Counter(word for record in records for word in tokens(record, stem))


def matches(words, terms):
    return len(words) == len(terms) and all(
        any(fnmatchcase(word, option) for option in term.split("|")) for word, term in zip(words, terms, strict=True)
    )


def hits(records, query, stem=str):
    """Each one's record, its sentence, and its place in that and in the record."""
    terms = query.split()
    for number, record in enumerate(records):
        before = 0
        for words in sentences(record, stem):
            for at in range(len(words)):
                if matches(words[at : at + len(terms)], terms):
                    yield number, words, at, before + at
            before += len(words)


def grams(record, size, stem=str):
    return Counter(
        " ".join(words[at : at + size]) for words in sentences(record, stem) for at in range(len(words) - size + 1)
    )


def together(records, query, left, right, stem=str):
    counts, size = Counter(), len(query.split())
    for _, words, at, _ in hits(records, query, stem):
        counts.update(words[max(at - left, 0) : at] + words[at + size : at + size + right])
    return counts
