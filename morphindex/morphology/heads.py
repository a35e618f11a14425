"""A lexicon's rules can take a compound's head for an ending: simplemma reads Finnish aamukalja as a form of aamu."""

from morphindex.morphology.cuts import SHORTEST_STEM
from morphindex.morphology.lemma_lexicon import LemmaLexicon


def keeping_heads(lexicon: LemmaLexicon) -> LemmaLexicon:
    """The same lexicon, without the guesses that drop one of its lemmas from the end of a word."""

    def guess(word: str) -> str | None:
        if not (lemma := lexicon.guess(word)) or lemma.startswith(word):
            return lemma
        shared = next((at for at, pair in enumerate(zip(word, lemma, strict=False)) if pair[0] != pair[1]), len(lemma))
        # The guess can share a letter with the head, or change the modifier's last one.
        tails = (word[at:] for at in range(max(shared - 1, SHORTEST_STEM), shared + 2))
        return None if any(len(tail) >= SHORTEST_STEM and tail in lexicon.entries(tail) for tail in tails) else lemma

    return lexicon._replace(guess=guess)
