-- Snippets and their sources. `batch` has a row for each arriving record, and `names` numbers their sources.

-- name: add_sources
INSERT INTO _sources
SELECT (SELECT coalesce(max(id), 0) FROM _sources) + row_number() OVER (ORDER BY name), name
FROM names ANTI JOIN _sources USING (name);

-- name: source_ids
SELECT name, id FROM _sources SEMI JOIN names USING (name);

-- name: source_names
SELECT name FROM _sources ORDER BY name;

-- name: start_repeats
CREATE TEMP TABLE IF NOT EXISTS seen (source INTEGER, digest_high BIGINT, digest_low BIGINT);

-- name: repeats
-- How often each record's text has already stood in its source, during this run.
SELECT coalesce(earlier, 0) + row_number() OVER (PARTITION BY source, digest_high, digest_low ORDER BY at_row)
    - 1 AS repeat
FROM batch
LEFT JOIN (
    SELECT *, count(*) AS earlier FROM seen SEMI JOIN batch USING (source, digest_high, digest_low) GROUP BY ALL
) USING (source, digest_high, digest_low)
ORDER BY at_row;

-- name: note_repeats
INSERT INTO seen SELECT source, digest_high, digest_low FROM batch;

-- name: stored
SELECT b.at_row, s.id FROM _snippets s JOIN batch b USING (digest_high, digest_low);

-- name: new_origins
SELECT min(b.at_row) AS at_row
FROM batch b JOIN names n USING (source)
ANTI JOIN (
    SELECT o.snippet_id, n.source, coalesce(o.metadata, '') AS metadata
    FROM _origins o JOIN _sources s ON s.id = o.source_id JOIN names n USING (name)
) o ON o.snippet_id = b.snippet_id AND o.source = b.source AND o.metadata = b.metadata
GROUP BY b.snippet_id, b.source, b.metadata;

-- name: add_origins
INSERT INTO _origins SELECT snippet_id, source_id, position, nullif(metadata, '') FROM batch;

-- name: tokens_from
-- The tokens from the first segment that holds text of these sources on.
SELECT coalesce(sum(tokens), 0) FROM _segments
WHERE stop > (
    SELECT min(id) FROM _sentences
    WHERE snippet_id >= (
        SELECT min(snippet_id) FROM _origins WHERE source_id IN (SELECT id FROM _sources SEMI JOIN names USING (name))
    )
);

-- name: forget_sources
DELETE FROM _origins WHERE source_id IN (SELECT id FROM _sources SEMI JOIN names USING (name));
DELETE FROM _sources WHERE name IN (SELECT name FROM names);

-- name: segments_with_orphans
SELECT DISTINCT g.id
FROM (SELECT id FROM _sentences ANTI JOIN _origins USING (snippet_id)) s
ASOF JOIN _segments g ON s.id >= g.id
ORDER BY g.id;

-- name: delete_orphans
DELETE FROM _plain_snippets WHERE id NOT IN (SELECT snippet_id FROM _origins);
DELETE FROM _snippets WHERE id NOT IN (SELECT snippet_id FROM _origins);

-- name: delete_orphan_sentences
DELETE FROM _sentences WHERE snippet_id NOT IN (SELECT snippet_id FROM _origins);

-- name: delete_unused_words
DELETE FROM _stems WHERE word_id NOT IN (SELECT word_id FROM _word_counts);
DELETE FROM _words WHERE id NOT IN (SELECT word_id FROM _word_counts);

-- name: sizes
SELECT id, strlen(text) AS size FROM _snippets ORDER BY id;

-- name: texts
SELECT id, encode(text) FROM _snippets WHERE id BETWEEN $first AND $last ORDER BY id;

-- name: chosen_texts
SELECT id, encode(text) FROM query_table($snippets) WHERE id IN (SELECT id FROM wanted);

-- name: sentences
SELECT id, snippet_id, words FROM _sentences WHERE id IN (SELECT id FROM wanted) ORDER BY id;

-- name: sentences_between
-- A plain scan keeps the order in which they are stored, which is that of their ids.
SELECT id, snippet_id, words FROM _sentences WHERE id BETWEEN $first AND $last;

-- name: starts
SELECT id, snippet_id, coalesce(start, 0) FROM _sentences WHERE id IN (SELECT id FROM wanted) ORDER BY id;
