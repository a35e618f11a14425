"""A PostgreSQL text search configuration, whose synonym dictionary holds the rules."""

from morphindex.text.normalisation import is_plain

# The Snowball algorithms of PostgreSQL 14 and later, as PyStemmer names them; first those that come with stop words.
_WITH_STOP_WORDS = frozenset(
    "danish dutch_porter english finnish french german hungarian italian nepali norwegian portuguese russian spanish "
    "swedish turkish".split()
)
ALGORITHMS = _WITH_STOP_WORDS | frozenset(
    "arabic armenian basque catalan greek hindi indonesian irish lithuanian porter romanian serbian tamil "
    "yiddish".split()
)


def tokens_of(word: str, lang: str) -> list[str]:
    """PostgreSQL lowers letter by letter: Σ becomes σ and, outside a Turkish locale, I becomes i."""
    if not is_plain(word):
        return []
    if "ς" not in word and "ı" not in word:
        return [word]
    return [word, word[0].replace("ı", "i") + word[1:], word.replace("ı", "i").replace("ς", "σ")]


def configuration(name: str, dictionary: str, algorithm: str | None, own_algorithm: str | None) -> str:
    """`algorithm` stems the words that the file lacks. The stop words are those of the language's own."""
    dictionaries = {}
    if own_algorithm in _WITH_STOP_WORDS:
        # The first dictionary that knows a word ends the chain, so a stop word in the file would be indexed.
        dictionaries["stop"] = f"simple, STOPWORDS = {own_algorithm.removesuffix('_porter')}, ACCEPT = false"
    dictionaries["rules"] = f"synonym, SYNONYMS = '{dictionary}'"
    dictionaries["fallback"] = f"snowball, LANGUAGE = {algorithm}" if algorithm else "simple"
    return "\n".join(
        [
            *(_dictionary(f"{name}_{part}", template) for part, template in dictionaries.items()),
            f"CREATE TEXT SEARCH CONFIGURATION {name} (COPY = pg_catalog.simple);",
            f"ALTER TEXT SEARCH CONFIGURATION {name} ALTER MAPPING",
            "  FOR asciiword, word, asciihword, hword, hword_asciipart, hword_part",
            f"  WITH {', '.join(f'{name}_{part}' for part in dictionaries)};",
        ]
    )


def _dictionary(name: str, template: str) -> str:
    create = f"CREATE TEXT SEARCH DICTIONARY {name} (TEMPLATE = {template});"
    if not template.endswith("LANGUAGE = dutch_porter"):
        return create
    # Before PostgreSQL 19 this algorithm is called `dutch`. From then on, that name is another's.
    older = create.replace("LANGUAGE = dutch_porter", "LANGUAGE = dutch")
    return f"DO $$ BEGIN\n  {create}\nEXCEPTION WHEN undefined_object THEN\n  {older}\nEND $$;"
