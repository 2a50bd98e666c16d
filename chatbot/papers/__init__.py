"""The published models and their experiments, in torch."""
