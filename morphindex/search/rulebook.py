"""The rules that lead an engine from its fallback's stems to our classes, and those of them that fit a size."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from morphindex.search.fallback import Fallback
from morphindex.search.labels import GLUE, MARK, STEM_END, families_in, label_of
from morphindex.search.members import Member
from morphindex.text.normalisation import is_plain

Rules = dict[str, str]  # the label of each token, and of each stem


class RuleStyle(NamedTuple):
    mark: str = MARK
    by_stem: bool = False  # whether the engine looks up the fallback's stem too
    every_word: bool = False  # whether a rule that changes nothing is written
    joins_only: bool = False
    for_prefixes: bool = False  # whether the prefix of a query goes through the rules, which must not lengthen it


class RuleGroup(NamedTuple):
    """For the forms of one lemma that have one stem. To take only some would part what the fallback unites."""

    tokens: int
    rules: Rules


class Rulebook(NamedTuple):
    groups: list[RuleGroup]
    skipped: list[str]  # words that the engine would not see as one token, most frequent first
    merged: list[str]  # words that the engine spells like a more frequent word of another class

    def within(self, size: int | None, bytes_of: Callable[[Rules], int]) -> tuple[Rules, float]:
        """As many as fit, by the tokens that they change for each byte, and their share of all such tokens."""
        groups = self.groups
        if size is not None:
            groups = sorted(groups, key=lambda own: -own.tokens / sum(map(len, (*own.rules, *own.rules.values()))))
            counts = range(1, _most_within(groups, size) + 1)
            groups = groups[: bisect(counts, size, key=lambda count: bytes_of(_united(groups[:count])))]
        total = sum(group.tokens for group in self.groups)
        return _united(groups), sum(group.tokens for group in groups) / total if total else 1


def _most_within(groups: list[RuleGroup], size: int) -> int:
    """How many of the first groups could fit, if a rule took only its key and one more byte."""
    keys, letters = set[str](), 0
    for count, group in enumerate(groups):
        letters += sum(len(key) + 1 for key in group.rules if key not in keys)
        keys.update(group.rules)
        if letters > size or count == size // 4:
            return count
    return len(groups)


def _united(groups: Iterable[RuleGroup]) -> Rules:
    return {key: label for group in groups for key, label in group.rules.items()}


def rulebook(
    members: Iterable[Member], tokens_of: Callable[[str], list[str]], fallback: Fallback, style: RuleStyle
) -> Rulebook:
    """`tokens_of` gives the engine's token for a word, then any that its capitals give; or none, to skip the word."""
    owners: dict[str, Member] = {}
    variants: dict[str, Member] = {}
    skipped, merged = [], []
    for member in sorted(sorted(members, key=attrgetter("word")), key=attrgetter("frequency"), reverse=True):
        if not (tokens := tokens_of(member.word)):
            skipped.append(member.word)
            continue
        owner = owners.setdefault(tokens[0], member)
        if member.frequency and owner.families != member.families:
            merged.append(member.word)
        for token in tokens[1:]:
            variants.setdefault(token, owner._replace(frequency=0))
    owners |= {token: owner for token, owner in variants.items() if token not in owners}
    stems = dict(zip(owners, fallback.stem(list(owners)), strict=True))
    heirs: dict[str, Member] = {}  # a stem goes with its most frequent token
    for token, stem in stems.items():
        if stem not in heirs or (style.for_prefixes and token == stem and not style.joins_only):
            heirs[stem] = owners[token]
    if style.joins_only:
        owners = {token: heirs[stems[token]]._replace(frequency=own.frequency) for token, own in owners.items()}
    label = _labelling(owners, stems, heirs, tokens_of, style.mark)

    rules: dict[tuple[str, str], Rules] = defaultdict(dict)
    weights, unsettled = dict[tuple[str, str], int](), fallback.unsettled.search
    for (token, own), stem in zip(owners.items(), stems.values(), strict=True):
        wanted, reached, group = label(own), stem, (stem, own.lemma)
        if style.by_stem:
            reached = wanted if (heir := heirs[stem]) is own else label(heir)
        if wanted == reached != stem:
            rules[group][stem + STEM_END] = wanted
        if style.every_word or wanted != reached or (not style.joins_only and unsettled(token)):
            rules[group][token] = wanted
        elif wanted == stem:
            continue
        weights[group] = weights.get(group, 0) + own.frequency
    return Rulebook([RuleGroup(weights[group], own) for group, own in rules.items()], skipped, merged)


def _labelling(
    owners: Mapping[str, Member],
    stems: Mapping[str, str],
    heirs: Mapping[str, Member],
    tokens_of: Callable[[str], list[str]],
    mark: str,
) -> Callable[[Member], str]:
    lemmas = _names(owners, stems, heirs, mark, attrgetter("lemma"))
    families = _names(owners, stems, heirs, mark, lambda own: own.families[0] if len(own.families) == 1 else None)

    @cache
    def spelled(text: str) -> str:
        return next(iter(tokens_of(text)), None) or "".join(each if each.isalnum() else GLUE for each in text)

    def family(name: str) -> str:
        """A part may be no word of its own."""
        return families.get(name) or spelled(name) + mark * 2

    return lambda own: label_of(lemmas[own.lemma], [*map(family, own.families)], [*map(spelled, own.pieces)])


def _names(
    owners: Mapping[str, Member],
    stems: Mapping[str, str],
    heirs: Mapping[str, Member],
    mark: str,
    class_of: Callable[[Member], str | None],
) -> dict[str | None, str]:
    """A class is named by one of its stems, so that words without a rule meet it; else by what is no stem.

    Of its stems it takes the one that starts most of its tokens, which is what a prefix query asks for.
    """
    names: dict[str | None, str] = {}
    rivals: dict[str | None, dict[str, int]] = {}  # of the classes with several stems
    for stem, heir in heirs.items():
        if is_plain(stem) and (first := names.setdefault(name := class_of(heir), stem)) != stem:
            rivals.setdefault(name, {first: 0})[stem] = 0
    for (token, own), stem in zip(owners.items(), stems.values(), strict=True):
        if (name := class_of(own)) not in names:
            names[name] = token + mark
        elif own.frequency and name is not None and (starts := rivals.get(name)):
            for start in filter(starts.__contains__, (stem[:end] for end in range(1, len(stem) + 1))):
                starts[start] += own.frequency
    names.update((name, max(starts, key=starts.__getitem__)) for name, starts in rivals.items())
    return names


def finding_terms(rules: Mapping[str, str], tokens: list[str], fallback: Fallback) -> list[tuple[str, ...]]:
    """The families that an engine with these rules gives each token."""
    stems = fallback.stem(tokens)
    labels = (rules.get(token) or rules.get(stem + STEM_END) for token, stem in zip(tokens, stems, strict=True))
    return [families_in(label) if label else (stem,) for label, stem in zip(labels, stems, strict=True)]


def two_columns(rules: Mapping[str, str]) -> str:
    return "".join(f"{key}\t{rules[key]}\n" for key in sorted(rules))
