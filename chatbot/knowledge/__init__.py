"""The knowledge MemNN, which answers from packs of triples."""
