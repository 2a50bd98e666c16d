"""Reads ConceptNet's assertions file, keeping those with both ends in English."""

from chatbot.knowledge.builder import PackBuilder
from chatbot.knowledge.readers.source import Source

_ENGLISH = "/c/en/"
# The file gives each of these in one direction only.
_SYMMETRIC = frozenset(
    {"Antonym", "DistinctFrom", "EtymologicallyRelatedTo", "LocatedNear", "RelatedTo", "SimilarTo", "Synonym"}
)


def read(source: Source, builder: PackBuilder) -> None:
    for line, text in enumerate(source.lines(), 1):
        cells = text.split("\t", 4)
        if len(cells) < 5 or not cells[1].startswith("/r/"):
            if text.strip():
                builder.skip(line, "is not an assertion")
        elif not (cells[2].startswith(_ENGLISH) and cells[3].startswith(_ENGLISH)):
            builder.skip(line, "does not join two English terms")
        else:
            # /c/en/ice_cream/n/wn/food is the term "ice cream", in one of its senses.
            subject, target = (cell.split("/")[3].replace("_", " ") for cell in cells[2:4])
            if subject and target and subject != target:
                builder.add(subject, relation := cells[1].rpartition("/")[2], target)
                if relation in _SYMMETRIC:
                    builder.add(target, relation, subject)
            else:
                builder.skip(line, "does not join two different terms")
