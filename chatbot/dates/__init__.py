"""Finds the words that name a date, and works out which days they mean."""
