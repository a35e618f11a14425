-- The sentences that begin or end like many others.

-- name: sentences_with_edges
SELECT count(*) // 2 FROM _edges;

-- name: add
INSERT INTO _refrains SELECT id, words FROM _sentences WHERE id IN (
    SELECT segment + sentence FROM _edges WHERE edge IN (
        SELECT edge FROM _edges WHERE edge IN (SELECT edge FROM _edges WHERE segment >= $id AND segment < $stop)
        GROUP BY edge HAVING count(*) >= $least
    )
    EXCEPT SELECT id FROM _refrains
);

-- name: sentences
SELECT words FROM _refrains;

-- name: are_sound
WITH needed AS (
    SELECT segment + sentence AS id FROM _edges
    WHERE edge IN (SELECT edge FROM _edges GROUP BY edge HAVING count(*) >= $least)
), allowed AS (
    SELECT id, words FROM _sentences WHERE id IN (SELECT segment + sentence FROM _edges INTERSECT SELECT id FROM _refrains)
)
SELECT NOT EXISTS (FROM needed ANTI JOIN _refrains USING (id)) AND NOT EXISTS (FROM _refrains EXCEPT ALL FROM allowed);
