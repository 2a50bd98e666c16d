"""Trains the ranker of candidates and the scorer of revisions."""
