"""Invents the people and things of one story, each of which can be told from all the others."""

from random import Random

from chatbot.training.simulator.lexicon import words
from chatbot.training.simulator.names import listed_or_coined, person_name, proper_name
from chatbot.training.simulator.wording import Entity, Unfit, require

_PRONOUN_OF = {"f": "she", "m": "he"}
_TITLES = {"f": ("Mrs", "Ms", "Dr.", "Dr", "Miss"), "m": ("Mr", "Mr.", "Dr.", "Dr", "Professor")}
_DETERMINERS = ("the", "my", "our", "a", "an")


class Cast:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._taken: set[str] = set()

    def _claim(self, name: str) -> bool:
        """Takes the name's words, unless one of them already belongs to another name."""
        parts = set(name.lower().replace("-", " ").split()).difference(_DETERMINERS)
        if parts & self._taken:
            return False
        self._taken |= parts
        return True

    def person(self, gender: str = "") -> Entity:
        rng = self.rng
        titled = 0.12 if gender else 0.2  # a gender is given for relatives, who go by no title
        gender = gender or rng.choice("fm")
        while True:
            name, roll = person_name(rng, gender), rng.random()
            if roll < titled:
                first = name if roll < 0.12 else rng.choice(_TITLES[gender])
                name = f"{first} {listed_or_coined(rng, 'surname')}"
            if self._claim(name):
                return Entity(name, "person", _PRONOUN_OF[gender])

    def relation(self) -> Entity:
        """Somebody known only as "my aunt" or the like."""
        pronoun, name = self.rng.choice(words("event_relations")).split(" ", 1)
        return Entity(name, "person", pronoun) if self._claim(name) else self.person()

    def listed(self, word_list: str, entity_type: str, determiner: str = "") -> Entity:
        for _ in range(50):
            name = f"{determiner} {self.rng.choice(words(word_list))}".strip()
            if self._claim(name):
                plural = name.endswith("s") and not name.endswith("ss")
                return Entity(name, entity_type, "" if plural else "it")
        raise Unfit

    def new(self, entity_type: str, gender: str = "") -> Entity:
        if entity_type == "person":
            return self.person(gender)
        if entity_type == "pet" and self.rng.random() < 0.6 and self._claim(name := proper_name(self.rng)):
            return Entity(name, "pet", self.rng.choice(("he", "she")))
        return self.listed(entity_type, entity_type)

    def lookalike(self, entity: Entity) -> Entity:
        """Another one that differs in a single word: an adjective, or half of a full name."""
        parts = entity.name.split()
        if entity.type == "person":
            require(len(parts) == 2 and parts[0].istitle())
            parts[1] = changed = listed_or_coined(self.rng, "surname")
        else:
            require(len(parts) == 3 and parts[0] in _DETERMINERS and parts[1] in words("event_adjectives"))
            parts[1] = changed = self.rng.choice(words("event_adjectives"))
        require(self._claim(changed))
        return Entity(" ".join(parts), entity.type, entity.pronoun)

    def pair(self, entity: Entity) -> list[Entity]:
        """Two lookalikes to stand in for the entity, or the entity alone if it has none."""
        parts = entity.name.split()
        if entity.type in ("thing", "vehicle", "container") and len(parts) == 2 and parts[0] in _DETERMINERS:
            adjective = self.rng.choice(words("event_adjectives"))
            if self._claim(adjective):
                entity = Entity(f"{parts[0]} {adjective} {parts[1]}", entity.type, entity.pronoun)
        try:
            return [entity, self.lookalike(entity)]
        except Unfit:
            return [entity]
