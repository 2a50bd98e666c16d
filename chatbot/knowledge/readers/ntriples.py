"""Reads N-Triples. Resources are shown by their English labels, wherever in the file those stand."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.readers.source import Source

if TYPE_CHECKING:
    from pyoxigraph import Quad

_LABELS = {
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
}
_OTHER_NAMES = {"http://www.w3.org/2004/02/skos/core#altLabel", "http://schema.org/alternateName"}
# Wikidata labels a property as an entity, and states facts with it under another address.
_WIKIDATA_PROPERTY = re.compile(r"(?<=^<http://www\.wikidata\.org/)prop/direct(?=/P)")
_MIDNIGHT = re.compile(r"(?<=\d{4}-\d\d-\d\d)T00:00:00Z?$")
_BATCH = 200


def read(source: Source, builder: PackBuilder) -> None:
    from pyoxigraph import Literal

    labels, fallbacks = builder.labels, {}

    def resource(term: object) -> str:
        if (key := str(term)) not in fallbacks:
            local = re.split("[/#]", key.strip("<>").rstrip("/#"))[-1]
            fallbacks[key] = unquote(local).replace("_", " ") if key.startswith("<") else key
        return key

    for line, quad in _quads(source, builder):
        subject, predicate, target = resource(quad.subject), quad.predicate.value, quad.object
        relation = _WIKIDATA_PROPERTY.sub("entity", str(quad.predicate))
        if not isinstance(target, Literal):
            builder.add(subject, resource(relation), resource(target))
        elif (target.language or "en").lower().partition("-")[0] not in ("en", "mul"):
            builder.skip(line, "is not in English")
        elif not (text := _MIDNIGHT.sub("", target.value.strip())):
            builder.skip(line, "has an empty value")
        elif predicate in _LABELS:
            if labels.setdefault(subject, text) != text:
                builder.alias(subject, text)
        elif predicate in _OTHER_NAMES:
            builder.alias(subject, text, rank=1)
        else:
            builder.add(subject, resource(relation), text)
    for key, name in fallbacks.items():
        labels.setdefault(key, name)


def _quads(source: Source, builder: PackBuilder) -> Iterator[tuple[int, "Quad"]]:
    """Parses many lines at a time, and one by one only where some line is malformed."""
    from pyoxigraph import RdfFormat, parse

    statements = (
        (line, text) for line, text in enumerate(source.lines(), 1) if text.strip()[:1] not in ("", "#")
    )
    while batch := list(islice(statements, _BATCH)):
        try:
            quads = list(parse("".join(text for _, text in batch), RdfFormat.N_TRIPLES, lenient=True))
        except SyntaxError:
            quads = []
        if len(quads) == len(batch):
            yield from zip((line for line, _ in batch), quads, strict=True)
            continue
        for line, text in batch:
            try:
                yield from [(line, quad) for quad in parse(text, RdfFormat.N_TRIPLES, lenient=True)]
            except SyntaxError:
                builder.skip(line, "is not a well-formed triple")
