"""Counts the rows of a source that were left out."""

from collections import Counter


class Skips:
    """How many rows were left out for each reason, and the line of the first."""

    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self.first_skipped: dict[str, int] = {}

    def skip(self, line: int, reason: str) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, line)
