"""Loads and checks the shipped checkpoints."""
