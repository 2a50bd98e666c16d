"""Gives bAbI stories people, things and places that no model was trained on."""

import itertools
import re
from random import Random

from benchmarks.accuracy.cases.drawing import Story

_PEOPLE = ["Mary", "John", "Sandra", "Daniel", "Bill", "Fred", "Jeff", "Julie"]
_OBJECTS = ["football", "apple", "milk"]
_PLACES = ["bathroom", "bedroom", "garden", "hallway", "kitchen", "office", "cinema", "park", "school"]
_NEW_PLACES = """boathouse greenhouse foundry chapel vestry orchard quarry laundry scullery bakery
    observatory canteen stable armoury gallery cloister dockyard sauna nursery loft"""
_MATERIALS = """amber pewter velvet copper ivory woollen marble bamboo crimson rusty striped
    painted leather plastic crystal walnut golden cracked heavy tiny"""
_THINGS = """flask sextant trumpet satchel compass ladle goblet spanner puppet kettle
    medal parcel mirror ribbon shovel whistle funnel saddle bucket easel"""


class Renamer:
    """No two stories share a person."""

    def __init__(self, rng: Random) -> None:
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        names = ["".join(each).title() for each in itertools.product(syllables, syllables, ["n", "ra", "sh"])]
        objects = [f"{material} {thing}" for material in _MATERIALS.split() for thing in _THINGS.split()]
        self._rng = rng
        self._names = iter(rng.sample(names, len(names)))
        self._objects = itertools.cycle(rng.sample(objects, len(objects)))

    def __call__(self, story: Story) -> Story:
        new = {old: next(self._names) for old in _PEOPLE} | {old: next(self._objects) for old in _OBJECTS}
        new |= zip(_PLACES, self._rng.sample(_NEW_PLACES.split(), len(_PLACES)), strict=True)

        def swap(text: str) -> str:
            return re.sub(r"\w+", lambda word: new.get(word[0], word[0]), text)

        return [(swap(text), answer and swap(answer)) for text, answer in story]
