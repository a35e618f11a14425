-- Sizes, checks and compaction.

-- name: stats
SELECT
    (SELECT count(*) FROM _sources) AS sources,
    (SELECT count(*) FROM _snippets) AS snippets,
    (SELECT count(*) FROM _sentences) AS sentences,
    (SELECT coalesce(sum(tokens), 0) FROM _segments) AS tokens,
    (SELECT count(*) FROM _words) AS words,
    (SELECT count(*) FROM _segments) AS segments,
    (SELECT coalesce(list(stemmer ORDER BY stemmer), []) FROM stemmers) AS stemmers,
    (
        SELECT coalesce(list(DISTINCT concat_ws(' ', kind, nullif(name, ''), if(stale, '(stale)', NULL))), []).list_sort()
        FROM _results
    ) AS stored;

-- name: faults
-- Each column counts rows that a sound index does not have.
SELECT
    (SELECT count(*) FROM _snippets WHERE id NOT IN (SELECT snippet_id FROM _origins)) AS "snippets without a source",
    (
        SELECT count(*) FROM _origins
        WHERE snippet_id NOT IN (SELECT id FROM _snippets) OR source_id NOT IN (SELECT id FROM _sources)
    ) AS "sources without their snippet",
    (SELECT count(*) FROM _plain_snippets WHERE id NOT IN (SELECT id FROM _snippets)) AS "stray plain texts",
    (SELECT count(*) - count(DISTINCT (digest_high, digest_low)) FROM _snippets) AS "snippets stored twice",
    (SELECT count(*) FROM _sentences WHERE snippet_id NOT IN (SELECT id FROM _snippets)) AS "stray sentences",
    (
        SELECT count(*) FROM _sentences s ASOF LEFT JOIN _segments g ON s.id >= g.id
        WHERE g.id IS NULL OR s.id >= g.stop
    ) AS "uncounted sentences",
    (
        SELECT count(*) FROM (
            SELECT segment FROM _word_counts UNION SELECT segment FROM _postings UNION SELECT segment FROM _counts
            UNION SELECT segment FROM _adjacent UNION SELECT segment FROM _repeats UNION SELECT segment FROM _digests
            UNION SELECT segment FROM _copies UNION SELECT segment FROM _copied_words
            UNION SELECT segment FROM _copied_counts UNION SELECT segment FROM _edges
        ) WHERE segment NOT IN (SELECT id FROM _segments)
    ) AS "stray segments",
    (
        SELECT count(*) FROM (
            SELECT 1 FROM (FROM _word_parts UNION ALL SELECT word_id, -frequency, -sentences FROM _word_counts)
            GROUP BY word_id HAVING sum(frequency) <> 0 OR sum(sentences) <> 0
        )
    ) AS "words with wrong totals",
    (SELECT count(*) - count(DISTINCT word) FROM _words) AS "words stored twice",
    (SELECT count(*) FROM _words WHERE id NOT IN (SELECT word_id FROM _word_counts)) AS "words without counts",
    (
        SELECT count(*) FROM _stemmers m
        WHERE (SELECT count(*) FROM _stems WHERE stemmer_id = m.id)
            <> (SELECT count(*) FROM _words WHERE id < m.next_word)
    ) AS "stemmers with missing stems";

-- name: stored_sentences_digest
SELECT count(*), sum(hash(snippet_id, words, start)) FROM _sentences WHERE snippet_id BETWEEN $first AND $last;

-- name: sentences_digest
SELECT count(*), sum(hash(snippet_id, words, start)) FROM batch;

-- name: strange_ids
SELECT count(*) FROM (
    SELECT words AS ids, len(words) AS length FROM _sentences WHERE id >= $id AND id < $stop
    UNION ALL SELECT others || [class_id], 0 FROM _adjacent WHERE segment = $id
), _index
WHERE length > 255 OR list_min(ids) < 0 OR list_max(ids) >= next_word;

-- name: counts_digest
SELECT coalesce(sum(hash(t)), 0) FROM query_table($counts) t WHERE segment = $id;

-- name: classes_digest
SELECT coalesce(sum(hash(t)), 0) FROM query_table($counts) t WHERE segment = $id AND list_contains($stemmers, stemmer_id);

-- name: tables
SELECT schema_name, table_name, list(column_name) FILTER (NOT is_generated)
FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_oid, table_oid)
WHERE database_name = 'morphindex' GROUP BY schema_name, table_name, table_oid ORDER BY table_oid;

-- name: table_functions
SELECT DISTINCT function_name FROM duckdb_functions()
WHERE function_type = 'table' AND list_contains($names, function_name) ORDER BY function_name;

-- name: copy_schema
-- With any tables and views that a user has added to the file.
COPY FROM DATABASE morphindex TO draft (SCHEMA);

-- name: restart_counts
UPDATE _stemmers SET next_sentence = 0;

-- name: restart_text
UPDATE _index SET text_rules = $text_rules;
