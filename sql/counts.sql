-- Segments, and the counts in them.

-- name: segments
SELECT id, stop, tokens FROM _segments ORDER BY id;

-- name: delete_segments
DELETE FROM _segments WHERE id >= $id AND id < $stop;
DELETE FROM _word_counts WHERE segment >= $id AND segment < $stop;
DELETE FROM _word_totals WHERE stop > $id;
DELETE FROM _postings WHERE segment >= $id AND segment < $stop;
DELETE FROM _counts WHERE segment >= $id AND segment < $stop;
DELETE FROM _digests WHERE segment >= $id AND segment < $stop;

-- name: delete_copies
DELETE FROM _copies WHERE segment >= $id AND segment < $stop;
DELETE FROM _copied_words WHERE segment >= $id AND segment < $stop;
DELETE FROM _copied_counts WHERE segment >= $id AND segment < $stop;
DELETE FROM _edges WHERE segment >= $id AND segment < $stop;
DELETE FROM _refrains WHERE id >= $id AND id < $stop;

-- name: delete_classes
DELETE FROM _adjacent WHERE segment >= $id AND segment < $stop;
DELETE FROM _repeats WHERE segment >= $id AND segment < $stop;
UPDATE _stemmers SET next_sentence = least(next_sentence, $id);

-- name: sentences
SELECT id, words FROM _sentences WHERE id >= $id AND id < $stop;

-- name: chosen_sentences
SELECT id, words FROM _sentences WHERE id IN (SELECT id FROM wanted);

-- name: postings
SELECT segment, word_id, counted, sentences FROM _postings
WHERE segment >= $id AND segment < $stop AND word_id IN (SELECT id FROM wanted) AND counted <= $counted;

-- name: all_counted
SELECT DISTINCT segment, word_id FROM _counts;

-- name: rows
SELECT segment, word_id, place, others, counts FROM query_table($counts)
WHERE place BETWEEN -$window AND $window AND (place = 0) = ($window = 0) AND word_id IN (SELECT id FROM wanted);

-- name: counted
SELECT DISTINCT word_id FROM _postings WHERE segment = $id AND counted = 1;

-- name: known_digests
SELECT digest FROM _digests WHERE segment < $id AND digest IN (SELECT digest FROM batch);

-- name: copies
SELECT segment, sentences FROM _copies WHERE segment >= $id AND segment < $stop;

-- name: adjacent
SELECT class_id, others FROM _adjacent WHERE stemmer_id = $stemmer AND segment >= $id AND segment < $stop;

-- name: repeats
SELECT class_id, n FROM _repeats WHERE stemmer_id = $stemmer;
