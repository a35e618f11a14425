"""The rules that lead an engine from its fallback's stems to our classes, and those of them that fit a size."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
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
            counts = range(1, min(len(groups), size // 4) + 1)
            groups = groups[: bisect(counts, size, key=lambda count: bytes_of(_united(groups[:count])))]
        total = sum(group.tokens for group in self.groups)
        return _united(groups), sum(group.tokens for group in groups) / total if total else 1


def _united(groups: Iterable[RuleGroup]) -> Rules:
    return {key: label for group in groups for key, label in group.rules.items()}


def rulebook(
    members: Iterable[Member], tokens_of: Callable[[str], list[str]], fallback: Fallback, style: RuleStyle
) -> Rulebook:
    """`tokens_of` gives the engine's token for a word, then any that its capitals give; or none, to skip the word."""
    owners: dict[str, Member] = {}
    variants: dict[str, Member] = {}
    skipped, merged = [], []
    for member in sorted(members, key=lambda own: (-own.frequency, own.word)):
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
    weights, unsettled = Counter[tuple[str, str]](), fallback.unsettled.search
    for token, own in owners.items():
        heir, group = heirs[stem := stems[token]], (stem, own.lemma)
        wanted, reached = label(*own[2:]), label(*heir[2:]) if style.by_stem else stem
        if wanted == reached != stem:
            rules[group][stem + STEM_END] = wanted
        if style.every_word or wanted != reached or (not style.joins_only and unsettled(token)):
            rules[group][token] = wanted
        elif wanted == stem:
            continue
        weights[group] += own.frequency
    return Rulebook([RuleGroup(weights[group], own) for group, own in rules.items()], skipped, merged)


def _labelling(
    owners: Mapping[str, Member],
    stems: Mapping[str, str],
    heirs: Mapping[str, Member],
    tokens_of: Callable[[str], list[str]],
    mark: str,
) -> Callable[[str, tuple[str, ...], tuple[str, ...]], str]:
    lemmas = _names(owners, stems, heirs, mark, lambda own: own.lemma)
    families = _names(owners, stems, heirs, mark, lambda own: own.families[0] if len(own.families) == 1 else None)

    def spelled(text: str) -> str:
        return next(iter(tokens_of(text)), None) or "".join(each if each.isalnum() else GLUE for each in text)

    def family(name: str) -> str:
        """A part may be no word of its own."""
        return families.get(name) or spelled(name) + mark * 2

    return cache(lambda lemma, own, pieces: label_of(lemmas[lemma], [*map(family, own)], [*map(spelled, pieces)]))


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
    inherited: dict[str | None, dict[str, int]] = defaultdict(dict)
    for stem, heir in heirs.items():
        if is_plain(stem):
            inherited[class_of(heir)][stem] = 0
    names: dict[str | None, str] = {}
    for token, own in owners.items():
        if not (starts := inherited.get(name := class_of(own))):
            names.setdefault(name, token + mark)
        elif own.frequency and len(starts) > 1:
            for start in filter(starts.__contains__, (stems[token][:end] for end in range(1, len(stems[token]) + 1))):
                starts[start] += own.frequency
    return names | {name: max(starts, key=starts.__getitem__) for name, starts in inherited.items()}


def finding_terms(rules: Mapping[str, str], tokens: list[str], fallback: Fallback) -> list[tuple[str, ...]]:
    """The families that an engine with these rules gives each token."""
    stems = fallback.stem(tokens)
    labels = (rules.get(token) or rules.get(stem + STEM_END) for token, stem in zip(tokens, stems, strict=True))
    return [families_in(label) if label else (stem,) for label, stem in zip(labels, stems, strict=True)]


def two_columns(rules: Mapping[str, str]) -> str:
    return "".join(f"{key}\t{label}\n" for key, label in sorted(rules.items()))
