-- The public views. A word is joined before anything is grouped, so a filter on it reaches the scan.
-- Those that tell what is stale are in staleness.sql.

-- name: create
CREATE OR REPLACE VIEW snippets AS SELECT id, text FROM _snippets;

CREATE OR REPLACE VIEW snippet_sources AS
SELECT o.snippet_id, s.name AS source, o.position, o.metadata::JSON AS metadata
FROM _origins o JOIN _sources s ON s.id = o.source_id;

CREATE OR REPLACE VIEW tokens AS
SELECT t.snippet_id, t.sentence_id, t.position, w.word
FROM (
    SELECT snippet_id, id AS sentence_id, generate_subscripts(words, 1) AS position, unnest(words) AS word_id
    FROM _sentences
) t
JOIN _words w ON w.id = t.word_id;

CREATE OR REPLACE VIEW _word_parts AS
SELECT word_id, frequency, sentences FROM _word_totals
UNION ALL
SELECT word_id, frequency, sentences FROM _word_counts WHERE segment >= (SELECT coalesce(max(stop), 0) FROM _word_totals);

CREATE OR REPLACE VIEW _vocabulary AS
SELECT w.id, w.word, c.frequency, c.sentences
FROM _words w
JOIN (
    SELECT word_id, sum(frequency)::BIGINT AS frequency, sum(sentences)::BIGINT AS sentences
    FROM _word_parts GROUP BY word_id
) c ON c.word_id = w.id;

CREATE OR REPLACE VIEW words AS SELECT word, frequency, sentences FROM _vocabulary;

CREATE OR REPLACE VIEW stems AS
SELECT m.name AS stemmer, w.word, s.stem, s.rule
FROM _stems s JOIN _stemmers m ON m.id = s.stemmer_id JOIN _words w ON w.id = s.word_id;

CREATE OR REPLACE VIEW morphology AS
SELECT w.word, s.stem AS lemma, l.family, coalesce(string_split(nullif(l.parts, ''), chr(9)), []) AS parts,
    'lemma: ' || e.via || l.via AS via, m.name AS stemmer, v.stale
FROM _words w
JOIN _stems s ON s.word_id = w.id
JOIN _lemma_evidence e ON e.word_id = w.id AND e.stemmer_id = s.stemmer_id
JOIN _lemmas l ON l.lemma = s.stem AND l.stemmer_id = s.stemmer_id
JOIN _stemmers m ON m.id = s.stemmer_id
JOIN stemmers v ON v.stemmer = m.name;

CREATE OR REPLACE VIEW _word_sentences AS
SELECT p.word, p.word_id, p.counted, s.id AS sentence_id, s.snippet_id, s.words
FROM (
    SELECT w.word, p.word_id, p.counted, p.segment + unnest(p.sentences) AS id
    FROM _words w JOIN _postings p ON p.word_id = w.id
) p
JOIN _sentences s USING (id);

CREATE OR REPLACE VIEW _occurrences AS
SELECT *, unnest(list_filter(range(1, len(words) + 1), lambda i: words[i] = word_id)) AS position FROM _word_sentences;

CREATE OR REPLACE VIEW postings AS SELECT word, snippet_id, sentence_id, position FROM _occurrences;

-- Stored counts where a segment has them, and elsewhere those of the word's sentences.
CREATE OR REPLACE VIEW _pair_sums AS
SELECT word, sum(n)::BIGINT AS n, other
FROM (
    SELECT w.word, unnest(c.others) AS other, unnest(c.counts) AS n
    FROM _words w JOIN _counts c ON c.word_id = w.id WHERE c.place = 0
    UNION ALL
    SELECT word, unnest(list_distinct(list_filter(words, lambda id: id <> word_id))), 1
    FROM _word_sentences WHERE counted = 0
)
GROUP BY word, other;

CREATE OR REPLACE VIEW cooccurrences AS
SELECT p.word AS word1, w.word AS word2, p.n AS sentences FROM _pair_sums p JOIN _words w ON w.id = p.other;

CREATE OR REPLACE VIEW dice AS
SELECT p.word AS word1, v.word AS word2, 2 * p.n / (own.sentences + v.sentences) AS dice,
    14 + log2(dice) AS log_dice, p.n AS sentences
