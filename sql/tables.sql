-- The stored tables. They are private: users read the views. A change here needs a new format version.
-- morphology.sql, staleness.sql, sources.sql and harvest.sql add their own.

-- name: create
CREATE TABLE _index (
    format_version INTEGER, language VARCHAR, keep_duplicates BOOLEAN, text_rules VARCHAR,
    corpus_version BIGINT DEFAULT 0,
    -- Ids are never used twice, so a stored result cannot come to name another word.
    next_word INTEGER DEFAULT 0, next_snippet BIGINT DEFAULT 1, next_sentence BIGINT DEFAULT 1
);
CREATE TABLE _sources (id INTEGER, name VARCHAR);
CREATE TABLE _snippets (id BIGINT, digest_high BIGINT, digest_low BIGINT, text VARCHAR USING COMPRESSION zstd);
-- The long snippets that have markup, without it. Under text rules 1 there are none.
CREATE TABLE _plain_snippets (id BIGINT, text VARCHAR USING COMPRESSION zstd);
CREATE TABLE _origins (snippet_id BIGINT, source_id INTEGER, position BIGINT, metadata VARCHAR);
-- Naming a column's compression spares DuckDB the trial of all the others.
-- `start` is the byte offset of a sentence in its snippet without markup. Under text rules 1 it is null.
CREATE TABLE _sentences (id BIGINT, snippet_id BIGINT, words INTEGER[] USING COMPRESSION bitpacking, start INTEGER);
CREATE TABLE _words (id INTEGER, word VARCHAR USING COMPRESSION uncompressed);

-- A stemmer has stemmed every word with id < next_word, and has counted its classes in the segments before
-- next_sentence. Words with one stem share a class_id.
CREATE TABLE _stemmers (id INTEGER, name VARCHAR, version VARCHAR, next_word INTEGER, next_sentence BIGINT);
CREATE TABLE _stems (
    stemmer_id INTEGER, word_id INTEGER, class_id INTEGER, stem VARCHAR USING COMPRESSION uncompressed, rule VARCHAR
);

-- One run is one stored result: what made it, and from which version of the corpus.
CREATE TABLE _runs (
    id INTEGER, kind VARCHAR, name VARCHAR, stemmer VARCHAR, settings VARCHAR, corpus_version BIGINT,
    created TIMESTAMP
);
CREATE TABLE _neighbourhoods (
    run_id INTEGER, word VARCHAR, neighbours INTEGER[], scores DOUBLE[] USING COMPRESSION uncompressed
);
CREATE TABLE _labels (run_id INTEGER, id INTEGER, word VARCHAR);
CREATE TABLE _distortion (
    run_id INTEGER, rank INTEGER, rule VARCHAR, distortion DOUBLE, words BIGINT, frequency BIGINT,
    examples VARCHAR, changed BIGINT
);
CREATE TABLE _evaluations (
    run_id INTEGER, dataset VARCHAR, measure VARCHAR, stemmer VARCHAR, rules DOUBLE, apply_to VARCHAR,
    pairs INTEGER, covered INTEGER, pearson DOUBLE, pearson_low DOUBLE, pearson_high DOUBLE,
    spearman DOUBLE, spearman_low DOUBLE, spearman_high DOUBLE, difference DOUBLE, significant BOOLEAN,
    missing VARCHAR[]
);
CREATE TABLE _vectors (run_id INTEGER, word VARCHAR, vector FLOAT[] USING COMPRESSION uncompressed);

-- name: counts
-- All that is made by counting sentences. A long row of a word is cut into several lists.
-- A segment holds the sentences with id >= its id and < its stop.
CREATE TABLE _segments (id BIGINT, stop BIGINT, tokens BIGINT);
CREATE TABLE _word_counts (segment BIGINT, word_id INTEGER, frequency BIGINT, sentences BIGINT);
-- The sums of _word_counts over the segments before `stop`, which is the same in every row. A small index has none.
CREATE TABLE _word_totals (stop BIGINT, word_id INTEGER, frequency BIGINT, sentences BIGINT);
-- A word's sentences, as their ids less the segment's. `counted` is 1 if _counts has the word in this segment.
CREATE TABLE _postings (
    segment BIGINT, word_id INTEGER, counted TINYINT, sentences INTEGER[] USING COMPRESSION bitpacking
);
-- For a frequent word, how often each other one stands at a place from it, or at place 0 shares a sentence with it.
CREATE TABLE _counts (
    segment BIGINT, place TINYINT, word_id INTEGER,
    others INTEGER[] USING COMPRESSION bitpacking, counts INTEGER[] USING COMPRESSION bitpacking
);
-- Each pair of classes that stand side by side, once: in its first segment, under the larger id. Stemmer 0 has each
-- word as its own class.
CREATE TABLE _adjacent (
    segment BIGINT, stemmer_id INTEGER, class_id INTEGER, others INTEGER[] USING COMPRESSION bitpacking
);
-- By how much the sentences of a class's words, added up, exceed those of the class.
CREATE TABLE _repeats (segment BIGINT, stemmer_id INTEGER, class_id INTEGER, n BIGINT);
-- A digest of the word ids of each distinct sentence of a segment.
CREATE TABLE _digests (segment BIGINT, digest BIGINT USING COMPRESSION uncompressed);
-- The sentences that equal an earlier one, in this segment or another, as their ids less the segment's.
CREATE TABLE _copies (segment BIGINT, sentences INTEGER[] USING COMPRESSION bitpacking);
-- Their share of _word_counts, and of _counts.
CREATE TABLE _copied_words (segment BIGINT, word_id INTEGER, frequency BIGINT, sentences BIGINT);
CREATE TABLE _copied_counts (
    segment BIGINT, place TINYINT, word_id INTEGER,
    others INTEGER[] USING COMPRESSION bitpacking, counts INTEGER[] USING COMPRESSION bitpacking
);
-- A digest of the first words, and one of the last, of each sentence that is no copy.
CREATE TABLE _edges (
    segment BIGINT, sentence INTEGER USING COMPRESSION bitpacking, edge INTEGER USING COMPRESSION bitpacking
);
-- The sentences with an edge that many have or had, side by side, so that a query reads them at once.
CREATE TABLE _refrains (id BIGINT, words INTEGER[] USING COMPRESSION bitpacking);

-- name: start
INSERT INTO _index (format_version, language, keep_duplicates, text_rules)
VALUES ($format_version, $language, $keep_duplicates, $text_rules);

-- name: header
SELECT * FROM _index;

-- name: advance
UPDATE _index SET
    corpus_version = corpus_version + 1, next_word = next_word + $words,
    next_snippet = next_snippet + $snippets, next_sentence = next_sentence + $sentences;
