"""Draws accuracy against time per answer."""

from collections.abc import Mapping
from pathlib import Path

# By name: percent right, and milliseconds an answer. The first is this chatbot.
Points = Mapping[str, tuple[float, float]]


def draw(panels: Mapping[str, Points], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(7, 3.6 * len(panels)), layout="constrained")
    for place, (title, points) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(len(panels), 1, place)
        for number, (name, (right, milliseconds)) in enumerate(points.items()):
            marker = "osD^v<>P"[number % 8]
            axes.scatter(milliseconds, right, s=50 if number else 110, marker=marker, label=name)
        axes.set(title=title, xscale="log", xlabel="time per answer (ms)", ylabel="right (%)", ylim=(0, 105))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.margins(x=0.2)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=110)
