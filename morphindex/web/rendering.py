"""The templates that `serve` and `report` share, and what they may call. All that they print is escaped."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from morphindex.files.overrides import overrides_path
from morphindex.morphology.decisions import ruling_on
from morphindex.settings import Default
from morphindex.text.languages import RIGHT_TO_LEFT_SIGNS, right_to_left, scripts
from morphindex.text.number_styles import COLUMN_STYLES, count, share
from morphindex.web import charts, proposals
from morphindex.web.views import MAX_SHOWN, MAX_TEXT

_RIGHT_TO_LEFT = {"ARABIC", "HEBREW", "THAANA"}
_RIGHTWARD_RUN = re.compile(f"([{RIGHT_TO_LEFT_SIGNS}][{RIGHT_TO_LEFT_SIGNS}\u200c| ]*(?<! ))")
_FOR_A_TERMINAL = re.compile(r"(?:^|[ `(])--[a-z]")


def render(template: str, lang: str, **values: Any) -> str:
    """`lang` is that of the corpus. The page around it is English."""
    direction = "rtl" if _RIGHT_TO_LEFT & set(scripts(lang)) else "ltr"
    return _environment().get_template(f"{template}.html").render(lang=lang, direction=direction, **values)


@cache
def _environment() -> Environment:
    found = Environment(
        loader=PackageLoader("morphindex.web"), autoescape=True, auto_reload=False, trim_blocks=True, lstrip_blocks=True
    )
    found.filters |= {
        "count": count,
        "share": lambda value: share(round(value, 2)),
        "figure": _figure,
        "pieces": _pieces,
        "isolated": _isolated,
        "directed": _directed,
        "without_options": _without_options,
    }
    found.globals |= {
        "charts": charts,
        "proposals": proposals,
        "ruling_on": ruling_on,
        "overrides_path": overrides_path,
        "zip": zip,
        "defaults": Default,
        "version": version("morphindex"),
        "max_shown": MAX_SHOWN,
        "max_text": MAX_TEXT,
    }
    return found


def _figure(value: float | None, column: str = "") -> str:
    return "–" if value is None else COLUMN_STYLES.get(column, "{:z.3f}".format)(value)


def _pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """Each run between spaces: the signs before its word, the word, and the rest. One without a letter has no word."""
    for run in re.findall(r"\s*\S+|\s+", text):
        inner = [at for at, sign in enumerate(run) if unicodedata.category(sign)[0] in "LMN"]
        if any(map(str.isalpha, run)):
            yield run[: inner[0]], run[inner[0] : inner[-1] + 1], run[inner[-1] + 1 :]
        else:
            yield run, "", ""


def _directed(rule: str) -> str:
    """A browser does not mirror the arrow of a rule in a right-to-left script."""
    return rule.replace("→", "←") if right_to_left(rule) else rule


def _isolated(message: object) -> Markup:
    """English with right-to-left words in it, which would otherwise swap places with the signs beside them."""
    parts = _RIGHTWARD_RUN.split(str(message))
    return Markup().join(Markup("<bdi>{}</bdi>").format(part) if at % 2 else part for at, part in enumerate(parts))


def _without_options(note: str) -> str:
    """Without its sentences on the options of the command line."""
    return " ".join(own for own in re.split(r"(?<=\.) ", note) if not _FOR_A_TERMINAL.search(own))
