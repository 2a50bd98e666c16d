"""Measured figures beside published ones, as a table or as JSON."""

import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


@dataclass(frozen=True)
class Cell:
    """One figure of one run. A `measure` is in percent unless its name says otherwise."""

    column: str
    model: str
    value: float
    published: float | None = None
    measure: str = "accuracy"


@dataclass(frozen=True)
class Figure:
    """One cell, over all the seeds."""

    cell: Cell
    values: tuple[float, ...]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def spread(self) -> float | None:
        """The sample standard deviation."""
        return statistics.stdev(self.values) if len(self.values) > 1 else None

    def as_json(self) -> dict[str, object]:
        return {
            "column": self.cell.column,
            "model": self.cell.model,
            self.cell.measure: round(self.mean, 2),
            "published": self.cell.published,
            "spread": None if self.spread is None else round(self.spread, 2),
            "runs": [round(value, 2) for value in self.values],
        }


def over_seeds(runs: Sequence[Sequence[Cell]]) -> list[Figure]:
    return [Figure(same[0], tuple(cell.value for cell in same)) for same in zip(*runs, strict=True)]


def table_lines(figures: Sequence[Figure]) -> Iterator[str]:
    def label(cell: Cell) -> str:
        return cell.model if cell.measure == "accuracy" else f"{cell.model}, {cell.measure.replace('_', ' ')}"

    width = max(len(label(figure.cell)) for figure in figures)
    yield f"  {'':<{width}}  {'published':>10}  {'measured':>10}"
    for column, group in groupby(figures, lambda figure: figure.cell.column):
        yield column
        for figure in group:
            published = "-" if figure.cell.published is None else f"{figure.cell.published:,.1f}"
            spread = "" if figure.spread is None else f" ± {figure.spread:,.1f}"
            yield f"  {label(figure.cell):<{width}}  {published:>10}  {figure.mean:>10,.1f}{spread}"


def progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    """A bar on standard error. A log gets it less often than a terminal."""
    return tqdm(items, title, total, leave=False, mininterval=0.1 if sys.stderr.isatty() else 20)
