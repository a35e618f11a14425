-- Stored results.

-- name: forget
DELETE FROM _neighbourhoods WHERE run_id = $id;
DELETE FROM _labels WHERE run_id = $id;
DELETE FROM _distortion WHERE run_id = $id;
DELETE FROM _evaluations WHERE run_id = $id;
DELETE FROM _vectors WHERE run_id = $id;
DELETE FROM _runs WHERE id = $id;

-- name: start
INSERT INTO _runs
SELECT coalesce(max(id), 0) + 1, $kind, $name, $stemmer, $settings, $corpus_version,
    make_timestamp(epoch_us(now()))
FROM _runs
RETURNING id;

-- name: stage
CREATE TEMP TABLE staged (word VARCHAR, neighbours INTEGER[], scores DOUBLE[]);
CREATE TEMP TABLE staged_labels AS FROM labels;

-- name: add_staged
INSERT INTO _labels SELECT $id, * FROM staged_labels;
INSERT INTO _neighbourhoods SELECT $id, * FROM staged;

-- name: neighbourhood
SELECT neighbour, score FROM (
    SELECT generate_subscripts(neighbours, 1) AS rank, unnest(neighbours) AS id, unnest(scores) AS score
    FROM _neighbourhoods WHERE run_id = $id AND word = $word
)
JOIN (SELECT id, word AS neighbour FROM _labels WHERE run_id = $id) USING (id)
ORDER BY rank;

-- name: distortion
SELECT * EXCLUDE (run_id) FROM _distortion WHERE run_id = $id ORDER BY rank;

-- name: add_distortion
INSERT INTO _distortion SELECT $id, * REPLACE (nullif(distortion, 'nan') AS distortion) FROM batch;

-- name: add_evaluation
INSERT INTO _evaluations VALUES (
    $id, $dataset, $measure, $stemmer, $rules, $apply_to, $pairs, $covered,
    $pearson, $pearson_low, $pearson_high, $spearman, $spearman_low, $spearman_high, $difference, $significant, $missing
);

-- name: vectors
SELECT word, vector FROM _vectors WHERE run_id = $id AND word IN (SELECT word FROM wanted);

-- name: all_vectors
SELECT word, vector FROM _vectors WHERE run_id = $id;

-- name: evaluations
FROM _evaluations ORDER BY dataset, run_id, rowid;
