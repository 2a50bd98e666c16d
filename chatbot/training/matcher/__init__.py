"""Trains the matcher of questions and facts."""
