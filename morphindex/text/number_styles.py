"""How numbers are written for people, in a terminal and on a page."""

from collections.abc import Callable

type NumberStyle = Callable[[float], str]


def plain(value: float) -> str:
    """A year, id or rank as it is, and a score to four decimals."""
    if isinstance(value, int):
        return str(value)
    return f"{value:.4f}" if value == 0 or abs(value) >= 0.0009995 else f"{value:.2e}"


def count(value: float) -> str:
    return f"{value:,.0f}" if isinstance(value, float) else f"{value:,}"


def two_decimals(value: float) -> str:
    return count(value) if isinstance(value, int) else f"{value:z.2f}"


def percent(value: float) -> str:
    """Of a number from 0 to 100."""
    return f"{value:g}%"


def share(value: float) -> str:
    """Of a number from 0 to 1."""
    return percent(round(100 * value, 1))


# By the name of a column. Any other is `plain`, but for `low` and `high`, which go as the column before them.
COLUMN_STYLES: dict[str, NumberStyle] = {
    name: style
    for style, names in (
        (count, "frequency frequency1 frequency2 against_frequency reference together together1 together2"),
        (count, "snippets tokens words changed pairs covered hapaxes wins losses traffic hits_before hits_after"),
        (two_decimals, "per_million log_likelihood log_ratio log_dice mi t_score score1 score2"),
        (percent, "rules"),
        (share, "change share"),
    )
    for name in names.split()
}
