"""`chatbot train`: rebuilds each shipped checkpoint."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from chatbot.cli.extras import need_train_extra
from chatbot.errors import ChatbotError
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.checksums import SHIPPED, record

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_BABI, _SQUAD, _TALES = "babi/en*/*_train.txt.gz", "squad/train-*.jsonl.gz", "fairytaleqa/fairytaleqa.tar.gz"
_POSTS = "squadshifts/train-amazon.jsonl.gz squadshifts/train-reddit.jsonl.gz"
_EVERYDAY = "ud-ewt/train.tsv.gz sgd/turns.tsv.gz clinc150/data_full.json.gz persona/persona_sentences.txt"
_WORDINGS = "conceptnet/train100k.txt.gz kgconv-templates/templates.tsv.gz"
# What each command reads from the data folder, as patterns with spaces between.
_NEEDED = {
    "story": f"""{_BABI} {_SQUAD} {_TALES} {_POSTS} qasrl/*.jsonl.gz
        qamr/dev.tsv.gz qamr/test.tsv.gz qamr/wiki-sentences.tsv.gz""",
    "knowledge": f"""{_WORDINGS} babi/en/*_train.txt.gz squad/train-v1.1.jsonl.gz fb15k237/triples.tsv.gz
        sq-wikidata-labels/train.tsv.gz sq-wikidata-labels/valid.tsv.gz sq-freebase-names/valid.txt.gz
        pararel/patterns/*.jsonl metaqa/kb.txt.gz metaqa/*-hop/vanilla/qa_dev.txt.gz
        webquestions/train.jsonl.gz""",
    "tables": "wikitablequestions/train.jsonl.gz webquestions/train.jsonl.gz",
    "segmenter": f"""{_BABI} {_SQUAD} {_TALES} {_EVERYDAY}
        sq-wikidata-labels/train.tsv.gz metaqa/*-hop/vanilla/qa_dev.txt.gz""",
    "vectors": f"{_EVERYDAY} {_WORDINGS} qamr/dev.tsv.gz",
    "matcher": f"{_SQUAD} {_TALES} {_POSTS}",
    "ensemble": f"{_BABI} {_SQUAD} {_TALES} {_POSTS} webquestions/train.jsonl.gz",
}
_NEEDED["ranker"] = _NEEDED["story"]


def _complete_folder(ctx: click.Context, _: click.Parameter, data: Path) -> Path:
    """A set that is missing would otherwise show after minutes of loading or, worse, not at all."""
    needed = () if ctx.resilient_parsing else _NEEDED[str(ctx.command.name)].split()
    if missing := [pattern for pattern in needed if not any(data.glob(pattern))]:
        raise ChatbotError(f"{data} lacks {', '.join(missing)}; `chatbot train data` makes the folder")
    return data


data_option = click.option(
    "--data", required=True, type=_FOLDER, callback=_complete_folder, help="The folder of public data sets."
)
seed_option = click.option("--seed", type=click.IntRange(0), help="In place of the recipe's.")
steps_option = click.option("--steps", type=click.IntRange(1), help="In place of the recipe's.")


def out_option(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds --out, and records the checksums of what the command has written there.

    An option that was not given is not passed on, so the recipe's setting stands.
    """

    def with_out(command: Callable[..., None]) -> Callable[..., None]:
        folder = click.Path(file_okay=False, path_type=Path)

        @click.option("--out", default=f"checkpoints/{name}", type=folder, show_default=True)
        @wraps(command)
        def recording(out: Path, **options: object) -> None:
            command(out=out, **{name: value for name, value in options.items() if value is not None})
            record(out)

        return recording

    return with_out


@click.group()
def train() -> None:
    """Rebuild a checkpoint by its recipe. A run that was stopped goes on from what is in --out."""
    need_train_extra("training")


@train.command("data")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("sets", nargs=-1)
@click.option("--from", "downloaded", type=_FOLDER, help="Use the published files that are in this folder.")
def data_folder(folder: Path, sets: tuple[str, ...], downloaded: Path | None) -> None:
    """Make the folder of public data sets from their published files; by default, with every set."""
    from chatbot.training.data_folder import make_data_folder
    from chatbot.training.published import DATA_SETS

    make_data_folder(folder, downloaded, sets or DATA_SETS)


@train.command()
@data_option
@out_option("story")
@seed_option
@steps_option
@click.option("--workers", type=click.IntRange(1), help="Cores to use, in place of the recipe's.")
def story(data: Path, out: Path, **changes: Any) -> None:
    """Train the story MemNN, then export it."""
    from chatbot.training.story.export import export_story
    from chatbot.training.story.train import train_story

    train_story(data, out, **changes)
    export_story(data, out)


@train.command()
@data_option
@out_option("knowledge")
@seed_option
def knowledge(data: Path, out: Path, **changes: Any) -> None:
    """Train the knowledge MemNN."""
    from chatbot.training.knowledge.train import train_knowledge

    train_knowledge(data, out, **changes)


@train.command()
@data_option
@out_option("tables")
@seed_option
def tables(data: Path, out: Path, **changes: Any) -> None:
    """Train the scorer of queries on tables."""
    from chatbot.training.tables.train import train_tables

    train_tables(data, out, **changes)


@train.command()
@click.option("--wordnet", required=True, type=_FOLDER, help="WordNet 3.0's dict folder.")
@out_option("starter")
def starter(wordnet: Path, out: Path) -> None:
    """Build the starter pack."""
    if not (wordnet / "data.noun").is_file():
        raise ChatbotError(f"{wordnet} lacks data.noun, so it is not WordNet's dict folder")
    from chatbot.training.knowledge.starter import build_starter

    click.echo(f"{build_starter(wordnet, out):,} facts")


@train.command()
@data_option
@out_option("segmenter")
@seed_option
@steps_option
def segmenter(data: Path, out: Path, **changes: Any) -> None:
    """Train the segmenter."""
    from chatbot.training.segmenter.train import train_segmenter

    train_segmenter(data, out, **changes)


@train.command()
@data_option
@out_option("matcher")
@seed_option
@steps_option
def matcher(data: Path, out: Path, **changes: Any) -> None:
    """Train the matcher of questions and facts."""
    from chatbot.training.matcher.train import train_matcher

    train_matcher(data, out, **changes)


@train.command()
@data_option
@out_option("ranker")
@seed_option
def ranker(data: Path, out: Path, **changes: Any) -> None:
    """Fit the ranker of candidates and the scorer of revisions."""
    from chatbot.training.ranker.train import train_ranker

    train_ranker(data, out, **changes)


@train.command()
@out_option("reader")
def reader(out: Path) -> None:
    """Export the second reader from its published weights."""
    from chatbot.training.second_reader import export_second_reader

    export_second_reader(out)


@train.command()
@out_option("tagger")
@seed_option
def tagger(out: Path, **changes: Any) -> None:
    """Train the tagger of dates and plans."""
    from chatbot.training.tagger.train import train_tagger

    train_tagger(out, **changes)


@train.command()
@data_option
@out_option("vectors")
@seed_option
def vectors(data: Path, out: Path, **changes: Any) -> None:
    """Distil the static subword vectors. The knowledge MemNN must then be trained again."""
    from chatbot.training.vectors import train_vectors

    train_vectors(data, out, **changes)


@train.command()
@data_option
@out_option("ensemble")
@seed_option
def ensemble(data: Path, out: Path, **changes: Any) -> None:
    """Calibrate the two shipped networks against each other."""
    from chatbot.training.calibration import train_calibration

    train_calibration(data, out, **changes)


@train.command()
@click.argument("names", nargs=-1, type=click.Choice(SHIPPED))
def checksums(names: tuple[str, ...]) -> None:
    """Record the checksums of shipped checkpoints whose files you replaced; by default, of all."""
    for name in names or SHIPPED:
        record(CHECKPOINTS / name)
