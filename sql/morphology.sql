-- The learned morphology. Its lemmas are the stems of a stemmer, and these rows are replaced along with them.

-- name: create
CREATE TABLE _lemma_evidence (stemmer_id INTEGER, word_id INTEGER, via VARCHAR);
-- `parts` has tabs between them. `bare` is the spelling that rules of derivation lead to, if the lemma is frequent.
CREATE TABLE _lemmas (
    stemmer_id INTEGER, lemma VARCHAR, bare VARCHAR, listed TINYINT, family VARCHAR, affix VARCHAR, parts VARCHAR,
    via VARCHAR
);
-- With the next, what unseen words need. The figures are those of `Pieces` in morphology/cuts.py.
CREATE TABLE _pieces (stemmer_id INTEGER, spelling VARCHAR, lemma VARCHAR, figures DOUBLE[]);
CREATE TABLE _morphology_rules (stemmer_id INTEGER, rules VARCHAR);

-- name: size
SELECT (SELECT count(*) FROM _words), coalesce(sum(frequency), 0)::BIGINT FROM _word_parts;

-- name: vocabulary
SELECT id, word, frequency FROM _vocabulary ORDER BY frequency DESC, word LIMIT $most;

-- name: word
SELECT id, word, frequency FROM _vocabulary WHERE word = $word;

-- name: other_ids
SELECT id FROM _words ANTI JOIN wanted USING (id) ORDER BY id;

-- name: stems
SELECT s.stem FROM wanted JOIN _stems s ON s.word_id = wanted.id AND s.stemmer_id = $id ORDER BY wanted.at_row;

-- name: stemmed
-- Unless `$every` rule applies, only those that are `wanted` do.
SELECT v.word, CASE WHEN $every OR s.rule IN (SELECT word::VARCHAR FROM wanted) THEN s.stem ELSE v.word END AS stem, v.frequency
FROM _vocabulary v JOIN _stems s ON s.word_id = v.id AND s.stemmer_id = $id
WHERE v.frequency > 0
ORDER BY v.frequency DESC, v.word
LIMIT $most;

-- name: affixed
SELECT w.id, w.word, s.stem, l.affix
FROM _words w
JOIN _stems s ON s.word_id = w.id AND s.stemmer_id = $id
JOIN _lemmas l ON l.lemma = s.stem AND l.stemmer_id = $id;

-- name: families
-- A family goes by the id of its first word.
SELECT s.word_id, min(s.word_id) OVER (PARTITION BY l.family) AS class_id
FROM _stems s JOIN _lemmas l ON l.lemma = s.stem AND l.stemmer_id = $id
WHERE s.stemmer_id = $id;

-- name: sentences
-- `$share` picks snippets by their digest, out of 65,536, so the order of ingest has no say.
SELECT words FROM _sentences WHERE snippet_id IN (SELECT id FROM _snippets WHERE digest_low & 65535 < $share);

-- name: capitalised
SELECT word, count(*) AS tokens
FROM (
    SELECT unnest(regexp_extract_all(text, '\p{Lu}[\p{L}\p{M}''’]*')) AS word
    FROM _snippets WHERE digest_low & 65535 < $share
)
GROUP BY word;

-- name: rules
SELECT rules FROM _morphology_rules WHERE stemmer_id = $id;

-- name: words
SELECT w.word, s.stem, e.via
FROM _words w
JOIN _stems s ON s.word_id = w.id AND s.stemmer_id = $id
JOIN _lemma_evidence e ON e.word_id = w.id AND e.stemmer_id = $id
WHERE w.word IN (SELECT word FROM wanted);

-- name: frequencies
SELECT v.word, s.stem, v.frequency FROM _vocabulary v JOIN _stems s ON s.word_id = v.id AND s.stemmer_id = $id
WHERE v.word IN (SELECT word FROM wanted);

-- name: lemmas
SELECT lemma, family, parts, via FROM _lemmas WHERE stemmer_id = $id AND lemma IN (SELECT word FROM wanted);

-- name: lemmas_in_order
SELECT l.listed, l.family, l.parts FROM wanted JOIN _lemmas l ON l.lemma = wanted.word AND l.stemmer_id = $id
ORDER BY wanted.at_row;

-- name: frequent
SELECT bare, lemma, family FROM _lemmas WHERE stemmer_id = $id AND bare <> '' AND bare IN (SELECT word FROM wanted);

-- name: pieces
SELECT spelling, lemma, figures FROM _pieces WHERE stemmer_id = $id AND spelling IN (SELECT word FROM wanted);

-- name: forms
SELECT v.word, ['lemma', 'family', 'compound'][l.rank] AS relation, v.frequency
FROM (
    SELECT lemma, CASE WHEN lemma = $lemma THEN 1 WHEN family = $family THEN 2 ELSE 3 END AS rank
    FROM _lemmas
    WHERE stemmer_id = $id
        AND (lemma = $lemma OR family = $family OR contains(chr(9) || parts || chr(9), chr(9) || $parts || chr(9)))
) l
JOIN _stems s ON s.stem = l.lemma AND s.stemmer_id = $id
JOIN _vocabulary v ON v.id = s.word_id
ORDER BY l.rank, v.frequency DESC, v.word;

-- name: compounds
SELECT
    l.lemma, string_split(l.parts, chr(9)), sum(v.frequency)::BIGINT AS tokens,
    arg_min(v.word, (-v.frequency, v.word)), l.via, count(*) OVER ()
FROM _lemmas l
JOIN _stems s ON s.stem = l.lemma AND s.stemmer_id = $id
JOIN _vocabulary v ON v.id = s.word_id
WHERE l.stemmer_id = $id AND l.parts <> ''
GROUP BY l.lemma, l.parts, l.via
ORDER BY tokens DESC, l.lemma
LIMIT $most;

-- name: repaired_lemmas
SELECT DISTINCT learned.stem, repaired.stem
FROM _stems learned JOIN _stems repaired ON repaired.word_id = learned.word_id AND repaired.stemmer_id = $repaired
WHERE learned.stemmer_id = $learned AND learned.stem IN (SELECT word FROM wanted);

-- name: repaired_classes
SELECT base.stem, v.word, repaired.stem
FROM _stems base
JOIN _stems repaired ON repaired.word_id = base.word_id AND repaired.stemmer_id = $repaired
JOIN _vocabulary v ON v.id = base.word_id
WHERE base.stemmer_id = $base AND base.stem IN (SELECT word FROM wanted)
ORDER BY v.frequency DESC, v.word;
