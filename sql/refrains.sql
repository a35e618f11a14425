-- The sentences that begin or end like many others.

-- name: sentences_with_edges
SELECT count(*) // 2 FROM _edges;

-- name: edges
SELECT edge FROM _edges;

-- name: add
INSERT INTO _refrains SELECT id, words FROM _sentences
WHERE id IN (SELECT segment + sentence FROM _edges SEMI JOIN common USING (edge) EXCEPT SELECT id FROM _refrains);

-- name: sentences
SELECT words FROM _refrains;

-- name: are_sound
WITH needed AS (
    SELECT segment + sentence AS id FROM _edges SEMI JOIN common USING (edge)
), allowed AS (
    SELECT id, words FROM _sentences WHERE id IN (SELECT segment + sentence FROM _edges INTERSECT SELECT id FROM _refrains)
)
SELECT NOT EXISTS (FROM needed ANTI JOIN _refrains USING (id)) AND NOT EXISTS (FROM _refrains EXCEPT ALL FROM allowed);
