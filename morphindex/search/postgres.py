"""SQL for PostgreSQL: a configuration whose dictionary file holds the rules, and functions on a table that does."""

from collections.abc import Iterable

from morphindex.search.labels import STEM_END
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
RULES_QUOTE = "$rules$"  # rules have no dollar sign
_WORDS = "asciiword, word, hword_asciipart, hword_part"

# The bodies are bound when they are created, so they depend on no search path.
_FUNCTIONS = r"""
CREATE OR REPLACE FUNCTION {name}_terms(body text)
RETURNS TABLE (place integer, word text, lemma text, families text[]) STABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT unnest(positions)::integer, word, coalesce(split_part(label, '/', 1), stem),
    CASE WHEN label LIKE '%/%' THEN string_to_array(split_part(split_part(label, '/', 2), '+', 1), '_')
      ELSE ARRAY[coalesce(label, stem)] END
  FROM unnest(to_tsvector('{name}_words', body)),
    LATERAL (SELECT left(lexeme, 255) AS word) AS cut,
    LATERAL (SELECT coalesce((ts_lexize('{fallback}', word))[1], word) AS stem OFFSET 0) AS stemmed,
    LATERAL (SELECT coalesce((SELECT label FROM {name}_labels WHERE key = word),
      (SELECT label FROM {name}_labels WHERE key = stem || '{stem_end}')) AS label OFFSET 0) AS ruled;
END;
CREATE OR REPLACE FUNCTION {name}_quoted(lexeme text) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN chr(39) || replace(replace(lexeme, chr(92), repeat(chr(92), 2)), chr(39), repeat(chr(39), 2)) || chr(39);
CREATE OR REPLACE FUNCTION {name}_parts(families text[], operator text) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN (SELECT string_agg({name}_quoted('~' || family), operator) FROM unnest(families) AS family);
-- A word gives itself, =lemma, and ~family for each of its parts.
CREATE OR REPLACE FUNCTION {name}_vector(body text) RETURNS tsvector STABLE STRICT PARALLEL SAFE
RETURN (
  SELECT coalesce(string_agg({name}_quoted(lexeme) || ':' || at, ' '), '')::tsvector
  FROM (
    SELECT *, row_number() OVER (ORDER BY place, part) AS at
    FROM {name}_terms(body), unnest(families) WITH ORDINALITY AS parts (family, part)
  ) AS placed,
    unnest(CASE part WHEN 1 THEN ARRAY['~' || family, word, '=' || lemma] ELSE ARRAY['~' || family] END) AS lexeme
);
-- It needs all the words and their parts, or any. One that ends in * or :* is a prefix.
CREATE OR REPLACE FUNCTION {name}_query(typed text, all_words boolean DEFAULT true)
RETURNS tsquery STABLE STRICT PARALLEL SAFE
RETURN (
  SELECT coalesce(string_agg('(' || clause || ')', CASE WHEN all_words THEN ' & ' ELSE ' | ' END), '')::tsquery
  FROM (
    SELECT concat_ws(' | ', {name}_quoted('=' || lemma),
      {name}_parts(families, CASE WHEN all_words THEN ' & ' ELSE ' | ' END),
      (SELECT string_agg({name}_parts(finds, ' & '), ' | ') FROM {name}_synonyms WHERE asked = families))
    FROM {name}_terms(regexp_replace(typed, '[[:alnum:]]+:?[*]', ' ', 'g'))
    UNION ALL
    SELECT {name}_quoted(prefix[1]) || ':* | ' || {name}_quoted('~' || prefix[1]) || ':*'
    FROM regexp_matches(lower(typed), '([[:alnum:]]{{1,255}}):?[*]', 'g') AS prefix
  ) AS clauses (clause)
);"""


def tokens_of(word: str, lang: str) -> list[str]:
    """PostgreSQL lowers letter by letter: Σ becomes σ and, outside a Turkish locale, I becomes i."""
    if not is_plain(word):
        return []
    if "ς" not in word and "ı" not in word:
        return [word]
    return [word, word[0].replace("ı", "i") + word[1:], word.replace("ı", "i").replace("ς", "σ")]


def dictionary_sql(name: str, file: str, algorithm: str | None, own_algorithm: str | None) -> str:
    """`algorithm` stems the words that the file lacks. The stop words are those of the language's own."""
    stop, stopping = _stop_words(name, own_algorithm)
    fallback, stemming = _fallback(name, algorithm)
    source = f"SYNONYMS = '{file}'"
    return "\n".join(
        [
            *stopping,
            *stemming,
            _once(f"CREATE TEXT SEARCH DICTIONARY {name}_rules (TEMPLATE = synonym, {source})"),
            f"ALTER TEXT SEARCH DICTIONARY {name}_rules ({source});",  # which makes open connections read it again
            *_configuration(name, f"{_WORDS}, asciihword, hword", [*stop, f"{name}_rules", fallback]),
        ]
    )


