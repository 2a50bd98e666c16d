"""Trains the query scorer that answers from tables."""
