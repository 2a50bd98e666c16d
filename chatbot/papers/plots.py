"""The pictures of the experiments."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure as Canvas

from chatbot.papers.report import Figure
from chatbot.papers.simulated_tables import TABLE4_SIZES
from chatbot.papers.two_hops import Run

_EXAMPLES = 2


def learning_curve(figures: Sequence[Figure], path: Path) -> None:
    canvas = Canvas((7, 4.5), layout="constrained")
    axes = canvas.subplots()
    for column, group in groupby(figures, lambda figure: figure.cell.column):
        row = list(group)
        (line,) = axes.plot(TABLE4_SIZES, [each.mean for each in row], "o-", label=column)
        axes.plot(TABLE4_SIZES, [each.cell.published or 0 for each in row], ":", color=line.get_color())
    axes.set(xscale="log", xlabel="training questions", ylabel="test accuracy (%)")
    axes.set_xticks(TABLE4_SIZES, [str(size) for size in TABLE4_SIZES])
    axes.set_title("MemNN, k = 2 with time: measured (solid) and published (dotted)")
    axes.legend()
    canvas.savefig(path, dpi=120)


def hop_attention(runs: dict[int, Run], path: Path) -> None:
    """Accuracy by epoch, then where the deepest model looks in the first test stories."""
    canvas = Canvas((14, 4), layout="constrained")
    curves, *maps = (canvas.add_subplot(1, 1 + _EXAMPLES, place + 1) for place in range(1 + _EXAMPLES))
    for hops, run in runs.items():
        curves.plot(range(1, len(run.curve) + 1), run.curve, label=f"hops: {hops}")
    curves.set(xlabel="epoch", ylabel="test accuracy (%)", ylim=(0, 102))
    curves.legend(loc="center right")
    deepest = runs[max(runs)]
    for axes, story, attention in zip(maps, deepest.stories, deepest.attention, strict=False):
        image = axes.imshow(attention.T.tolist(), cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(attention)), [f"hop {hop + 1}" for hop in range(len(attention))])
        axes.set_yticks(range(len(story.statements)), story.statements)
        axes.set_title(f"{story.questions[0].text} ({story.questions[0].answer})")
    canvas.colorbar(image, label="attention")
    canvas.savefig(path, dpi=120)
