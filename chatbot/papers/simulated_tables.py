"""Tables 3 to 6 of Memory Networks (2014), and its story with unfamiliar names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from chatbot.papers import checkpoints, memnn, recurrent
from chatbot.papers.report import Cell, progress
from chatbot.papers.simulation import Cast, Question, Story, Task
from chatbot.papers.trials import MEMNNS, Segmented, Trial

HARDEST = Task(5, objects=True)
BEST = "memnn-k2-time"
BASELINES = {"rnn": recurrent.Settings("rnn"), "lstm": recurrent.Settings("lstm")}
# An R learns the room at once, and needs the longer run to name the right subject too.
RESPONDERS = {name: replace(settings, steps=2500, rate=0.005) for name, settings in BASELINES.items()}

# The published accuracies, in the order of the models or of the training sizes.
TABLE3_MODELS = (*BASELINES, *MEMNNS)
TABLE3 = {
    Task(1, before=False): (100, 100, 97.8, 99.9, 100),
    Task(1): (60.9, 64.8, 31.0, 60.2, 100),
    Task(1, objects=True): (27.9, 49.1, 24.0, 42.5, 100),
    Task(5): (23.8, 35.2, 21.9, 60.8, 100),
    HARDEST: (17.8, 29.0, 18.5, 44.4, 99.9),
}
TABLE4_SIZES = (100, 500, 1000, 3000)
TABLE4 = {
    Task(1): (73.8, 99.9, 99.9, 100),
    Task(1, objects=True): (64.9, 99.2, 100, 100),
    Task(5): (74.4, 99.8, 100, 100),
    HARDEST: (49.8, 95.1, 98.4, 99.9),
}
TABLE5_MODELS = ("rnn", *MEMNNS)
TABLE5 = {
    Task(1, before=False, stream=False): (100, 90, 100, 100),
    Task(5, before=False, stream=False): (29, 46, 100, 100),
    Task(5, before=False, objects=True, stream=False): (17, 21, 73, 99.4),
}
TABLE6 = {"rnn": (13.97, 68.83), "lstm": (14.01, 90.98)}

UNSEEN_WORDS = memnn.Settings(unseen_words=True, match_features=True, steps=1500)
STRANGERS = Cast(
    ("Bilbo", "Frodo", "Gollum", "Sam"),
    ("ring", "sword", "map"),
    ("cave", "Shire", "Mount-Doom", "Grey-havens", "Rivendell"),
)
STRANGE = replace(HARDEST, stream=False, cast=STRANGERS)
# The events of the paper's figure 3, retold. It too has words that are neither names nor in the grammar.
RING_STORY = Story(
    (
        " Bilbo went to the cave.",
        " Gollum left the ring there.",
        " Bilbo picked up the ring.",
        " Bilbo journeyed to the Shire.",
        " Bilbo put down the ring there.",
        " Frodo took the ring.",
        " Frodo travelled to Mount-Doom.",
        " Frodo discarded the ring there.",
        " Sauron fell.",
        " Frodo moved to the Shire.",
        " Bilbo went to the Grey-havens.",
    ),
    (
        Question(" Where is the ring?", 11, (7, 6), "mount-doom"),
        Question(" Where is Bilbo now?", 11, (10,), "grey-havens"),
        Question(" Where is Frodo now?", 11, (9,), "shire"),
    ),
)


def _table(
    published: Mapping[Task, tuple[float, ...]], models: Sequence[str], only: Collection[str], seed: int
) -> Iterator[Cell]:
    for task, figures in progress(published.items(), f"Seed {seed}, columns"):
        trial = Trial(task, seed)
        for name, figure in zip(models, figures, strict=True):
            if only and name not in only:
                continue
            if name in BASELINES:
                yield Cell(task.name, name, trial.baseline_accuracy(BASELINES[name]), figure)
            else:
                yield Cell(task.name, name, trial.memnn_accuracy(trial.trained(MEMNNS[name])), figure)


def table3(seed: int, only: Collection[str] = ()) -> Iterator[Cell]:
    return _table(TABLE3, TABLE3_MODELS, only, seed)


def table5(seed: int, only: Collection[str] = ()) -> Iterator[Cell]:
    return _table(TABLE5, TABLE5_MODELS, only, seed)


def table4(seed: int) -> Iterator[Cell]:
    for task, figures in progress(TABLE4.items(), f"Seed {seed}, columns"):
        for size, figure in zip(TABLE4_SIZES, figures, strict=True):
            trial = Trial(task, seed, training_questions=size)
            yield Cell(task.name, f"{BEST}-{size}", trial.memnn_accuracy(trial.trained(MEMNNS[BEST])), figure)


def table6(seed: int) -> Iterator[Cell]:
    trial = Trial(HARDEST, seed)
    memory = trial.trained(MEMNNS[BEST])
    for name, (alone, with_memory) in progress(TABLE6.items(), f"Seed {seed}, networks"):
        yield Cell(HARDEST.name, name, trial.baseline_accuracy(BASELINES[name], sentences=True), alone)
        yield Cell(
            HARDEST.name, f"memnn-{name}", trial.sentence_accuracy(memory, RESPONDERS[name]), with_memory
        )


def unseen(seed: int, save: Path | None = None) -> Iterator[Cell]:
    trial = Trial(HARDEST, seed)
    variants = {BEST: MEMNNS[BEST], "memnn-k2-time-unseen": UNSEEN_WORDS}
    models = {
        name: trial.trained(settings) for name, settings in progress(variants.items(), f"Seed {seed}, models")
    }
    ring = Segmented.as_written(RING_STORY)
    for (name, model), published in zip(models.items(), (0, 100), strict=True):
        right = [
            said == (each.answer,) for said, each in zip(ring.answered_by(model), ring.gold, strict=True)
        ]
        yield Cell("the story of the ring", name, 100 * sum(right) / len(right), published)
    strangers = Trial(STRANGE, seed)
    for column, each in (("simulation, every noun unseen", strangers), ("simulation, familiar nouns", trial)):
        yield from (Cell(column, name, each.memnn_accuracy(model)) for name, model in models.items())
    if save:
        checkpoints.save_memnn(models["memnn-k2-time-unseen"], trial.segmenter, save)
