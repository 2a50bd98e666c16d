"""Trains the knowledge MemNN and builds the starter pack."""
