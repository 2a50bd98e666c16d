"""A process for each core. Each gets the same share of every job, so that what it remembers is of use."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from typing import Any

from chatbot.runtime.graphs import cores


def _keep_to_one_core(number: int) -> None:
    """Its graphs then run on one thread, which wastes least."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[number]})


@contextmanager
def workers() -> Iterator[tuple[int, Callable[..., list[Any]]]]:
    """Their number, and a `map` whose arguments have an item for each."""
    with ExitStack() as stack:
        pools = [
            stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"), _keep_to_one_core, (number,)))
            for number in range(cores())
        ]

        def on_each(job: Callable[..., Any], *shares: Sequence[Any]) -> list[Any]:
            futures = [pool.submit(job, *own) for pool, *own in zip(pools, *shares, strict=True)]
            return [each.result() for each in futures]

        yield len(pools), on_each