FROM _pair_sums p JOIN _vocabulary own ON own.word = p.word JOIN _vocabulary v ON v.id = p.other;

CREATE OR REPLACE MACRO _places(span) AS TABLE
SELECT word, counted, place, words[position + place] AS other
FROM (FROM _occurrences SELECT *, unnest(range(greatest(-span, 1 - position), least(span, len(words) - position) + 1)) AS place)
WHERE place <> 0;

CREATE OR REPLACE VIEW _place_counts AS
SELECT w.word, c.place, unnest(c.others) AS other, unnest(c.counts) AS n
FROM _words w JOIN _counts c ON c.word_id = w.id WHERE c.place <> 0
UNION ALL
SELECT word, place, other, 1 FROM _places(2) WHERE counted = 0;

CREATE OR REPLACE VIEW contexts AS
SELECT c.word, w.word AS context, c.n AS occurrences
FROM (SELECT word, other, sum(n)::BIGINT AS n FROM _place_counts WHERE abs(place) = 1 GROUP BY ALL) c
JOIN _words w ON w.id = c.other;

CREATE OR REPLACE VIEW contexts_by_place AS
SELECT c.word, c.place::INTEGER AS place, w.word AS context, c.n AS occurrences
FROM (SELECT word, place, other, sum(n)::BIGINT AS n FROM _place_counts GROUP BY ALL) c
JOIN _words w ON w.id = c.other;

CREATE OR REPLACE MACRO contexts_by_place_within(places) AS TABLE
SELECT c.word, c.place::INTEGER AS place, w.word AS context, c.n AS occurrences
FROM (SELECT word, place, other, count(*) AS n FROM _places(places) GROUP BY ALL) c
JOIN _words w ON w.id = c.other;

-- Words go by the stemmer '', so that the same views serve words and stems.
CREATE OR REPLACE VIEW _adjacent_classes AS
SELECT m.stemmer, a.class_id, a.others
FROM (SELECT 0 AS id, '' AS stemmer UNION ALL SELECT id, name FROM _stemmers) m JOIN _adjacent a ON a.stemmer_id = m.id;

CREATE OR REPLACE VIEW _context_members AS
SELECT stemmer, class_id, unnest(others) AS other FROM _adjacent_classes
UNION ALL
SELECT stemmer, other, class_id FROM (SELECT stemmer, class_id, unnest(others) AS other FROM _adjacent_classes)
WHERE other <> class_id;

CREATE OR REPLACE VIEW _context_sizes AS
SELECT stemmer, class_id, sum(n)::BIGINT AS size
FROM (
    SELECT stemmer, class_id, len(others) - list_contains(others, class_id)::INTEGER AS n FROM _adjacent_classes
    UNION ALL
    SELECT stemmer, other, count(*) FROM (SELECT stemmer, unnest(others) AS other FROM _adjacent_classes) GROUP BY ALL
)
GROUP BY ALL;

CREATE OR REPLACE MACRO _overlaps(names) AS TABLE
SELECT o.stemmer, o.name AS name1, n.name AS name2, o.shared, o.shared / sqrt(o.size * y.size) AS cosine
FROM (
    SELECT a.stemmer, a.name, b.class_id, any_value(a.size) AS size, count(*) AS shared
    FROM (
        SELECT *, count(*) OVER (PARTITION BY stemmer, name) AS size
        FROM query_table(names) JOIN _context_members USING (stemmer, class_id)
    ) a
    JOIN _context_members b USING (stemmer, other)
    GROUP BY ALL
) o
JOIN _context_sizes y USING (stemmer, class_id)
JOIN query_table(names) n USING (stemmer, class_id)
WHERE o.name <> n.name;

CREATE OR REPLACE VIEW _word_names AS SELECT '' AS stemmer, id AS class_id, word AS name FROM _words;

CREATE OR REPLACE VIEW _stem_names AS SELECT DISTINCT stemmer, class_id, stem AS name FROM _classes;

