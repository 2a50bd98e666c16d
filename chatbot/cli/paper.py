"""`chatbot paper`: trains a published experiment afresh and prints it beside the published figures."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from chatbot.cli import output
from chatbot.cli.extras import need_train_extra
from chatbot.cli.options import Command, json_option, open_chat
from chatbot.locations import user_home

if TYPE_CHECKING:
    from chatbot.papers.report import Cell, Figure

_MODELS = ("rnn", "lstm", "memnn-k1", "memnn-k1-time", "memnn-k2-time")
_PICTURES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Request:
    """The options that every experiment takes."""

    seeds: range
    data: Path | None
    as_json: bool

    def report(self, title: str, cells: Callable[[int], Iterable[Cell]], *notes: str) -> list[Figure]:
        """Runs the experiment once for each seed and prints it."""
        from chatbot.papers.report import over_seeds, table_lines
        from chatbot.papers.trials import use_one_thread

        use_one_thread()
        figures = over_seeds([list(cells(seed)) for seed in self.seeds])
        if self.as_json:
            output.show_json(figure.as_json() | {"seeds": list(self.seeds)} for figure in figures)
        else:
            first, last = self.seeds[0], self.seeds[-1]
            seeds = (
                f"Seed {first}"
                if first == last
                else f"Mean and standard deviation of seeds {first} to {last}"
            )
            output.show([title, "", *table_lines(figures), "", f"{seeds}; percent unless marked.", *notes])
        click.echo(f"{time.process_time():.0f} s of processor time", err=True)
        return figures


@click.group()
def paper() -> None:
    """Train a published experiment afresh and print it beside the published figures."""


def experiment(function: Callable[..., None]) -> click.Command:
    """A subcommand whose first argument is the `Request`."""

    @paper.command()
    @click.option("--seed", default=1, type=click.IntRange(0, 2**32), show_default=True, metavar="N")
    @click.option("--runs", default=1, type=click.IntRange(1, 100), metavar="N", help="Average over N seeds.")
    @click.option(
        "--data",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="The folder of public data sets, where the experiment needs one.",
    )
    @json_option
    @wraps(function)
    def command(seed: int, runs: int, data: Path | None, as_json: bool, **options: Any) -> None:
        need_train_extra("`chatbot paper`")
        function(Request(range(seed, seed + runs), data, as_json), **options)

    return command


def _only_option(models: Iterable[str]) -> Callable[[Command], Command]:
    return click.option("--only", type=click.Choice([*models]), multiple=True, help="Train just this model.")


def _plot_option(default: str) -> Callable[[Command], Command]:
    def check(_: click.Context, __: click.Parameter, path: Path) -> Path:
        if path.suffix.lower() not in _PICTURES:
            raise click.BadParameter(f"its name must end in one of {', '.join(_PICTURES)}")
        if not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {path.parent}")
        return path

    file = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option("--plot", default=default, type=file, callback=check, show_default=True)


_save_option = click.option(
    "--save",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="Write the first seed's model to this folder.",
)


@experiment
def table1(request: Request) -> None:
    """Large-scale questions: embeddings, with and without match features.

    --data holds SimpleQuestions for Wikidata (github.com/askplatypus/wikidata-simplequestions) with its
    labels filled in; docs/papers.md gives the layout.
    """
    _large_scale(request, "Table 1: large-scale questions", hashing=False)


@experiment
def table2(request: Request) -> None:
    """Large-scale questions: word and cluster hashing.

    --data is as for table1.
    """
    _large_scale(request, "Table 2: hashing the memory", hashing=True)


def _large_scale(request: Request, title: str, hashing: bool) -> None:
    from chatbot.papers.large_scale_tables import large_scale_table, open_benchmark

    with open_benchmark(request.data) as benchmark:
        request.report(
            title,
            lambda seed: large_scale_table(seed, benchmark, hashing),
            f"Measured: the right fact of {len(benchmark.facts):,}, on {len(benchmark.cases)} questions.",
            "Published: F1 on 14M other facts, which are not at hand. Compare the order, not the figures.",
        )


@experiment
@_only_option(_MODELS)
def table3(request: Request, only: tuple[str, ...]) -> None:
    """The simulation as a word stream: RNN, LSTM and three MemNNs."""
    from chatbot.papers import simulated_tables

    request.report(
        "Table 3: the simulation as a word stream", lambda seed: simulated_tables.table3(seed, only)
    )


@experiment
@_plot_option("table4.png")
def table4(request: Request, plot: Path) -> None:
    """The learning curve, from 100 to 3,000 training questions."""
    from chatbot.papers import plots, simulated_tables

    figures = request.report("Table 4: by number of training questions", simulated_tables.table4)
    plots.learning_curve(figures, plot)
    click.echo(f"Saved {plot}", err=True)


@experiment
@_only_option(model for model in _MODELS if model != "lstm")
def table5(request: Request, only: tuple[str, ...]) -> None:
    """The simulation a sentence at a time."""
    from chatbot.papers import simulated_tables

    request.report("Table 5: the simulation as sentences", lambda seed: simulated_tables.table5(seed, only))


@experiment
def table6(request: Request) -> None:
    """Answers as sentences, from an RNN or LSTM with and without a memory."""
    from chatbot.papers import simulated_tables

    request.report("Table 6: answers as sentences", simulated_tables.table6)


@experiment
@_save_option
def unseen(request: Request, save: Path | None) -> None:
    """Unfamiliar names, with and without unseen-word modelling."""
    from chatbot.papers import simulated_tables

    request.report(
        "Unseen words",
        lambda seed: simulated_tables.unseen(seed, save if seed == request.seeds[0] else None),
        "The paper gives no figure: it answers all three questions with the modelling and fails without.",
    )


@experiment
@click.option("--task", type=click.IntRange(1, 20), help="Train on this task alone, not on all 20 jointly.")
@click.option("--size", type=click.Choice(["1k", "10k"]), default="1k", show_default=True)
@click.option("--hops", default=3, type=click.IntRange(1, 20), show_default=True)
@click.option("--tying", type=click.Choice(["adjacent", "layer-wise"]), default="adjacent", show_default=True)
@click.option("--epochs", type=click.IntRange(1), help="How many follow the linear start.")
@click.option("--position-encoding/--no-position-encoding", default=True)
@click.option("--temporal-encoding/--no-temporal-encoding", default=True)
@click.option("--linear-start/--no-linear-start", default=True)
@click.option("--empty-memories/--no-empty-memories", default=True)
@_save_option
def memn2n(
    request: Request,
    task: int | None,
    size: Literal["1k", "10k"],
    epochs: int | None,
    linear_start: bool,
    empty_memories: bool,
    save: Path | None,
    **switches: Any,
) -> None:
    """End-To-End Memory Networks on bAbI.

    It downloads the bAbI archive once, unless --data holds its folders `en` or `en-10k`.
    """
    from chatbot.papers import babi
    from chatbot.papers.babi_table import babi_table
    from chatbot.papers.memn2n import JOINT, Settings

    published = Settings() if task else JOINT
    settings = replace(
        published,
        epochs=epochs or published.epochs,
        linear_epochs=published.linear_epochs if linear_start else 0,
        empty_memories=published.empty_memories if empty_memories else 0,
        **switches,
    )
    data, tasks = request.data or babi.fetch(user_home() / "papers"), [task] if task else babi.TASKS
    request.report(
        f"MemN2N on bAbI {size}, {f'task {task} alone' if task else 'all tasks jointly'}",
        lambda seed: babi_table(
            seed, data, size, tasks, settings, save if seed == request.seeds[0] else None
        ),
        "Published: the joint model at 1k with every feature on, the best of ten runs by training error.",
    )


@experiment
@_plot_option("hops.png")
def hops(request: Request, plot: Path) -> None:
    """The two-hop demonstration at 1, 2 and 3 hops, with its attention."""
    from chatbot.papers import plots, two_hops

    runs: list[dict[int, two_hops.Run]] = []

    def cells(seed: int) -> Iterable[Cell]:
        runs.append(two_hops.demonstration(seed))
        return two_hops.cells(runs[-1])

    request.report("The two-hop demonstration", cells)
    plots.hop_attention(runs[0], plot)
    click.echo(f"Saved {plot}", err=True)


@experiment
@click.option(
    "--questions", default=200, type=click.IntRange(1), show_default=True, help="From each test set."
)
def shipped(request: Request, questions: int) -> None:
    """The chatbot's own models on the same test sets. Nothing is trained.

    With --data, on bAbI too.
    """
    from chatbot.papers.shipped_model import shipped_table

    chat, name = open_chat(throwaway=True), click.get_current_context().meta.get("chatbot.model", "shipped")
    request.report(
        f"The {name} model on the published experiments, up to {questions:,} questions of each",
        lambda seed: shipped_table(seed, chat, name, questions, request.data),
        "Published: the best model of each experiment, which was trained for it alone.",
    )
