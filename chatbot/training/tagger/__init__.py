"""Trains the tagger of dates and plans."""
