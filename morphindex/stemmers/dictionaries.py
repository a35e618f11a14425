"""simplemma's dictionaries, each loaded in the way that is quicker for its size."""

import lzma
from collections.abc import Mapping
from functools import cache

from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY
from simplemma.strategies.dictionaries.dictionary_factory import DATA_FOLDER

lazy from morphindex.stemmers.front_coded import FrontCoded

_FORMAT = b"SMFC1"
# simplemma unpacks this many bytes in the time that numba takes to load.
_LARGE = 4_000_000


class Dictionaries:
    """What simplemma calls a dictionary factory."""

    @staticmethod
    @cache
    def get_dictionary(lang: str) -> Mapping[str, str]:
        stream = lzma.decompress((DATA_FOLDER / f"{lang}.plzma").read_bytes())
        if len(stream) >= _LARGE and stream.startswith(_FORMAT):
            return FrontCoded(stream.removeprefix(_FORMAT))
        return DEFAULT_DICTIONARY_FACTORY.get_dictionary(lang)
