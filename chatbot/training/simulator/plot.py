"""Chooses an attribute story's subjects and attributes, and the values that they may take."""

from random import Random

from chatbot.training.simulator.bank import Attribute, attributes_of, load_attributes
from chatbot.training.simulator.cast import Cast
from chatbot.training.simulator.ledger import Ledger, Record
from chatbot.training.simulator.values import draw_value
from chatbot.training.simulator.wording import SPEAKER, Entity, Unfit, pick

_CHAINED_STORIES = 0.6
_BRIDGE_STORIES = 0.18
_PLACE_KINDS = ("town", "country", "city", "address", "nationality", "language", "event_countries")


class Plot:
    """Subjects stand in tiers. A linking attribute leads from one tier to the next, so chains never loop."""

    def __init__(self, rng: Random, length: int) -> None:
        self.rng = rng
        self.cast = Cast(rng)
        self.ledger = Ledger()
        self.attributes: list[Attribute] = []
        self.untold: list[Record] = []
        self._targets: dict[Attribute, list[Entity]] = {}
        self._choose(length)

    def _choose(self, length: int) -> None:
        rng = self.rng
        bridge = rng.random() < _BRIDGE_STORIES
        subject_type = (
            "person" if bridge or rng.random() < 0.2 else rng.choice(load_attributes()).subject_type
        )
        links = rng.choice((1, 1, 2, 2, 3, 3)) if rng.random() < _CHAINED_STORIES else 0
        links = min(links, length // 4)
        width = rng.randint(2, 2 + length // (8 + 6 * links))
        tiers = [self._tier(subject_type, width)]
        if bridge:
            self.attributes.append(rng.choice(load_attributes("events-bridges.txt")))
            self.untold += [Record(subject, self.attributes[0]) for subject in tiers[0]]
        for _ in range(links):
            link = self._adopt([a for a in attributes_of(tiers[-1][0].type) if a.links and a["value"]])
            if link:
                self.untold += [Record(subject, link) for subject in tiers[-1][:width]]
                tiers.append([self.cast.new(link.value_kind, link.value_gender) for _ in range(width + 1)])
                self._targets[link] = tiers[-1]
        for turn in range(length):
            if turn and len(self.untold) >= 0.7 * length:
                break
            tier = rng.choice(tiers) if turn else tiers[-1]
            if attribute := self._adopt(list(attributes_of(tier[0].type))):
                others = [s for other in tiers if other is not tier for s in other if s.type == tier[0].type]
                subjects = [s for s in tier if rng.random() < 0.85] + [
                    s for s in others if rng.random() < 0.25
                ]
                self.untold += [Record(subject, attribute) for subject in subjects]
        self._cast_speaker_and_relations(tiers[0])

    def _tier(self, subject_type: str, width: int) -> list[Entity]:
        tier = [self.cast.new(subject_type) for _ in range(width)]
        if self.rng.random() < 0.4:
            tier = (self.cast.pair(tier[0]) + tier[1:])[:width]
        return tier

    def _cast_speaker_and_relations(self, tier: list[Entity]) -> None:
        if tier[0].type != "person":
            return
        parts = {}
        if self.rng.random() < 0.55:
            parts[tier[-1]] = SPEAKER
        # Beside an attribute such as "aunt", "my aunt" could be somebody who also has a name.
        if self.rng.random() < 0.4 and not any(a.value_kind == "person" for a in self.attributes):
            parts[tier[0]] = self.cast.relation()
        for record in self.untold:
            record.subject = parts.get(record.subject, record.subject)

    def is_apart(self, attribute: Attribute) -> bool:
        """Whether none of the story's attributes says anything about this one."""
        return not any(
            attribute.groups & other.groups
            or (other["bridge"] and attribute.value_kind in _PLACE_KINDS)
            or (
                other.links
                and (other.subject_type, other.value_kind) == (attribute.value_kind, attribute.subject_type)
                and other.subject_type != other.value_kind
            )
            for other in self.attributes
        )

    def _adopt(self, options: list[Attribute]) -> Attribute | None:
        for attribute in self.rng.sample(options, min(len(options), 8)):
            if self.is_apart(attribute):
                self.attributes.append(attribute)
                return attribute
        return None

    def new_value(self, record: Record) -> Entity:
        """A value that the record has not had, and that cannot be taken for another of the attribute's."""
        attribute = record.attribute
        used = [value for other in self.ledger.of(attribute) for value in other.mentioned]
        if attribute.links:
            free = [target for target in self._targets.get(attribute, ()) if target not in used]
            return free[0] if free else self.cast.new(attribute.value_kind, attribute.value_gender)
        shared = [value for value in used if value not in record.mentioned]
        if shared and self.rng.random() < 0.07:
            return pick(self.rng, shared)
        for _ in range(10):
            name = draw_value(self.rng, attribute.value_kind)
            if not any(_confusable(name, value.name) for value in used):
                return Entity(name, attribute.value_kind)
        raise Unfit


_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve"
_IN_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 2)}


def _confusable(one: str, other: str) -> bool:
    """Whether the two might be one value in two spellings, as "tea" and "green tea" or "4pm" and "4 pm"."""
    one, other = (_IN_DIGITS.get(name, name.lower()) for name in (one, other))
    numbers = ["".join(filter(str.isdigit, name)) for name in (one, other)]
    return one in other or other in one or numbers[0] == numbers[1] != ""
