"""What a rule gives: one token that holds a word's terms, such as `damenfahrrad/dam_fahrrad+fahrra`.

That is its lemma, its families, and the starts of its later parts. A plain stem stands for both lemma and family.
"""

from collections.abc import Sequence

# Ends a label that no word outside the rules may reach. Tokenisers drop it, so no stem has it.
MARK = "~"
# Looks like an underscore, but is a letter, so the filter that cuts a label apart keeps it.
GLUE = "\u02cd"
# Ends the key of a rule for a stem, which serves all words that the fallback gives that stem.
STEM_END = "-"


def label_of(lemma: str, families: Sequence[str], pieces: Sequence[str]) -> str:
    if len(families) == 1 and families[0] == lemma:
        return lemma
    return "+".join([f"{lemma}/{'_'.join(families)}", *pieces])


def families_in(label: str) -> tuple[str, ...]:
    _, slash, rest = label.partition("/")
    return tuple(rest.partition("+")[0].split("_")) if slash else (label,)
