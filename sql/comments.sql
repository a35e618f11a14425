-- What a DuckDB client shows for each public view and column.

-- name: create
COMMENT ON VIEW snippets IS 'The texts of the corpus, each once';
COMMENT ON COLUMN snippets.id IS 'A number, in order of arrival';
COMMENT ON COLUMN snippets.text IS 'The text as it arrived, trimmed';

COMMENT ON VIEW snippet_sources IS 'Each source that a snippet came from';
COMMENT ON COLUMN snippet_sources.snippet_id IS 'The snippet, as in snippets.id';
COMMENT ON COLUMN snippet_sources.source IS 'The full path of a file, or the name that it was given';
COMMENT ON COLUMN snippet_sources.position IS 'The line on which the record starts, or its number where lines do not tell';
COMMENT ON COLUMN snippet_sources.metadata IS 'The other fields of the record, as JSON';

COMMENT ON VIEW tokens IS 'Every token of every sentence';
COMMENT ON COLUMN tokens.snippet_id IS 'The snippet, as in snippets.id';
COMMENT ON COLUMN tokens.sentence_id IS 'A number, unique in the index and rising through a snippet';
COMMENT ON COLUMN tokens.position IS 'The place in the sentence, from 1';
COMMENT ON COLUMN tokens.word IS 'A normalised word';

COMMENT ON VIEW postings IS 'The rows of tokens, found by their word without reading the other sentences';
COMMENT ON COLUMN postings.word IS 'A normalised word; filter on it';
COMMENT ON COLUMN postings.snippet_id IS 'The snippet, as in snippets.id';
COMMENT ON COLUMN postings.sentence_id IS 'The sentence, as in tokens.sentence_id';
COMMENT ON COLUMN postings.position IS 'The place in the sentence, from 1';

COMMENT ON VIEW words IS 'The vocabulary';
COMMENT ON COLUMN words.word IS 'A normalised word';
COMMENT ON COLUMN words.frequency IS 'Tokens';
COMMENT ON COLUMN words.sentences IS 'Sentences that contain it';

COMMENT ON VIEW morphology IS 'What analyse, or any use of the learned stemmer, has stored';
COMMENT ON COLUMN morphology.word IS 'A normalised word';
COMMENT ON COLUMN morphology.lemma IS 'The word that it is a form of';
COMMENT ON COLUMN morphology.family IS 'Shared by the lemmas that are derived from each other and keep their meaning';
COMMENT ON COLUMN morphology.parts IS 'The lemmas of a compound, in order; empty for a simple word';
COMMENT ON COLUMN morphology.via IS 'The evidence for those three';
COMMENT ON COLUMN morphology.stemmer IS 'learned, learned:none or learned:table:FILE';
COMMENT ON COLUMN morphology.stale IS 'True once anything that it was made from has changed';

COMMENT ON VIEW stemmers IS 'The stemmers whose stems are stored';
COMMENT ON COLUMN stemmers.stemmer IS 'The name of the stemmer';
COMMENT ON COLUMN stemmers.version IS 'The version that made the stems';
COMMENT ON COLUMN stemmers.stale IS 'True once there are new words, or what it was made from has changed; its next use renews it';

COMMENT ON VIEW stems IS 'The stem of each word, for each stored stemmer';
COMMENT ON COLUMN stems.stemmer IS 'The name of the stemmer';
COMMENT ON COLUMN stems.word IS 'A normalised word';
COMMENT ON COLUMN stems.stem IS 'Its stem';
COMMENT ON COLUMN stems.rule IS 'The edit from word to stem; null if they are equal';

COMMENT ON VIEW cooccurrences IS 'Pairs of different words that share a sentence, in both directions';
COMMENT ON COLUMN cooccurrences.word1 IS 'A word; filter on this one';
COMMENT ON COLUMN cooccurrences.word2 IS 'Another word';
COMMENT ON COLUMN cooccurrences.sentences IS 'Sentences that contain both';

COMMENT ON VIEW contexts IS 'The words directly before or after each word, within a sentence';
COMMENT ON COLUMN contexts.word IS 'A normalised word';
COMMENT ON COLUMN contexts.context IS 'An adjacent word';
COMMENT ON COLUMN contexts.occurrences IS 'How often it stands beside the word';

COMMENT ON VIEW contexts_by_place IS 'The words at each of the two places before and after a word, within a sentence';
COMMENT ON COLUMN contexts_by_place.word IS 'A normalised word; filter on it';
COMMENT ON COLUMN contexts_by_place.place IS '-2 or -1 before the word, 1 or 2 after it';
COMMENT ON COLUMN contexts_by_place.context IS 'The word at that place';
COMMENT ON COLUMN contexts_by_place.occurrences IS 'How often it stands there';

COMMENT ON VIEW dice IS 'The Dice coefficient of the pairs in cooccurrences';
COMMENT ON COLUMN dice.word1 IS 'A word; filter on this one';
COMMENT ON COLUMN dice.word2 IS 'Another word';
COMMENT ON COLUMN dice.dice IS '2 * sentences with both / (sentences with one + sentences with the other)';
COMMENT ON COLUMN dice.log_dice IS '14 + log2(dice), the logDice of lexicographers';
COMMENT ON COLUMN dice.sentences IS 'Sentences that contain both';

COMMENT ON VIEW context_overlap IS 'Pairs of different words that share a context, at window 1';
COMMENT ON COLUMN context_overlap.word1 IS 'A word; filter on this one';
COMMENT ON COLUMN context_overlap.word2 IS 'Another word';
COMMENT ON COLUMN context_overlap.shared IS 'Distinct contexts that both have';
COMMENT ON COLUMN context_overlap.cosine IS 'shared / sqrt(product of the sizes of the two context sets)';

