"""Indexes that many tests start from. Each is built once in a process, and every test gets a file of its own.

Ask for one before patching the package, or later tests get what the patched code has built.
"""

from morphindex import Index

_FILES = {}


def built_once(key, build, lang="en", path=None):
    """An index as `build` leaves an empty one. Calls with equal keys must build the same."""
    index = Index(path, lang=lang)
    if (key, lang) in _FILES:
        index.path.write_bytes(_FILES[key, lang])
    else:
        build(index)
        _FILES[key, lang] = index.path.read_bytes()
    return index


def shared_index(texts, lang="en", path=None):
    """What the fixture `index_of` makes."""
    return built_once(tuple(texts), lambda index: index.ingest_texts(texts, "texts"), lang, path)
