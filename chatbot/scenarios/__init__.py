"""Scenarios: conversations with expected answers, to read, play and save."""

from chatbot.scenarios.playing import Outcome, Playback, judge
from chatbot.scenarios.reading import Scenario, Step, read_scenario, shipped_scenarios
from chatbot.scenarios.saving import save_scenario

__all__ = [
    "Outcome",
    "Playback",
    "Scenario",
    "Step",
    "judge",
    "read_scenario",
    "save_scenario",
    "shipped_scenarios",
]
