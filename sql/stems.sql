-- Stored stems.

-- name: stemmers
SELECT name, id, version, next_word FROM _stemmers;

-- name: forget
DELETE FROM _stems WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _stemmers WHERE name = $name;

-- name: start
INSERT INTO _stemmers SELECT coalesce(max(id), 0) + 1, $name, $version, 0 FROM _stemmers;

-- name: add
INSERT INTO _stems
SELECT $id, b.word_id, coalesce(known.class_id, b.class_id), b.stem, nullif(b.rule, '')
FROM batch b
LEFT JOIN (
    SELECT DISTINCT stem, class_id FROM _stems SEMI JOIN batch USING (stem) WHERE stemmer_id = $id
) known USING (stem)
ORDER BY b.word_id;
UPDATE _stemmers SET next_word = $next_word WHERE id = $id;

-- name: all
SELECT word_id, stem, coalesce(rule, '') AS rule FROM _stems WHERE stemmer_id = $id ORDER BY word_id;

-- name: classes
SELECT word_id, class_id FROM _stems WHERE stemmer_id = $id;

-- name: forms
SELECT s.stem, v.word, v.id
FROM _stems s SEMI JOIN wanted USING (stem) JOIN _vocabulary v ON v.id = s.word_id
WHERE s.stemmer_id = $id
ORDER BY v.frequency DESC, v.word;
