"""Analysers, fields and an example query, as OpenSearch and Solr want them written."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from morphindex.search.lucene import Filter


class Analysers(NamedTuple):
    name: str
    chains: dict[str, list[Filter]]  # the first finds documents. The others rank them, each in a field of that name
    synonyms: Filter | None = None  # follows the first chain, in a query

    @property
    def finding(self) -> list[Filter]:
        return next(iter(self.chains.values()))

    @property
    def ranking(self) -> list[str]:
        return list(self.chains)[1:]


def opensearch_rules(rules: Mapping[str, str]) -> list[str]:
    """Labels and keys go by code point, which keeps a diff small."""
    keys = defaultdict(list)
    for key in sorted(rules):
        keys[rules[key]].append(key)
    return [f"{', '.join(own)} => {label}" for label, own in sorted(keys.items())]


def opensearch_query(analysers: Analysers, fields: list[str]) -> dict[str, Any]:
    query = {"must": {"multi_match": {"query": "WORDS", "type": "cross_fields", "fields": fields, "operator": "or"}}}
    if ranking := [f"{field}.{part}" for field in fields for part in analysers.ranking]:
        query["should"] = {"multi_match": {"query": "WORDS", "type": "most_fields", "fields": ranking}}
    return {"query": {"bool": query}}


def opensearch_body(analysers: Analysers, fields: list[str], inline: Mapping[str, str] | None = None) -> str:
    """The body of `PUT /INDEX`. It holds the `inline` rules in place of their file's name."""
    name = analysers.name
    chains = {name: analysers.finding} | {f"{name}_{part}": analysers.chains[part] for part in analysers.ranking}
    mapping: dict[str, Any] = {"type": "text", "analyzer": name}
    if analysers.synonyms:
        chains[f"{name}_search"] = [*map(_before_synonyms, analysers.finding), analysers.synonyms]
        mapping["search_analyzer"] = f"{name}_search"
    if analysers.ranking:
        mapping["fields"] = {part: {"type": "text", "analyzer": f"{name}_{part}"} for part in analysers.ranking}
    filters = {step.name: step.settings for chain in chains.values() for step in chain if step.settings}
    if inline is not None:
        filters[f"{name}_rules"] = {"type": "stemmer_override", "rules": "RULES"}
    analyzers = {
        own: {"type": "custom", "tokenizer": "standard", "filter": [step.name for step in chain]}
        for own, chain in chains.items()
    }
    body: dict[str, Any] = {"settings": {"analysis": {"filter": filters, "analyzer": analyzers}}}
    if fields:
        example = {"example": opensearch_query(analysers, fields)}
        body["mappings"] = {"_meta": example, "properties": dict.fromkeys(fields, mapping)}
    text = json.dumps(body, indent=2, ensure_ascii=False)
    if inline is None:
        return text
    # An indent would take a quarter of the size. An empty list is refused.
    lines = json.dumps(opensearch_rules(inline or {"0": "0"}), indent=0, ensure_ascii=False)
    return text.replace('"rules": "RULES"', f'"rules": {lines}', 1)


def _before_synonyms(step: Filter) -> Filter:
    """OpenSearch parses synonyms by the filters before them, and allows a word delimiter there only in a condition."""
    if step.factory != "WordDelimiterGraph":
        return step
    settings = {"type": "condition", "filter": [step.name], "script": {"source": "true"}}
    return step._replace(name=f"{step.name}_synonyms", settings=settings)


def solr_query(analysers: Analysers, fields: list[str]) -> str:
    """The parameters of a request, one a line."""
    finding = f"{{!edismax qf='{' '.join(fields)}' q.op=OR v=$words}}"
    if not (ranking := [f"{field}_{part}" for field in fields for part in analysers.ranking]):
        return f"q={finding}\nwords=WORDS"
    rank = f"{{!edismax qf='{' '.join(ranking)}' q.op=OR tie=1 v=$words}}"
    return f"q={{!bool must=$find should=$rank}}\nfind={finding}\nrank={rank}\nwords=WORDS"


def solr_schema(analysers: Analysers, fields: list[str]) -> str:
    name, finding = analysers.name, analysers.finding
    uses = {"": finding}
    if analysers.synonyms:
        uses = {' type="index"': finding, ' type="query"': [*finding, analysers.synonyms]}
    lines = list(_field_type(name, uses))
    for part in analysers.ranking:
        lines += _field_type(f"{name}_{part}", {"": analysers.chains[part]})
    for field in fields:
        lines.append(f'<field name="{field}" type="{name}" indexed="true" stored="true"/>')
        for part in analysers.ranking:
            lines.append(f'<field name="{field}_{part}" type="{name}_{part}" indexed="true" stored="false"/>')
            lines.append(f'<copyField source="{field}" dest="{field}_{part}"/>')
    if fields:
        lines.append(f"<!-- The parameters of a query:\n{solr_query(analysers, fields)}\n-->")
    return "\n".join(lines)


def _field_type(name: str, uses: Mapping[str, list[Filter]]) -> Iterator[str]:
    yield f'<fieldType name="{name}" class="solr.TextField" positionIncrementGap="100">'
    for use, chain in uses.items():
        yield f"  <analyzer{use}>"
        yield '    <tokenizer class="solr.StandardTokenizerFactory"/>'
        yield from (f"    {solr_filter(step)}" for step in chain)
        yield "  </analyzer>"
    yield "</fieldType>"


def solr_filter(step: Filter) -> str:
    attributes = "".join(f" {name}={quoteattr(value)}" for name, value in step.attributes.items())
    return f'<filter class="solr.{step.factory}FilterFactory"{attributes}/>'
