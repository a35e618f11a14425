"""The commands that compare words."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from morphindex.cli.options import (
    ApplyTo,
    Db,
    Encoding,
    Measures,
    MinCount,
    Output,
    Rules,
    ScoreBy,
    SelectBy,
    Size,
    StemmerName,
    Theta,
    Vocabulary,
    Window,
    index_at,
    measure_options,
)
from morphindex.cli.output import Format, right_to_left, show, show_sections
from morphindex.errors import OptionError
from morphindex.options import refuse_idle


def similar(
    words: Annotated[list[str] | None, Argument(metavar="W1 W2", help="The two words.")] = None,
    pairs: Annotated[str | None, Option(metavar="FILE", help="Two words a line, or - for stdin.")] = None,
    measure: Measures = None,
    n: Size = None,
    window: Window = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    stemmer: StemmerName = None,
    rules: Rules = None,
    apply_to: ApplyTo = None,
    select_by: SelectBy = None,
    score_by: ScoreBy = None,
    theta: Theta = None,
    encoding: Encoding = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Tell how similar two words are.

    Example: morphindex similar car automobile
    """
    options = measure_options(locals())
    if pairs and not words:
        show(index_at(db).similar_pairs(pairs, measure, encoding=encoding, **options), form)
    elif words and len(words) == 2 and not pairs:
        refuse_idle("without a file of pairs", {"encoding": encoding})
        show(index_at(db).similar(words[0], words[1], measure, **options), form)
    else:
        raise OptionError("Give either two words or --pairs FILE, such as: morphindex similar car automobile")


def neighbours(
    word: Annotated[str, Argument(help="The word.")],
    measure: Annotated[str, Option(metavar="dice|context|similarity|vector", help="What to rank by.")] = "dice",
    hide_inflections: Annotated[bool, Option("--hide-inflections", help="Leave out the word's own forms.")] = False,
    n: Size = None,
    window: Window = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    stemmer: StemmerName = None,
    rules: Rules = None,
    apply_to: ApplyTo = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """List the words most like a word.

    Example: morphindex neighbours car -n 20 --measure similarity
    """
    show(index_at(db).neighbours(word, measure, hide_inflections=hide_inflections, **measure_options(locals())), form)


def explain(
    word1: Annotated[str, Argument(metavar="W1")],
    word2: Annotated[str, Argument(metavar="W2")],
    limit: Annotated[int, Option(help="Contexts of each kind.")] = 10,
    n: Size = None,
    window: Window = None,
    min_count: MinCount = None,
    vocabulary: Vocabulary = None,
    stemmer: StemmerName = None,
    rules: Rules = None,
    apply_to: ApplyTo = None,
    select_by: SelectBy = None,
    score_by: ScoreBy = None,
    theta: Theta = None,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Show the counts, contexts and sentences behind two words' scores.

    Example: morphindex explain tea coffee
    """
    evidence = index_at(db).explain(word1, word2, limit=limit, **measure_options(locals()))
    show_sections(evidence, form, {"value": "both", "first": word1, "second": word2})


def concordance(
    word: Annotated[str, Argument(help="The keyword.")],
    other: Annotated[str | None, Argument(help="A second word that the sentence must have.")] = None,
    stemmer: Annotated[str | None, Option(help="Match every form with the same stem, such as by snowball.")] = None,
    limit: Annotated[int, Option(help="Lines to show.")] = 25,
    width: Annotated[int, Option(help="Characters on each side.")] = 50,
    db: Db = None,
    form: Output = Format.table,
) -> None:
    """Show a word, a stem or a pair in context.

    Example: morphindex concordance animal --stemmer snowball
    """
    lines = index_at(db).concordance(word, other, stemmer=stemmer, limit=limit, width=width)
    if form is Format.table and lines and all(right_to_left(line.word) for line in lines):
        # What comes before the keyword is read first, so it goes to its right.
        mirrored = tuple(line._replace(left=line.right, right=line.left) for line in lines)
        lines = replace(lines, rows=mirrored)
    show(lines, form, right=("left",))
