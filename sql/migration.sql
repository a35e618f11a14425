-- From format 1 to format 2, on a draft that has the index's catalogue and all its rows but the counts.

-- name: drop_counts
DROP TABLE _segments;
DROP TABLE _word_counts;
DROP TABLE _pairs;
DROP TABLE _contexts;
DROP MACRO _ids;
DROP VIEW _context_sets;
DROP VIEW _context_sums;
DROP VIEW _stem_context_members;
ALTER TABLE _stemmers ADD COLUMN next_sentence BIGINT;
ALTER TABLE _sentences ADD COLUMN start INTEGER;
CREATE TABLE _plain_snippets (id BIGINT, text VARCHAR USING COMPRESSION zstd);
UPDATE _index SET format_version = 2;

-- name: taken_names
-- Of the names that format 2 adds, those that a user has given to something else.
SELECT lower(name) FROM (
    SELECT database_name, schema_name, table_name AS name FROM duckdb_columns()
    UNION SELECT database_name, schema_name, function_name FROM duckdb_functions() WHERE NOT internal
)
WHERE database_name = 'draft' AND schema_name = 'main'
    AND lower(name) IN ('morphology', 'postings', 'contexts_by_place', 'contexts_by_place_within');
