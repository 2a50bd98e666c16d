"""Stories in which people move about and things change hands, and the questions about them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from chatbot.training.simulator.cast import Cast
from chatbot.training.simulator.lexicon import phrasings
from chatbot.training.simulator.narrating import Narrator, invent_world, preposition
from chatbot.training.simulator.script import Script
from chatbot.training.simulator.wording import PRONOUNS, SPEAKER, Entity, Unfit, fill, pick, require
from chatbot.training.story.stories import Story


def tracking_story(rng: Random) -> Story:
    while True:
        with suppress(Unfit):
            length = round(rng.triangular(6, 35, 12))
            cast, script = Cast(rng), Script(rng)
            narrator = Narrator(rng, invent_world(cast, length), script)
            return script.play(length, narrator.moves, _Asker(narrator, cast).moves)


class _Asker:
    """Each event is one clause of the script, so the world's hops serve as they are."""

    def __init__(self, narrator: Narrator, cast: Cast) -> None:
        self.rng, self.world, self.script = narrator.rng, narrator.world, narrator.script
        self.loans, self.cast = narrator.loans, cast
        self.movables = [*self.world.things, *self.world.containers]

    @property
    def moves(self) -> dict[Callable[[], None], float]:
        return {
            self.where_is_person: 9,
            self.where_is_thing: 26,
            self.where_before: 20,
            self.where_first: 3,
            self.where_left: 3,
            self.who_has: 9,
            self.handover: 12,
            self.carrying: 20,
            self.inside: 18,
            self.who_is_there: 4,
            self.is_there: 9,
            self.has_it: 5,
            self.never_told: 8,
        }

    def _word(self, key: str, person: Entity | None = None, **entities: Entity) -> str:
        options = phrasings("tracking questions")[key]
        if self.world.places[0].type == "site":
            options = [p for p in options if "room" not in p]
        slots = {slot: entity.mention.object for slot, entity in entities.items()}
        if "T" in entities:
            slots |= {"is": "is", "was": "was"} if entities["T"].pronoun else {"is": "are", "was": "were"}
        if "R" in entities:
            slots["Rs"] = entities["R"].mention.subject
        return fill(
            self.rng.choice(options),
            person.mention if person else None,
            True,
            at=preposition(self.world.places[0]),
            **slots,
        )

    def _about(self, key: str, item: Entity, **entities: Entity) -> str:
        if item.type == "person":
            return self._word(f"{key} person", item, **entities)
        return self._word(f"{key} thing", None, T=item, **entities)

    def _seen(self, items: Sequence[Entity]) -> Entity:
        return pick(self.rng, [item for item in items if self.world.position(item)])

    def _locate(self, text: str, item: Entity, tag: str) -> None:
        trail = self.world.locate(item)
        self.script.ask(text, tag, trail.hops, [trail.place] if trail.place else [])

    def _plain_where_means_place(self, item: Entity) -> bool:
        """Otherwise "with Sam" or "in the box" would be as good an answer."""
        world = self.world
        position, trail = world.position(item), world.locate(item)
        if position and position.relation == "inside":
            return trail.place is not None and trail.hops[-1][0] > position.event
        return position is None or trail.place is not None

    def _follow_up(self, asked: Entity) -> None:
        if self.rng.random() > 0.17:
            return
        with suppress(Unfit):
            if asked.type == "person" and asked != SPEAKER and self.rng.random() < 0.5:
                self._load(asked, Entity(asked.pronoun, "person", asked.pronoun))
            elif asked.pronoun not in ("", "I") and self.rng.random() < 0.4:
                route = self.world.route(asked)
                require(len(route) > 1)
                text = fill(
                    self.rng.choice(phrasings("tracking questions")["and before"]), PRONOUNS[asked.pronoun]
                )
                self.script.ask(text, "follow-up", route[-2].hops, self._places(route[-2].place))
            else:
                peers = self.world.people if asked.type == "person" else self.movables
                other = pick(self.rng, [peer for peer in peers if peer != asked])
                require(self._plain_where_means_place(other))
                self._locate(
                    fill(self.rng.choice(phrasings("talk")["follow-up"]), other.mention), other, "follow-up"
                )

    @staticmethod
    def _places(place: Entity | None) -> list[Entity]:
        require(place)
        return [place] if place else []

    def where_is_person(self) -> None:
        person = self.rng.choice(self.world.people)
        self._locate(self._about("where", person), person, "where is person")
        self._follow_up(person)

    def where_is_thing(self) -> None:
        thing = self._seen(self.movables)
        if self._plain_where_means_place(thing) and self.rng.random() < 0.85:
            self._locate(self._about("where", thing), thing, "where is thing")
            self._follow_up(thing)
        else:
            require(self.world.locate(thing).place or self.rng.random() < 0.5)
            self._locate(self._about("which place", thing), thing, "where is thing")

    def _traveller(self) -> Entity:
        """Something that has never been inside a container, where "before" could mean that container."""
        stowed = [event.thing for event in self.world.events if event.action == "stow"]
        return self._seen([item for item in (*self.world.people, *self.movables * 2) if item not in stowed])

    def where_before(self) -> None:
        item = self._traveller()
        route = self.world.route(item)
        require(len(route) > 1)
        at = self.rng.choice((len(route) - 1, self.rng.randrange(1, len(route))))
        old, (new,) = route[at - 1], self._places(route[at].place)
        if at == len(route) - 1 and self.rng.random() < 0.3:
            text = self._about("previous", item)
        else:
            require([trail.place for trail in route].count(new) == 1)
            text = self._about("before", item, P=new)
        self.script.ask(text, "before", old.hops, self._places(old.place))

    def where_first(self) -> None:
        person = self._seen(self.world.people)
        route = self.world.route(person)
        require(len(route) > 1)
        self.script.ask(self._word("first", person), "first", route[0].hops, self._places(route[0].place))

    def where_left(self) -> None:
        """Where somebody dropped a thing or picked it up."""
        events = self.world.events
        number = pick(self.rng, [n for n, event in enumerate(events) if event.action in ("drop", "take")])
        event = events[number]
        assert event.actor and event.thing
        alike = (
            ("drop", "deliver", "stow")
            if event.action == "drop"
            else ("take", "unstow", "deliver", "stow", "give")
        )
        require(
            sum(
                e.action in alike and e.thing == event.thing and event.actor in (e.actor, e.target)
                for e in events
            )
            == 1
        )
        trail = self.world.locate(event.actor, number)
        text = self._word(f"where {event.action}", event.actor, T=event.thing)
        self.script.ask(text, "where it happened", ((number,), *trail.hops), self._places(trail.place))

    def who_has(self) -> None:
        world = self.world
        thing = self._seen(self.movables)
        chain = [item for item in (thing, world.container(thing)) if item]
        holder = world.holder(chain[-1])
        require(holder)
        hops = world.locate(thing).hops[: len(chain)]
        self.script.ask(self._word("who has", T=thing), "who has", hops, [holder] if holder else [])

    def handover(self) -> None:
        gives = {n: event for n, event in enumerate(self.world.events) if event.action == "give"}
        number = pick(self.rng, list(gives))
        event = gives[number]
        assert event.actor and event.thing and event.target
        verb = "lend" if number in self.loans else "give"
        asked, answer = self.rng.choice(
            (("giver", event.actor), ("gift", event.thing), ("receiver", event.target))
        )
        text_parts = {"T": event.thing, "R": event.target}
        same = {
            "giver": [e for e in gives.values() if (e.thing, e.target) == (event.thing, event.target)],
            "gift": [e for e in gives.values() if (e.actor, e.target) == (event.actor, event.target)],
            "receiver": [e for e in gives.values() if (e.actor, e.thing) == (event.actor, event.thing)],
        }
        require(len(same[asked]) == 1)
        key = f"{verb} {asked}"
        if (
            asked != "gift"
            and sum(e.thing == event.thing for e in gives.values()) == 1
            and self.rng.random() < 0.4
        ):
            key += " only"
        self.script.ask(self._word(key, event.actor, **text_parts), "handover", [[number]], [answer])

    def _collection(self, anchor: Entity, list_text: str, count_text: str, tag: str) -> None:
        items, events = self.world.contents(anchor)
        require(events and (len(items) > 1 or self.rng.random() < 0.35))
        if self.rng.random() < 0.35:
            require(all(item.pronoun for item in items))  # are the keys one thing?
            self.script.ask(count_text, "count", [events], str(len(items)))
        else:
            self.script.ask(list_text, tag, [events], items or "nothing")

    def _load(self, person: Entity, called: Entity) -> None:
        held, _ = self.world.contents(person)
        require(not any(item.type == "container" and self.world.contents(item)[0] for item in held))
        tag = "carrying" if called == person else "follow-up"
        self._collection(person, self._word("carrying", called), self._word("count carried", called), tag)

    def carrying(self) -> None:
        person = self.rng.choice(self.world.people)
        self._load(person, person)

    def inside(self) -> None:
        box = self._seen(self.world.containers)
        roll = self.rng.random()
        if roll < 0.5:
            return self._collection(
                box, self._word("contents", C=box), self._word("count contents", C=box), "contents"
            )
        thing = pick(
            self.rng,
            [thing for thing in self.world.things if self.world.container(thing)]
            if roll < 0.75
            else [self._seen(self.world.things)],
        )
        actual, hops = self.world.container(thing), self.world.locate(thing).hops[:1]
        if actual and roll < 0.75:
            return self.script.ask(self._word("in what", T=thing), "in what", hops, [actual])
        require(actual or self.world.events[hops[0][0]].action == "unstow")
        return self.script.ask(
            self._word("is inside", T=thing, C=box), "yes/no", hops, "yes" if actual == box else "no"
        )

    def who_is_there(self) -> None:
        place = self.rng.choice(self.world.places)
        people, events = self.world.contents(place)
        require(people)
        if self.rng.random() < 0.25:
            self.script.ask(self._word("count people", P=place), "count", [events], str(len(people)))
        else:
            self.script.ask(self._word("who is there", P=place), "who is there", [events], people)

    def is_there(self) -> None:
        item = self.rng.choice([*self.world.people, *self.movables])
        trail = self.world.locate(item)
        require(trail.place or self.rng.random() < 0.5)
        earlier = [stop.place for stop in self.world.route(item)[:-1] if stop.place]
        place = (
            trail.place
            if trail.place and self.rng.random() < 0.45
            else self.rng.choice([*earlier * 3, *self.world.places])
        )
        verdict = ("yes" if place == trail.place else "no") if trail.place else ()
        self.script.ask(self._about("is there", item, P=place), "yes/no", trail.hops, verdict)

    def has_it(self) -> None:
        world = self.world
        thing = self._seen(self.movables)
        hops, holder = world.locate(thing).hops[:1], world.holder(thing)
        action = world.events[hops[0][0]].action
        require(holder or action == "drop")
        handlers = [event.actor for event in world.events if event.thing == thing and event.actor]
        person = (
            holder if holder and self.rng.random() < 0.5 else self.rng.choice([*handlers * 2, *world.people])
        )
        self.script.ask(
            self._word("has", person, T=thing), "yes/no", hops, "yes" if person == holder else "no"
        )

    def never_told(self) -> None:
        rng, roll = self.rng, self.rng.random()
        thing, person = self._seen(self.movables), rng.choice(self.world.people)
        if roll < 0.35:
            text = self._word("unsaid", person, T=thing, P=rng.choice(self.world.places))
        elif roll < 0.5:
            require(not any(e.action == "give" and e.thing == thing for e in self.world.events))
            key = rng.choice(("give giver only", "give receiver", "lend receiver only", "lend giver only"))
            text = self._word(key, person, T=thing)
        elif roll < 0.65:
            text = self._word(rng.choice(("where person", "carrying")), self.cast.person())
        else:
            try:
                stranger = self.cast.lookalike(thing)
            except Unfit:
                stranger = self.cast.listed("event_things", "thing", "the")
            text = self._word(rng.choice(("where thing", "who has")), T=stranger)
        self.script.ask(text, "never told")
