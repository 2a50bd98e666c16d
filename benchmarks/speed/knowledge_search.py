"""The search engine that the knowledge benchmarks compare with: BM25 in tantivy."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import tantivy

from chatbot.knowledge.words import relation_words, split
from chatbot.text.words import informative

FIELDS = ("subject", "relation", "object")
Triple = tuple[str, ...]


def index_facts(facts: Iterable[Sequence[str]], folder: Path | None = None) -> tantivy.Index:
    """Stemmed, without positions, on one thread, and with the text kept, as a pack keeps it."""
    schema = tantivy.SchemaBuilder()
    for field in FIELDS:
        schema.add_text_field(field, stored=True, tokenizer_name="en_stem", index_option="freq")
    index = tantivy.Index(schema.build(), str(folder) if folder else None)
    writer = index.writer(1_000_000_000, 1)
    for fact in facts:
        document = tantivy.Document()
        document.add_text("subject", fact[0])
        document.add_text("relation", fact[1])
        document.add_text("object", fact[2])
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return index


def search(index: tantivy.Index, question: str, limit: int, tuned: bool = True) -> list[Triple]:
    """Tuned: no stop words, the subject counts double, and no total is counted, so blocks are skipped."""
    words = [word.lower().strip("+#") for word in split(question)]
    query = index.parse_query(
        " ".join(informative(words) if tuned else words) or "nothing",
        list(FIELDS),
        field_boosts={"subject": 2.0} if tuned else {},
    )
    searcher = index.searcher()
    found = (searcher.doc(address) for _, address in searcher.search(query, limit, count=not tuned).hits)
    return [tuple(str(document.get_first(field)) for field in FIELDS) for document in found]


def as_sentence(fact: Sequence[str]) -> str:
    return f"{fact[0]} {' '.join(relation_words(fact[1]))} {fact[2]}"
