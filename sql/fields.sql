-- The fields of records, and subcorpora. A record is a row of _origins, known by its rowid while the index is open.

-- name: shapes
SELECT DISTINCT json_structure(metadata) FROM _origins WHERE metadata IS NOT NULL;

-- name: values
-- The records that have each value at each of the JSON pointers. A list stands for its items.
SELECT pointer, value, flatten(list(records)) AS records
FROM (
    SELECT pointer, records, unnest(if(found LIKE '[%', found->>'$[*]', [found->>'$'])) AS value
    FROM (
        SELECT pointer, found, list(record) AS records
        FROM (
            SELECT rowid AS record, unnest($pointers) AS pointer, unnest(json_extract(metadata, $pointers)) AS found
            FROM _origins WHERE metadata IS NOT NULL
        )
        WHERE found NOT LIKE '{%'
        GROUP BY ALL
    )
)
WHERE value <> ''
GROUP BY pointer, value
ORDER BY pointer, try_cast(value AS DOUBLE), value;

-- name: sources
SELECT s.name AS value, list(o.rowid) AS records FROM _origins o JOIN _sources s ON s.id = o.source_id
GROUP BY ALL ORDER BY value;

-- name: records
SELECT rowid AS record, snippet_id FROM _origins;

-- name: sentences
SELECT id, snippet_id FROM _sentences WHERE id >= $id AND id < $stop;

-- name: lengths
SELECT snippet_id, len(words) AS length FROM _sentences WHERE id >= $id AND id < $stop;

-- name: hide_words
-- A temporary table or view takes the place of a stored one of the same name, in the stored views too.
CREATE TEMP TABLE _word_parts AS SELECT word_id, frequency, NULL::BIGINT AS sentences FROM present;
CREATE TEMP VIEW _words AS FROM morphindex.main._words WHERE id IN (SELECT word_id FROM temp.main._word_parts);

-- name: copy
-- Into a draft with no text yet. Of the stemmers it takes only the language's own.
INSERT INTO _origins FROM morphindex.main._origins WHERE rowid IN (SELECT record FROM chosen);
INSERT INTO _sources FROM morphindex.main._sources WHERE id IN (SELECT source_id FROM _origins);
INSERT INTO _snippets FROM morphindex.main._snippets WHERE id IN (SELECT snippet_id FROM _origins) ORDER BY id;
INSERT INTO _plain_snippets FROM morphindex.main._plain_snippets WHERE id IN (SELECT snippet_id FROM _origins);
INSERT INTO _sentences FROM morphindex.main._sentences WHERE snippet_id IN (SELECT snippet_id FROM _origins) ORDER BY id;
INSERT INTO _stemmers FROM morphindex.main._stemmers WHERE name = $stemmer;
INSERT INTO _stems FROM morphindex.main._stems WHERE stemmer_id IN (SELECT id FROM _stemmers);
