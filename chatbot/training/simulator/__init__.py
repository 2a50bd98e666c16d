"""Invented stories with gold supports, for training the story MemNN."""

from chatbot.training.simulator.attributes import attribute_story
from chatbot.training.simulator.gathering import gathering_story, long_list_story
from chatbot.training.simulator.tracking import tracking_story

__all__ = ["attribute_story", "gathering_story", "long_list_story", "tracking_story"]