CREATE OR REPLACE VIEW context_overlap AS
SELECT name1 AS word1, name2 AS word2, shared, cosine FROM _overlaps('_word_names') WHERE stemmer = '';

CREATE OR REPLACE MACRO _window_members(places) AS TABLE
SELECT word, len(others) AS size, unnest(others) AS other
FROM (
    SELECT word, list(DISTINCT other) AS others
    FROM (
        SELECT w.word, unnest(t.words[greatest(t.i - places, 1):t.i - 1] || t.words[t.i + 1:t.i + places]) AS other
        FROM (SELECT words, generate_subscripts(words, 1) AS i, unnest(words) AS word_id FROM _sentences) t
        JOIN _words w ON w.id = t.word_id
    )
    GROUP BY word
);

CREATE OR REPLACE MACRO context_overlap_within(places) AS TABLE
SELECT a.word AS word1, b.word AS word2, count(*) AS shared, shared / sqrt(a.size * b.size) AS cosine
FROM _window_members(places) a JOIN _window_members(places) b USING (other)
WHERE a.word <> b.word
GROUP BY a.word, b.word, a.size, b.size;

CREATE OR REPLACE VIEW _stem_sentences AS
SELECT DISTINCT c.stemmer, c.stem, p.segment + unnest(p.sentences) AS sentence_id
FROM _classes c JOIN _postings p USING (word_id);

CREATE OR REPLACE VIEW _stem_totals AS
SELECT stemmer, class_id, sum(n) AS sentences
FROM (
    SELECT c.stemmer, c.class_id, n.sentences AS n FROM _classes c JOIN _word_parts n USING (word_id)
    UNION ALL SELECT m.name, r.class_id, -r.n FROM _repeats r JOIN _stemmers m ON m.id = r.stemmer_id
)
GROUP BY ALL;

CREATE OR REPLACE VIEW stem_dice AS
SELECT p.stemmer, p.stem1, p.stem2, 2 * p.n / (x.sentences + y.sentences) AS dice,
    14 + log2(dice) AS log_dice, p.n AS sentences
FROM (
    SELECT t.stemmer, t.stem AS stem1, c.stem AS stem2, c.class_id, count(DISTINCT t.sentence_id) AS n
    FROM (
        SELECT a.stemmer, a.stem, a.sentence_id, unnest(s.words) AS word_id
        FROM _stem_sentences a JOIN _sentences s ON s.id = a.sentence_id
    ) t
    JOIN _classes c USING (stemmer, word_id)
    WHERE t.stem <> c.stem
    GROUP BY ALL
) p
JOIN (SELECT stemmer, stem, count(*) AS sentences FROM _stem_sentences GROUP BY ALL) x
    ON x.stemmer = p.stemmer AND x.stem = p.stem1
JOIN _stem_totals y ON y.stemmer = p.stemmer AND y.class_id = p.class_id;

CREATE OR REPLACE VIEW stem_context_overlap AS
SELECT stemmer, name1 AS stem1, name2 AS stem2, shared, cosine FROM _overlaps('_stem_names');

CREATE OR REPLACE VIEW neighbourhoods AS
SELECT n.word, n.rank, l.word AS neighbour, n.score, r.name AS measure, r.stemmer, r.settings, r.stale
FROM (
    SELECT run_id, word, generate_subscripts(neighbours, 1) AS rank, unnest(neighbours) AS id,
        unnest(scores) AS score
    FROM _neighbourhoods
) n
JOIN _labels l USING (run_id, id) JOIN _results r USING (run_id);

CREATE OR REPLACE VIEW distortion AS
SELECT r.stemmer, d.rank, d.rule, d.distortion, d.words, d.frequency, d.examples, d.changed, r.settings, r.stale
FROM _distortion d JOIN _results r USING (run_id);

CREATE OR REPLACE VIEW evaluations AS
SELECT e.* EXCLUDE (run_id), r.kind AS command, r.settings, r.created, r.stale
FROM _evaluations e JOIN _results r USING (run_id);

CREATE OR REPLACE VIEW vectors AS
SELECT v.word, v.vector, r.stemmer, r.settings, r.stale FROM _vectors v JOIN _results r USING (run_id);
