"""The parts of a page: tags, tables, and charts as inline SVG. It is built as a tree, so text can only ever be text."""

import heapq
import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from morphindex.results import RankedRule

Content = Element | str | None

CHARTED_RULES = 40
_LEFT, _TOP = 44, 12
_LABEL_LENGTH = 14
# Unlike a Latin affix, one of a right-to-left script needs that direction for its hyphen to stand on the right side.
_ISOLATE = "\u2068{}\u2069"

Points = Sequence[tuple[float, float]]


def tag(name: str, /, *parts: Content, **attributes: object) -> Element:
    """An element. `class_` is written `class`, and `aria_label` is written `aria-label`."""
    given = {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items() if value is not None}
    element = Element(name, given)
    for part in parts:
        if isinstance(part, Element):
            element.append(part)
        elif part and len(element):
            element[-1].tail = (element[-1].tail or "") + part
        elif part:
            element.text = (element.text or "") + part
    return element


def isolated(texts: Iterable[str], separator: str = ", ") -> list[Content]:
    """Each text in its own direction, so that right-to-left words do not swap places with what stands beside them."""
    parts: list[Content] = [part for text in texts for part in (separator, tag("bdi", text))]
    return parts[1:]


def directed(rule: str) -> str:
    """A browser does not mirror the arrow of a rule in a right-to-left script."""
    return rule.replace("→", "←") if any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in rule) else rule


class Heading(NamedTuple):
    title: str
    numeric: bool = False


def number(value: float | None) -> Element:
    """A cell that sorts by its unrounded value."""
    shown = "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return tag("td", shown, class_="number", data_value="" if value is None else value)


def table(name: str, columns: Sequence[Heading], rows: Iterable[Element]) -> Element:
    """A table that page.js lets the reader search and sort."""
    heads = (
        tag("th", tag("button", title, type="button"), scope="col", class_="number" if numeric else None)
        for title, numeric in columns
    )
    search = tag("input", type="search", dir="auto", placeholder=f"Search the {name}", aria_label=f"Search the {name}")
    grid = tag("table", tag("thead", tag("tr", *heads)), tag("tbody", *rows))
    return tag("div", search, tag("output"), tag("div", grid, class_="scroll"), class_="listing")


def ranking_chart(ranking: Sequence[RankedRule]) -> Element:
    """A bar for each of the rules that change most text, in the order of the ranking. All have a distortion."""
    rules = sorted(heapq.nlargest(CHARTED_RULES, ranking, key=lambda rule: rule.frequency))
    width, bottom = 1100, 170
    y, marks = _axis(0, 1, width, bottom)
    step = min((width - _LEFT) / len(rules), 60)
    for at, rule in enumerate(rules):
        x, top = round(_LEFT + (at + 0.5) * step, 1), y(rule.distortion or 0)
        about = f"{rule.rule}: distortion {rule.distortion:.3f}, rank {rule.rank:,}, {rule.frequency:,} tokens"
        size = {"x": round(x - 0.36 * step, 1), "y": top, "width": round(0.72 * step, 1), "height": bottom - top}
        short = rule.rule if len(rule.rule) <= _LABEL_LENGTH else rule.rule[: _LABEL_LENGTH - 1] + "…"
        label = _ISOLATE.format(directed(short))
        place = f"translate({x + 4} {bottom + 12}) rotate(-50)"
        bar, name = tag("rect", class_="bar", **size), tag("text", label, transform=place, class_="end")
        marks.append(tag("g", tag("title", f"{about}\n{rule.examples}"), bar, name))
    return _svg(marks, width, bottom + 76, "Distortion of the rules that change most text")


def sweep_chart(lines: Mapping[str, Points], about: str) -> Element:
    """Correlation against the share of rules. Each key is a line's CSS classes."""
    width, bottom = 360, 180
    values = [value for points in lines.values() for _, value in points]
    low = math.floor(min(values) * 10) / 10
    y, marks = _axis(low, max(math.ceil(max(values) * 10) / 10, low + 0.1), width, bottom)

    def x(share: float) -> float:
        return round(_LEFT + share / 100 * (width - _LEFT - 20), 1)

    marks += [tag("text", f"{share}%", x=x(share), y=bottom + 18, class_="middle") for share in range(0, 101, 25)]
    for classes, points in lines.items():
        line = tag("polyline", points=" ".join(f"{x(share)},{y(value)}" for share, value in points))
        dots = (
            tag("circle", tag("title", f"{classes}, {share:g}%: {value:.3f}"), cx=x(share), cy=y(value), r=2.5)
            for share, value in points
        )
        marks.append(tag("g", line, *dots, class_=classes))
    return _svg(marks, width, bottom + 26, about)


def _axis(low: float, high: float, width: int, bottom: int) -> tuple[Callable[[float], float], list[Element]]:
    """The height of a value, and the grid."""

    def y(value: float) -> int:
        return round(bottom - (value - low) / (high - low) * (bottom - _TOP))

    marks = []
    for value in (low + (high - low) * at / 5 for at in range(6)):
        marks.append(tag("line", x1=_LEFT, x2=width, y1=y(value), y2=y(value)))
        marks.append(tag("text", f"{value:z.2f}", x=_LEFT - 6, y=y(value) + 4, class_="end"))
    return y, marks


def _svg(marks: list[Element], width: int, height: int, about: str) -> Element:
    return tag("svg", *marks, viewBox=f"0 0 {width} {height}", role="img", aria_label=about)
