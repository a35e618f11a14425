# quanteda's side of corpus_tools.py. Usage: Rscript quanteda_runs.R TASK TOKENS.rds ARGUMENT
suppressPackageStartupMessages(library(quanteda))
arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[1]
word <- arguments[3]

if (task == "prepare") {
    records <- jsonlite::stream_in(file(arguments[3]), pagesize = 50000, verbose = FALSE)
    found <- tokens(corpus(records), remove_punct = TRUE, remove_symbols = TRUE, split_hyphens = TRUE)
    saveRDS(tokens_tolower(found), arguments[2], compress = FALSE)
    quit()
}

found <- readRDS(arguments[2])
if (task == "concordance") {
    print(head(kwic(found, phrase(word), valuetype = "fixed", case_insensitive = FALSE), 25))
} else if (task == "collocates") {
    near <- tokens_select(found, word, valuetype = "fixed", case_insensitive = FALSE, window = 5)
    together <- table(unlist(unclass(near), use.names = FALSE))
    words <- types(near)[as.integer(names(together))]
    frequency <- setNames(tabulate(unlist(unclass(found), use.names = FALSE)), types(found))
    print(head(sort(14 + log2(2 * as.vector(together) / (frequency[words] + frequency[word])), decreasing = TRUE), 50))
} else if (task == "trend") {
    hits <- ntoken(tokens_select(found, word, valuetype = "fixed", case_insensitive = FALSE))
    print(1e6 * rowsum(hits, found$year) / rowsum(ntoken(found), found$year))
} else if (task == "keywords") {
    # quanteda.textstats is not on conda-forge, so G² is worked out here from the same grouped matrix.
    counts <- as.matrix(dfm(tokens_group(found, found$year >= 2010), tolower = FALSE))
    cells <- rbind(counts, rowSums(counts) - counts)
    expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
    g2 <- 2 * colSums(cells * log(cells / rbind(expected, rowSums(counts) - expected)), na.rm = TRUE)
    print(head(sort(g2[counts["TRUE", ] > expected["TRUE", ]], decreasing = TRUE), 50))
}
