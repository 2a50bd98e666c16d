"""Draws scenarios from the test splits of public data. A seed always gives the same ones."""

from collections.abc import Callable
from functools import partial

from benchmarks.accuracy.cases import babi, knowledge, prose, tables
from benchmarks.accuracy.cases.drawing import Draw

WRITERS: dict[str, Callable[[Draw], None]] = {
    "babi": partial(babi.write_tasks, renamed=False),
    "renamed": partial(babi.write_tasks, renamed=True),
    "haystack": babi.write_haystack,
    "prose": prose.write_prose,
    "posts": prose.write_posts,
    "tables": tables.write_tables,
    "general": knowledge.write_general,
    "simple": knowledge.write_simple,
    "movies": knowledge.write_movies,
    "packs": knowledge.write_packs,
}
