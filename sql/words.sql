-- The vocabulary.

-- name: known
SELECT b.at_row, w.id FROM _words w JOIN batch b USING (word);

-- name: accented
-- For each word of the batch, the one word that differs from it only by having accents.
SELECT b.at_row, any_value(w.id) AS id, any_value(w.word) AS word
FROM (SELECT *, replace(strip_accents(word), 'ς', 'σ') AS bare FROM _words WHERE strlen(word) > length(word)) w
JOIN batch b ON w.bare = replace(b.word, 'ς', 'σ')
GROUP BY b.at_row
HAVING count(*) = 1;

-- name: variants
-- The words that differ from one of the batch only by ß, ё, or the marks of an Arabic letter.
-- Each of those letters has as many bytes as what replaces it.
WITH spelled AS (
    SELECT *, word.replace('ß', 'ss').replace('ё', 'е').replace('أ', 'ا').replace('إ', 'ا').replace('آ', 'ا')
        .replace('ٱ', 'ا').replace('ى', 'ي').replace('ة', 'ه') AS plain
    FROM (
        SELECT -1 AS at_row, id, word FROM _words WHERE strlen(word) IN (SELECT strlen(word) FROM batch)
        UNION ALL SELECT at_row, -1, word FROM batch
    )
)
SELECT typed.at_row, stored.id, stored.word
FROM spelled typed JOIN spelled stored USING (plain)
WHERE typed.at_row >= 0 AND stored.id >= 0 AND typed.word <> stored.word
ORDER BY stored.word;

-- name: starting
-- Accents are left out only on the side of the corpus, so one that was typed must be there.
SELECT word, frequency FROM _vocabulary
WHERE starts_with(word, $start) OR (strlen(word) > length(word) AND starts_with(strip_accents(word).replace('ς', 'σ'), $start.replace('ς', 'σ')))
ORDER BY word <> $start, frequency DESC, word
LIMIT $most;

-- name: near
SELECT word, frequency FROM _vocabulary
WHERE abs(length(word) - length($word)) <= 2 AND jaro_similarity(word, $word) > 0.75
ORDER BY damerau_levenshtein(word, $word), frequency DESC, word
LIMIT 3;

-- name: labels
SELECT id, word FROM _words WHERE id IN (SELECT id FROM wanted) ORDER BY id;

-- name: from_id
SELECT id, word FROM _words WHERE id >= $first ORDER BY id;

-- name: counts
FROM _word_parts;

-- name: parts
SELECT count(*) FROM _word_parts;

-- name: forget_totals
DELETE FROM _word_totals;

-- name: copied_counts
SELECT word_id, frequency, sentences FROM _copied_words;

-- name: matching
SELECT id FROM _words WHERE regexp_full_match(word, $pattern);

-- name: matching_batch
SELECT id FROM batch WHERE regexp_full_match(word, $pattern);

-- name: by_frequency
SELECT word FROM wanted LEFT JOIN words USING (word) ORDER BY frequency DESC, word;

-- name: examples
-- For each word, a sentence that is easy to read and has its typical contexts, and the word's place in it.
WITH asked AS (
    SELECT w.id, w.word, list(c.id) AS contexts
    FROM wanted JOIN _words w USING (word) LEFT JOIN _words c ON c.word = wanted.context
    GROUP BY ALL
),
best AS (
    SELECT a.word, a.id AS word_id, arg_min(
        s.id, (len(s.words) NOT BETWEEN 6 AND 30, -least(len(list_intersect(s.words, a.contexts)), 2), abs(len(s.words) - 12), s.id)
    ) AS id
    FROM (SELECT id, words, unnest(words) AS word_id FROM _sentences) s JOIN asked a ON a.id = s.word_id
    GROUP BY a.word, a.id
)
SELECT best.word, id, list_position(s.words, best.word_id) - 1 FROM best JOIN _sentences s USING (id);
