-- What each stored result and stemmer was made from, and whether that still holds. Only store/staleness.py decides.

-- name: create
-- A row is of a run or of a stemmer. `made_from` maps each input to its fingerprint, as JSON.
CREATE TABLE IF NOT EXISTS _lineage (run_id INTEGER, stemmer VARCHAR, made_from VARCHAR, stale BOOLEAN);

-- name: views
CREATE OR REPLACE VIEW stemmers AS
SELECT m.name AS stemmer, m.version, coalesce(o.stale, true) AS stale
FROM _stemmers m LEFT JOIN _lineage o ON o.stemmer = m.name;

-- A stale stemmer would give wrong counts, so it gives none.
CREATE OR REPLACE VIEW _classes AS
SELECT m.name AS stemmer, s.word_id, s.class_id, s.stem
FROM _stems s JOIN _stemmers m ON m.id = s.stemmer_id
WHERE m.name IN (SELECT stemmer FROM _lineage WHERE NOT stale);

CREATE OR REPLACE VIEW _results AS
SELECT r.id AS run_id, r.kind, r.name, r.stemmer, r.settings::JSON AS settings, r.created,
    coalesce(o.stale, true) AS stale
FROM _runs r LEFT JOIN _lineage o ON o.run_id = r.id;

-- name: runs
SELECT r.id, r.kind, r.name, r.stemmer, r.settings, r.corpus_version, v.stale
FROM _runs r JOIN _results v ON v.run_id = r.id ORDER BY r.id DESC;

-- name: stemmers
SELECT m.name, m.version, m.next_word, v.stale FROM _stemmers m JOIN stemmers v ON v.stemmer = m.name;

-- name: records
SELECT coalesce(stemmer, run_id::VARCHAR), run_id IS NULL, made_from FROM _lineage;

-- name: clear
DELETE FROM _lineage;

-- name: add
INSERT INTO _lineage SELECT nullif(run_id, 0), nullif(stemmer, ''), made_from, stale = 1 FROM verdicts;

-- name: shadow
-- A temporary table or view takes the place of a stored one of the same name, in the stored views too.
CREATE TEMP TABLE _lineage (run_id INTEGER, stemmer VARCHAR, made_from VARCHAR, stale BOOLEAN);
