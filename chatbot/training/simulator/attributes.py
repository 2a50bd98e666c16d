"""Stories in which subjects have attributes that change, add up and lead to one another."""

from contextlib import suppress
from random import Random

from chatbot.training.simulator.asking import Asker
from chatbot.training.simulator.plot import Plot
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.telling import Teller
from chatbot.training.simulator.wording import Unfit
from chatbot.training.story.stories import Story


def attribute_story(rng: Random) -> Story:
    while True:
        with suppress(Unfit):
            length = round(rng.triangular(6, 35, 12))
            plot, script = Plot(rng, length), Script(rng)
            return script.play(length, Teller(plot, script).moves, Asker(plot, script).moves)
