-- Stored stems.

-- name: stemmers
SELECT name, id, version, next_word, next_sentence FROM _stemmers;

-- name: forget
DELETE FROM _stems WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _adjacent WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _repeats WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _lemma_evidence WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _lemmas WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _pieces WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _morphology_rules WHERE stemmer_id IN (SELECT id FROM _stemmers WHERE name = $name);
DELETE FROM _stemmers WHERE name = $name;

-- name: start
INSERT INTO _stemmers VALUES ($id, $name, $version, 0, 0);

-- name: known
SELECT b.at_row, s.class_id AS id FROM _stems s JOIN batch b ON b.word = s.stem WHERE s.stemmer_id = $id;

-- name: add
INSERT INTO _stems SELECT $id, word_id, class_id, stem, nullif(rule, '') FROM batch;

-- name: uncount
DELETE FROM _adjacent WHERE stemmer_id = $id AND segment >= $first;
DELETE FROM _repeats WHERE stemmer_id = $id AND segment >= $first;

-- name: caught_up
UPDATE _stemmers SET next_word = i.next_word, next_sentence = i.next_sentence FROM _index i WHERE id = $id;

-- name: shadow
-- A temporary table takes the place of a stored one of the same name.
CREATE TEMP TABLE IF NOT EXISTS _stemmers AS FROM _stemmers;
CREATE TEMP TABLE IF NOT EXISTS _stems AS FROM _stems;
CREATE TEMP TABLE IF NOT EXISTS _adjacent AS FROM _adjacent;
CREATE TEMP TABLE IF NOT EXISTS _repeats AS FROM _repeats;
CREATE TEMP TABLE IF NOT EXISTS _lemma_evidence AS FROM _lemma_evidence;
CREATE TEMP TABLE IF NOT EXISTS _lemmas AS FROM _lemmas;
CREATE TEMP TABLE IF NOT EXISTS _pieces AS FROM _pieces;
CREATE TEMP TABLE IF NOT EXISTS _morphology_rules AS FROM _morphology_rules;

-- name: labels
SELECT DISTINCT class_id AS id, stem AS word FROM _stems
WHERE stemmer_id = $id AND class_id IN (SELECT id FROM wanted) ORDER BY id;

-- name: matching
SELECT class_id AS id FROM _stems WHERE stemmer_id = $id AND regexp_full_match(stem, $pattern);

-- name: all
SELECT word_id, stem, coalesce(rule, '') AS rule FROM _stems
WHERE stemmer_id = $id AND word_id IN (SELECT id FROM _words) ORDER BY word_id;

-- name: classes
SELECT word_id, class_id FROM _stems WHERE stemmer_id = $id;

-- name: forms
SELECT s.stem, v.word, v.id
FROM _stems s SEMI JOIN wanted USING (stem) JOIN _vocabulary v ON v.id = s.word_id
WHERE s.stemmer_id = $id
ORDER BY v.frequency DESC, v.word;
