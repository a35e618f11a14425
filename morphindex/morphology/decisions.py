"""Adding a decision to the overrides, and taking it out again. Every other line keeps its bytes."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from morphindex.errors import InputError, OptionError, explaining_paths
from morphindex.files.lists import checked_words
from morphindex.files.overrides import REVIEWED, decision_in, overrides_from, overrides_path, read_decisions
from morphindex.files.serialising import CONTROL
from morphindex.files.writing import replacing
from morphindex.results import Decision, Table
from morphindex.store import locks
from morphindex.store.index_file import IndexFile

_PAIRING = ("together", "apart")


def decisions(file: IndexFile) -> Table[Decision]:
    return Table.of(Decision, read_decisions(overrides_path(file.path), file.header().language))


def subject(verb: str, words: Sequence[str]) -> frozenset[str] | str:
    """What a decision is about: some words that may match, or the parts of one."""
    return frozenset(words) if verb in _PAIRING else words[0]


def ruling_on(verb: str, words: Sequence[str], made: Iterable[Decision]) -> Decision | None:
    """The line that settles the same question as this decision would. One that was typed comes first."""
    if verb in _PAIRING:
        found = (own for own in made if own.verb in _PAIRING and set(words) <= set(own.words))
    else:
        found = (own for own in made if own.verb not in _PAIRING and words[0] in _divided(own))
    return min(found, key=lambda own: own.reviewed, default=None)


def _divided(decision: Decision) -> tuple[str, ...]:
    return decision.words[:1] if decision.verb == "split" else decision.words


def decide(file: IndexFile, verb: str, words: Sequence[str]) -> Table[Decision]:
    """It takes the place of an earlier one from the review on the same words."""

    def changed(made: list[Decision], new: Decision, path: Path) -> list[Decision]:
        about = subject(new.verb, new.words)
        kept = [own for own in made if not own.reviewed or subject(own.verb, own.words) != about]
        overrides_from(kept, path)
        try:
            overrides_from([*kept, new], path)
        except InputError:
            raise OptionError(
                f"`{new.verb} {' '.join(new.words)}` contradicts the decisions in {path}. Undo or edit those first."
            ) from None
        return [*kept, new]

    return _rewritten(file, verb, words, changed)


def undo(file: IndexFile, verb: str, words: Sequence[str]) -> Table[Decision]:
    def changed(made: list[Decision], old: Decision, path: Path) -> list[Decision]:
        same = [own for own in made if (own.verb, set(own.words)) == (old.verb, set(old.words))]
        if same and not any(own.reviewed for own in same):
            raise InputError(path, "this was typed by hand, so only an editor takes it out.", same[0].line)
        return [own for own in made if not (own.reviewed and own in same)]

    return _rewritten(file, verb, words, changed)


def _rewritten(
    file: IndexFile,
    verb: str,
    words: Sequence[str],
    changed: Callable[[list[Decision], Decision, Path], list[Decision]],
) -> Table[Decision]:
    """`changed` gives the decisions to keep, from those in the file and the one that was asked for."""
    path, lang = overrides_path(file.path), file.header().language
    asked = _asked(verb, checked_words(words), path, lang)
    with locks.turn(path, file.wait), explaining_paths():
        old, made = _bytes_of(path), list(read_decisions(path, lang))
        kept = changed(made, asked, path)
        if kept != made:
            dropped, ending = {own.line for own in set(made).difference(kept)}, b"\r\n" if b"\r\n" in old else b"\n"
            new = b"".join(line for at, line in enumerate(old.splitlines(keepends=True), 1) if at not in dropped)
            if asked in kept:
                new += ending * (new[-1:] not in b"\r\n") + _line(asked.verb, asked.words).encode() + ending
            if path.exists() and not os.access(path, os.W_OK):
                raise OptionError(f"{path} is read-only, so nothing was saved.")
            if _bytes_of(path) != old:
                raise OptionError(f"{path} has just been edited, so nothing was saved. Decide again.")
            with replacing(path.resolve()) as draft:
                draft.write_bytes(new)
        return Table.of(Decision, read_decisions(path, lang))


def _asked(verb: str, words: list[str], path: Path, lang: str) -> Decision:
    """As the file would give it back, with the line number 0."""
    line = _line(verb, words)
    try:
        found = decision_in(line, 0, path, lang)
    except InputError:
        found = None
    is_text = not CONTROL.search(line) and line.encode(errors="ignore").decode() == line
    if not (found and is_text and found.reviewed and (found.verb, len(found.words)) == (verb, len(words))):
        raise OptionError(
            f"{line.rpartition('  #')[0][:100]!r} is no decision. Give together or apart and two words, split and a "
            'word and its parts, or whole and a word. A word can have no space, and none of # , ; | ".'
        )
    return found


def _line(verb: str, words: Sequence[str]) -> str:
    return f"{verb} {' '.join(words)}  # {REVIEWED}"


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
