"""Proposes the few facts that the encoder reads: retrievers nominate, and a fitted ranker orders."""
