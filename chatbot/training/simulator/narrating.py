"""Puts a world's events into everyday words, one clause for each event."""

from collections.abc import Callable
from functools import partial
from random import Random

from chatbot.training.simulator.cast import Cast
from chatbot.training.simulator.lexicon import phrasings
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.wording import PRONOUNS, SPEAKER, Entity, Mention, fill, pick, require, suited
from chatbot.training.simulator.world import Action, Event, World

_ACTIONS: dict[Action, float] = {
    "move": 30,
    "take": 24,
    "drop": 14,
    "give": 22,
    "stow": 24,
    "unstow": 12,
    "deliver": 6,
    "place": 3,
}
_CONJUNCTIONS = (" and ", " and ", ", and ", " and then ", ", then ")


def invent_world(cast: Cast, length: int) -> World[Entity]:
    rng = cast.rng
    people = [cast.person() for _ in range(rng.randint(2, 3 + length // 14))]
    if rng.random() < 0.3:
        people[0] = SPEAKER
    if rng.random() < 0.15:
        people[1] = cast.relation()
    things = [cast.listed("event_things", "thing", "the") for _ in range(rng.randint(2, 3 + length // 12))]
    boxes = [cast.listed("event_containers", "container", "the") for _ in range(rng.choice((0, 0, 1, 2)))]
    for items in (things, boxes):
        if items and rng.random() < 0.3:
            items[:1] = cast.pair(items[0])
    kind = rng.choice(("room", "site"))
    places = [cast.listed(f"event_{kind}s", kind, "the") for _ in range(rng.randint(3, 6))]
    return World(people, things, places, boxes)


def preposition(place: Entity) -> str:
    return "in" if place.type == "room" else "at"


def _named_once(phrasing: str, pronoun: Mention) -> str:
    """Turns each mention of the actor but the first into a pronoun."""
    opening, slot, rest = phrasing.partition("{S}")
    return opening + slot + rest.replace("{Ss}", pronoun.possessive or "").replace("{S}", pronoun.subject)


class Narrator:
    def __init__(self, rng: Random, world: World[Entity], script: Script) -> None:
        self.rng, self.world, self.script = rng, world, script
        self.past = rng.random() < 0.75
        self.loans: set[int] = set()  # the gives that were told as loans
        self._connectives = rng.choice((0.0, 0.15, 0.3, 0.6))
        self._pronouns = rng.choice((0.0, 0.4, 0.8))
        self._joins = rng.choice((0.0, 0.0, 0.15, 0.3))

    @property
    def moves(self) -> dict[Callable[[], None], float]:
        return {partial(self._happen, action): weight for action, weight in _ACTIONS.items()}

    def _happen(self, action: Action) -> None:
        rng, world = self.rng, self.world
        last = world.events[-1] if world.events else None
        actor = last.actor if last and last.actor and rng.random() < 0.35 else rng.choice(world.people)
        events = list(world.legal(action, actor))
        event = pick(rng, events)
        if action == "move":
            event = self._towards_company(events) or event
        elif event.thing and not world.position(event.thing) and action == "give":
            require(rng.random() < 0.4)
        # Undoing the last event at once makes a dull story.
        require(not (last and last.actor == actor and last.thing == event.thing) or rng.random() < 0.35)
        self._tell(event)
        world.apply(event)

    def _towards_company(self, moves: list[Event[Entity]]) -> Event[Entity] | None:
        """People must meet now and then, or nothing would change hands."""
        place = (
            self.world.locate(self.rng.choice(self.world.people)).place if self.rng.random() < 0.4 else None
        )
        return next((move for move in moves if move.target == place), None)

    def _options(self, event: Event[Entity]) -> list[str]:
        events = phrasings("events")
        if event.action == "move" and event.target and event.actor:
            options = events["move"] + events[f"move {event.target.type}"]
            visited = any(e.actor == event.actor and e.target == event.target for e in self.world.events)
            if visited and self.rng.random() < 0.4:
                return events["return"]
            return options + events["move from"] if self.world.position(event.actor) else options
        if event.action == "give" and self.rng.random() < 0.3:
            self.loans.add(len(self.world.events))
            return events["lend"]
        if event.action == "place" and event.thing and self.world.position(event.thing):
            return events["relocate"]
        return events[event.action]

    def _tell(self, event: Event[Entity]) -> None:
        rng, script = self.rng, self.script
        actor, thing, target = event.actor, event.thing, event.target
        pronouns = [
            entity
            for entity in (actor, thing)
            if entity
            and script.allows_pronoun(entity)
            and not (target and target.type == "person" and target.pronoun == entity.pronoun)
            and rng.random() < self._pronouns
        ]
        who = PRONOUNS[actor.pronoun] if actor and actor in pronouns else actor.mention if actor else None
        options = self._options(event)
        if thing and (thing in pronouns or not thing.pronoun):
            # "picked up it" is not English, and neither is "the keys is".
            clashes = (
                (" up {T}", " down {T}", " out {T}", " off {T}", " over {T}", "{R} {T}")
                if thing.pronoun
                else ("{T} is", "{T} was", "{T} has", " it")
            )
            options = [p for p in options if not any(clash in p for clash in clashes)]
        phrasing = pick(rng, suited(options, who) if who else options)
        if actor and actor != SPEAKER:
            phrasing = _named_once(phrasing, PRONOUNS[actor.pronoun])
        slots = {"T": "it" if thing in pronouns else thing.name} if thing else {}
        if target:
            slots |= {"P": target.name, "at": preposition(target), "C": target.name}
            slots |= {"R": target.mention.object, "Rs": target.mention.subject}
        if actor and (origin := self.world.locate(actor).place):
            slots["OLD"] = origin.name
        text = fill(phrasing, who, self.past, **slots)
        join = rng.random() < self._joins
        connected = not join and bool(script.facts) and rng.random() < self._connectives
        if connected:
            text = f"{rng.choice(phrasings('events')['connective'])} {text}"
        others = [entity for entity in (thing, target) if entity and entity.type not in ("room", "site")]
        script.tell(
            text,
            actor,
            others,
            pronouns,
            _CONJUNCTIONS if join else (),
            plain=connected or rng.random() < 0.6,
        )
