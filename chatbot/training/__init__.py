"""Builds every shipped checkpoint. Needs the `train` extra."""
