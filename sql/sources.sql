-- The files behind sources, and the test of whether one was edited.

-- name: create
-- The files of sources that are not named by their path. The digest is of the `size` bytes last ingested.
CREATE TABLE IF NOT EXISTS _files (source VARCHAR, path VARCHAR, size BIGINT, digest VARCHAR);

-- name: files
SELECT source, path, size, digest FROM _files;

-- name: note_files
DELETE FROM _files WHERE source = $source AND path IN (SELECT path FROM files);
INSERT INTO _files SELECT $source, * FROM files;

-- name: forget_files
-- A harvest's files stay for as long as one of its queries does.
DELETE FROM _files WHERE source NOT IN (SELECT name FROM _sources UNION SELECT harvest FROM _queries);

-- name: holding_text
SELECT name FROM _sources WHERE id IN (SELECT source_id FROM _origins);

-- name: named_by_path
SELECT name FROM _sources WHERE name NOT IN (SELECT source FROM _files);

-- name: stored_digests
SELECT count(*) FROM batch SEMI JOIN _snippets USING (digest_high, digest_low);

-- name: expect
CREATE OR REPLACE TEMP TABLE unseen AS
SELECT n.source, n.name, s.digest_high, s.digest_low, coalesce(o.metadata, '') AS metadata, o.position
FROM _origins o JOIN _snippets s ON s.id = o.snippet_id
JOIN (SELECT id, name, source FROM _sources JOIN names USING (name)) n ON n.id = o.source_id;

-- name: see
DELETE FROM unseen u USING batch b
WHERE u.source = b.source AND u.digest_high = b.digest_high AND u.digest_low = b.digest_low AND u.metadata = b.metadata;

-- name: unseen
SELECT name, count(*), min(position) FROM unseen GROUP BY name ORDER BY name LIMIT 1;
