"""Turns notes, chat logs and exports into facts, and keeps them in step."""