COMMENT ON VIEW stem_dice IS 'dice over stems, for each stemmer that is not stale';
COMMENT ON COLUMN stem_dice.stemmer IS 'The name of the stemmer';
COMMENT ON COLUMN stem_dice.stem1 IS 'A stem; filter on this one';
COMMENT ON COLUMN stem_dice.stem2 IS 'Another stem';
COMMENT ON COLUMN stem_dice.dice IS '2 * sentences with both / (sentences with one + sentences with the other)';
COMMENT ON COLUMN stem_dice.log_dice IS '14 + log2(dice), the logDice of lexicographers';
COMMENT ON COLUMN stem_dice.sentences IS 'Sentences that contain both';

COMMENT ON VIEW stem_context_overlap IS 'context_overlap over stems, for each stemmer that is not stale';
COMMENT ON COLUMN stem_context_overlap.stemmer IS 'The name of the stemmer';
COMMENT ON COLUMN stem_context_overlap.stem1 IS 'A stem; filter on this one';
COMMENT ON COLUMN stem_context_overlap.stem2 IS 'Another stem';
COMMENT ON COLUMN stem_context_overlap.shared IS 'Distinct contexts that both have';
COMMENT ON COLUMN stem_context_overlap.cosine IS 'shared / sqrt(product of the sizes of the two context sets)';

COMMENT ON VIEW neighbourhoods IS 'What materialize neighbourhoods stored';
COMMENT ON COLUMN neighbourhoods.word IS 'A word, or a stem';
COMMENT ON COLUMN neighbourhoods.rank IS '1 for the nearest';
COMMENT ON COLUMN neighbourhoods.neighbour IS 'The neighbour';
COMMENT ON COLUMN neighbourhoods.score IS 'Its score';
COMMENT ON COLUMN neighbourhoods.measure IS 'The measure that chose it';
COMMENT ON COLUMN neighbourhoods.stemmer IS 'The name of the stemmer; null where none was used';
COMMENT ON COLUMN neighbourhoods.settings IS 'The options that it was computed with, as JSON';
COMMENT ON COLUMN neighbourhoods.stale IS 'True once anything that it was made from has changed';

COMMENT ON VIEW distortion IS 'The rules of a stemmer, least harmful first';
COMMENT ON COLUMN distortion.stemmer IS 'The name of the stemmer';
COMMENT ON COLUMN distortion.rank IS '1 for the least harmful';
COMMENT ON COLUMN distortion.rule IS 'The edit from word to stem';
COMMENT ON COLUMN distortion.distortion IS 'From 0 to 1; null without evidence';
COMMENT ON COLUMN distortion.words IS 'Words that gave evidence';
COMMENT ON COLUMN distortion.frequency IS 'Their tokens';
COMMENT ON COLUMN distortion.examples IS 'Its most frequent merges';
COMMENT ON COLUMN distortion.changed IS 'All the words that the rule changes';
COMMENT ON COLUMN distortion.settings IS 'The options that it was computed with, as JSON';
COMMENT ON COLUMN distortion.stale IS 'True once anything that it was made from has changed';

COMMENT ON VIEW evaluations IS 'What evaluate and sweep stored';
COMMENT ON COLUMN evaluations.dataset IS 'The rated set';
COMMENT ON COLUMN evaluations.measure IS 'The measure';
COMMENT ON COLUMN evaluations.stemmer IS 'The name of the stemmer; null where none was used';
COMMENT ON COLUMN evaluations.rules IS 'The percentage of rules applied';
COMMENT ON COLUMN evaluations.apply_to IS 'targets, contexts or both';
COMMENT ON COLUMN evaluations.pairs IS 'Rated rows';
COMMENT ON COLUMN evaluations.covered IS 'Rows that were scored';
COMMENT ON COLUMN evaluations.pearson IS 'Pearson correlation; null if undefined';
COMMENT ON COLUMN evaluations.pearson_low IS 'Start of its 95% bootstrap interval';
COMMENT ON COLUMN evaluations.pearson_high IS 'End of its 95% bootstrap interval';
COMMENT ON COLUMN evaluations.spearman IS 'Spearman correlation; null if undefined';
COMMENT ON COLUMN evaluations.spearman_low IS 'Start of its 95% bootstrap interval';
COMMENT ON COLUMN evaluations.spearman_high IS 'End of its 95% bootstrap interval';
COMMENT ON COLUMN evaluations.difference IS 'evaluate: from the best row for the set; sweep: from no stemming';
COMMENT ON COLUMN evaluations.significant IS 'Whether the difference is more than noise, at the 5% level';
COMMENT ON COLUMN evaluations.missing IS 'The rated words that were not covered';
COMMENT ON COLUMN evaluations.command IS 'evaluate or sweep';
COMMENT ON COLUMN evaluations.settings IS 'The options that it was computed with, as JSON';
COMMENT ON COLUMN evaluations.created IS 'When it was stored, in UTC';
COMMENT ON COLUMN evaluations.stale IS 'True once anything that it was made from has changed';

COMMENT ON VIEW vectors IS 'What materialize vectors stored';
COMMENT ON COLUMN vectors.word IS 'A normalised word';
COMMENT ON COLUMN vectors.vector IS 'Its vector, of length 1';
COMMENT ON COLUMN vectors.stemmer IS 'The name of the stemmer; null where none was used';
COMMENT ON COLUMN vectors.settings IS 'The options that it was computed with, as JSON';
COMMENT ON COLUMN vectors.stale IS 'True once anything that it was made from has changed';

COMMENT ON MACRO TABLE context_overlap_within IS 'context_overlap at any window: FROM context_overlap_within(3)';
COMMENT ON MACRO TABLE contexts_by_place_within IS 'contexts_by_place for any span: FROM contexts_by_place_within(5)';