def table_sql(
    name: str,
    rules: str,
    synonyms: Iterable[tuple[tuple[str, ...], tuple[str, ...]]],
    algorithm: str | None,
    own_algorithm: str | None,
) -> str:
    """`rules` has two columns. Each of the `synonyms` is the families that are asked for, and those that they find."""
    stop, stopping = _stop_words(name, own_algorithm)
    fallback, stemming = _fallback(name, algorithm)
    return "\n".join(
        [
            "SET client_encoding = 'UTF8';",
            *stopping,
            *stemming,
            *_configuration(f"{name}_words", _WORDS, [*stop, "pg_catalog.simple"]),
            f"ALTER TEXT SEARCH CONFIGURATION {name}_words DROP MAPPING IF EXISTS FOR asciihword, hword, numhword;",
            f"CREATE TABLE IF NOT EXISTS {name}_labels (key text PRIMARY KEY, label text NOT NULL);",
            f"CREATE TABLE IF NOT EXISTS {name}_synonyms (asked text[], finds text[], PRIMARY KEY (asked, finds));",
            "DO $load$ BEGIN",
            f"DELETE FROM {name}_labels;",
            f"INSERT INTO {name}_labels SELECT split_part(line, chr(9), 1), split_part(line, chr(9), 2)",
            f"FROM string_to_table({RULES_QUOTE}\n{rules}{RULES_QUOTE}, chr(10)) AS line WHERE line <> '';",
            "END $load$;",
            f"ANALYZE {name}_labels;",
            f"DELETE FROM {name}_synonyms;",
            *(f"INSERT INTO {name}_synonyms VALUES ({_array(a)}, {_array(b)});" for a, b in sorted(set(synonyms))),
            _FUNCTIONS.format(name=name, fallback=fallback, stem_end=STEM_END).lstrip(),
        ]
    )


def example_sql(name: str, fields: list[str], by_functions: bool) -> str:
    body = " || ' ' || ".join(f"""coalesce("{field}", '')""" for field in fields)
    vector, query = (f"{name}_vector(", f"{name}_query(")
    if not by_functions:
        vector, query = f"to_tsvector('{name}', ", f"plainto_tsquery('{name}', "
    return (
        "ALTER TABLE docs ADD COLUMN IF NOT EXISTS search tsvector;\n"
        f"UPDATE docs SET search = {vector}{body});\n"
        "CREATE INDEX IF NOT EXISTS docs_search ON docs USING gin (search);\n"
        f"SELECT docs.* FROM docs, {query}'WORDS') AS query\n"
        "WHERE search @@ query ORDER BY ts_rank(search, query) DESC LIMIT 10;"
    )


def _array(texts: Iterable[str]) -> str:
    quoted = ("E'" + text.replace("\\", "\\\\").replace("'", "''") + "'" for text in texts)
    return f"ARRAY[{', '.join(quoted)}]"


def _stop_words(name: str, algorithm: str | None) -> tuple[list[str], list[str]]:
    """The first dictionary that knows a word ends the chain, so this one goes ahead of the rules."""
    if algorithm not in _WITH_STOP_WORDS:
        return [], []
    options = f"TEMPLATE = simple, STOPWORDS = {algorithm.removesuffix('_porter')}, ACCEPT = false"
    return [f"{name}_stop"], [_once(f"CREATE TEXT SEARCH DICTIONARY {name}_stop ({options})")]


def _fallback(name: str, algorithm: str | None) -> tuple[str, list[str]]:
    """Each algorithm has a dictionary of its own, so that a later export can change to another."""
    if not algorithm:
        return "pg_catalog.simple", []
    create = f"CREATE TEXT SEARCH DICTIONARY {name}_{algorithm} (TEMPLATE = snowball, LANGUAGE = {{}})".format
    if algorithm != "dutch_porter":
        return f"{name}_{algorithm}", [_once(create(algorithm))]
    # Before PostgreSQL 19 this algorithm is called `dutch`. From then on, that name is another's.
    either = f"BEGIN {create(algorithm)}; EXCEPTION WHEN undefined_object THEN {create('dutch')}; END"
    return f"{name}_{algorithm}", [_once(either)]


def _configuration(name: str, tokens: str, dictionaries: list[str]) -> list[str]:
    return [
        _once(f"CREATE TEXT SEARCH CONFIGURATION {name} (COPY = pg_catalog.simple)"),
        f"ALTER TEXT SEARCH CONFIGURATION {name} ALTER MAPPING\n  FOR {tokens}\n  WITH {', '.join(dictionaries)};",
    ]


def _once(create: str) -> str:
    """These objects have no IF NOT EXISTS, and to drop them would drop the indexes that use them."""
    return f"DO $$ BEGIN\n  {create};\nEXCEPTION WHEN unique_violation OR duplicate_object THEN NULL; END $$;"
