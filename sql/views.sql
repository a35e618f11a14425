-- The public views. A word is joined before anything is grouped, so a filter on it reaches the scan.
-- Those that tell what is stale are in staleness.sql.

-- name: create
CREATE MACRO _ids(bytes, width) AS
list_transform(range(1, octet_length(bytes) + 1, width), lambda i: bytes[i:i + width - 1]::BIT::INTEGER);

CREATE VIEW snippets AS SELECT id, text FROM _snippets;

CREATE VIEW snippet_sources AS
SELECT o.snippet_id, s.name AS source, o.position, o.metadata::JSON AS metadata
FROM _origins o JOIN _sources s ON s.id = o.source_id;

CREATE VIEW tokens AS
SELECT t.snippet_id, t.sentence_id, t.position, w.word
FROM (
    SELECT snippet_id, id AS sentence_id, generate_subscripts(words, 1) AS position, unnest(words) AS word_id
    FROM _sentences
) t
JOIN _words w ON w.id = t.word_id;

CREATE VIEW _vocabulary AS
SELECT w.id, w.word, c.frequency, c.sentences
FROM _words w
JOIN (
    SELECT word_id, sum(frequency)::BIGINT AS frequency, sum(sentences)::BIGINT AS sentences
    FROM _word_counts GROUP BY word_id
) c ON c.word_id = w.id;

CREATE VIEW words AS SELECT word, frequency, sentences FROM _vocabulary;

CREATE VIEW stems AS
SELECT m.name AS stemmer, w.word, s.stem, s.rule
FROM _stems s JOIN _stemmers m ON m.id = s.stemmer_id JOIN _words w ON w.id = s.word_id;

CREATE VIEW _pair_sums AS
SELECT word, own_sentences, other, sum(n)::BIGINT AS n
FROM (
    SELECT v.word, v.sentences AS own_sentences, p.n, unnest(_ids(p.others, p.width)) AS other
    FROM _vocabulary v JOIN _pairs p ON p.word_id = v.id
)
GROUP BY ALL;

CREATE VIEW cooccurrences AS
SELECT p.word AS word1, w.word AS word2, p.n AS sentences FROM _pair_sums p JOIN _words w ON w.id = p.other;

CREATE VIEW dice AS
SELECT p.word AS word1, v.word AS word2, 2 * p.n / (p.own_sentences + v.sentences) AS dice,
    14 + log2(dice) AS log_dice, p.n AS sentences
FROM _pair_sums p JOIN _vocabulary v ON v.id = p.other;

CREATE VIEW _context_sums AS
SELECT word, other, sum(n)::BIGINT AS n
FROM (SELECT w.word, c.n, unnest(_ids(c.others, c.width)) AS other FROM _words w JOIN _contexts c ON c.word_id = w.id)
GROUP BY ALL;

CREATE VIEW contexts AS
SELECT c.word, w.word AS context, c.n AS occurrences FROM _context_sums c JOIN _words w ON w.id = c.other;

CREATE VIEW _context_sets AS
SELECT w.word, list_distinct(flatten(list(_ids(c.others, c.width)))) AS others
FROM _words w JOIN _contexts c ON c.word_id = w.id GROUP BY w.word;

CREATE VIEW _context_members AS SELECT word, len(others) AS size, unnest(others) AS other FROM _context_sets;

CREATE VIEW context_overlap AS
SELECT a.word AS word1, b.word AS word2, count(*) AS shared, shared / sqrt(a.size * b.size) AS cosine
FROM _context_members a JOIN _context_members b USING (other)
WHERE a.word <> b.word
GROUP BY a.word, b.word, a.size, b.size;

CREATE MACRO _window_members(places) AS TABLE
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

CREATE MACRO context_overlap_within(places) AS TABLE
SELECT a.word AS word1, b.word AS word2, count(*) AS shared, shared / sqrt(a.size * b.size) AS cosine
FROM _window_members(places) a JOIN _window_members(places) b USING (other)
WHERE a.word <> b.word
GROUP BY a.word, b.word, a.size, b.size;

CREATE VIEW _stem_sentences AS
SELECT DISTINCT c.stemmer, c.stem, t.id AS sentence_id
FROM (SELECT id, unnest(words) AS word_id FROM _sentences) t JOIN _classes c USING (word_id);

-- Looking classes up in one list, indexed by word id, takes a third of the time of a join and a DISTINCT.
CREATE VIEW _stem_totals AS
SELECT stemmer, class_id, count(*) AS sentences
FROM (
    SELECT m.stemmer, unnest(list_distinct(list_transform(t.words, lambda id: m.classes[id + 1]))) AS class_id
    FROM _sentences t, (
        SELECT k.stemmer, list(c.class_id ORDER BY k.word_id) AS classes
        FROM (SELECT name AS stemmer, unnest(range(next_word)) AS word_id FROM _stemmers) k
        LEFT JOIN _classes c USING (stemmer, word_id)
        GROUP BY k.stemmer
    ) m
)
GROUP BY ALL;

CREATE VIEW stem_dice AS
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

CREATE VIEW _stem_context_members AS
SELECT stemmer, stem, len(others) AS size, unnest(others) AS other
FROM (
    SELECT t.stemmer, t.stem, list(DISTINCT o.class_id) AS others
    FROM (
        SELECT s.stemmer, s.stem, unnest(_ids(c.others, c.width)) AS word_id
        FROM _classes s JOIN _contexts c USING (word_id)
    ) t
    JOIN _classes o USING (stemmer, word_id)
    GROUP BY ALL
);

CREATE VIEW stem_context_overlap AS
SELECT a.stemmer, a.stem AS stem1, b.stem AS stem2, count(*) AS shared,
    shared / sqrt(a.size * b.size) AS cosine
FROM _stem_context_members a JOIN _stem_context_members b USING (stemmer, other)
WHERE a.stem <> b.stem
GROUP BY a.stemmer, a.stem, b.stem, a.size, b.size;

CREATE VIEW neighbourhoods AS
SELECT n.word, n.rank, l.word AS neighbour, n.score, r.name AS measure, r.stemmer, r.settings, r.stale
FROM (
    SELECT run_id, word, generate_subscripts(neighbours, 1) AS rank, unnest(neighbours) AS id,
        unnest(scores) AS score
    FROM _neighbourhoods
) n
JOIN _labels l USING (run_id, id) JOIN _results r USING (run_id);

CREATE VIEW distortion AS
SELECT r.stemmer, d.rank, d.rule, d.distortion, d.words, d.frequency, d.examples, d.changed, r.settings, r.stale
FROM _distortion d JOIN _results r USING (run_id);

CREATE VIEW evaluations AS
SELECT e.* EXCLUDE (run_id), r.kind AS command, r.settings, r.created, r.stale
FROM _evaluations e JOIN _results r USING (run_id);

CREATE VIEW vectors AS
SELECT v.word, v.vector, r.stemmer, r.settings, r.stale FROM _vectors v JOIN _results r USING (run_id);
