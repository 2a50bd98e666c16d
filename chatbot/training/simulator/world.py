"""A world of people, things and places: its state, its legal events and the events that prove each answer.

It holds no wording. Events are numbered from 0 in the order they happen.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Item = TypeVar("Item", bound=Hashable)
Action = Literal["move", "take", "drop", "give", "stow", "unstow", "deliver", "place"]
Hops = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Event(Generic[Item]):
    """The target is a place (move, deliver, place), a person (give) or a container (stow, unstow).

    To deliver is to go somewhere and leave a thing there. To place, which has no actor, says where it is.
    """

    action: Action
    actor: Item | None = None
    thing: Item | None = None
    target: Item | None = None


@dataclass(frozen=True)
class Position(Generic[Item]):
    """Where an event left somebody or something. `beside` is wherever the anchor was at that moment."""

    event: int
    relation: Literal["at", "held", "inside", "beside"]
    anchor: Item


@dataclass(frozen=True)
class Trail(Generic[Item]):
    """A place, if one is known, with the hops that lead to it or as far as they go."""

    place: Item | None
    hops: Hops


class World(Generic[Item]):
    """Events are legal only if they reveal nobody's place in passing, so each answer has a single proof."""

    def __init__(
        self,
        people: Sequence[Item],
        things: Sequence[Item],
        places: Sequence[Item],
        containers: Sequence[Item] = (),
    ) -> None:
        self.people, self.things, self.places, self.containers = people, things, places, containers
        self.events: list[Event[Item]] = []
        self._positions: dict[Item, list[Position[Item]]] = {
            item: [] for item in (*people, *things, *containers)
        }

    def position(self, item: Item, before: int | None = None) -> Position[Item] | None:
        for position in reversed(self._positions[item]):
            if before is None or position.event < before:
                return position
        return None

    def locate(self, item: Item, before: int | None = None) -> Trail[Item]:
        position = self.position(item, before)
        if position is None:
            return Trail(None, ())
        hop = ((position.event,),)
        if position.relation == "at":
            return Trail(position.anchor, hop)
        rest = self.locate(position.anchor, position.event if position.relation == "beside" else before)
        return Trail(rest.place, rest.hops if rest.hops[:1] == hop else hop + rest.hops)

    def route(self, item: Item) -> list[Trail[Item]]:
        """Every place the item has been. The hops of each but the last prove it came just before the next."""
        route: list[Trail[Item]] = []
        last = Trail[Item](None, ())
        for moment in range(1, len(self.events) + 1):
            now = self.locate(item, moment)
            if last.place is not None and now.place != last.place:
                shared = 0
                while now.hops[shared] == last.hops[shared]:
                    shared += 1
                change = (*last.hops[shared], *(event for hop in now.hops[shared:] for event in hop))
                route.append(Trail(last.place, (*now.hops[:shared], change, *last.hops[shared + 1 :])))
            last = now
        return route if last.place is None else [*route, last]

    def _anchor(self, thing: Item, relation: str) -> Item | None:
        position = self.position(thing)
        return position.anchor if position and position.relation == relation else None

    def holder(self, thing: Item) -> Item | None:
        return self._anchor(thing, "held")

    def container(self, thing: Item) -> Item | None:
        return self._anchor(thing, "inside")

    def contents(self, anchor: Item) -> tuple[list[Item], tuple[int, ...]]:
        """What a person or container holds, or who is in a place, with every arrival and departure."""
        items, events = [], set()
        for item in self.people if anchor in self.places else (*self.things, *self.containers):
            present = False
            for position in self._positions[item]:
                here = position.anchor == anchor and position.relation != "beside"
                if here or present:
                    events.add(position.event)
                present = here
            if present:
                items.append(item)
        return items, tuple(sorted(events))

    def _within_reach(self, actor: Item, thing: Item) -> bool:
        """Whether it lies loose where the actor is, or has not come up yet."""
        position = self.position(thing)
        return position is None or (
            position.relation in ("at", "beside") and self.locate(thing).place == self.locate(actor).place
        )

    def legal(self, action: Action, actor: Item) -> Iterator[Event[Item]]:
        here = self.locate(actor).place
        movable = (*self.things, *self.containers)
        held = [thing for thing in movable if self.holder(thing) == actor]
        elsewhere = [place for place in self.places if place != here]
        if action == "move":
            yield from (Event(action, actor, None, place) for place in elsewhere)
        elif action == "take":
            yield from (Event(action, actor, thing) for thing in movable if self._within_reach(actor, thing))
        elif action == "drop" and here is not None:
            yield from (Event(action, actor, thing) for thing in held)
        elif action == "give":
            near = [other for other in self.people if other != actor and self.locate(other).place == here]
            unseen = [thing for thing in self.things if not self.position(thing)]
            yield from (Event(action, actor, thing, other) for thing in held or unseen for other in near)
        elif action == "deliver":
            things = held + [thing for thing in self.containers if self._within_reach(actor, thing)]
            yield from (Event(action, actor, thing, place) for thing in things for place in elsewhere)
        elif action == "place":
            for thing in movable:
                if self.holder(thing) is None and self.container(thing) is None:
                    lies = self.locate(thing).place
                    yield from (Event(action, None, thing, place) for place in self.places if place != lies)
        elif action in ("stow", "unstow"):
            for box in self.containers:
                if box in held or (self._within_reach(actor, box) and here is not None):
                    for thing in self.things:
                        at_hand = thing in held or self._within_reach(actor, thing)
                        if at_hand if action == "stow" else self.container(thing) == box:
                            yield Event(action, actor, thing, box)

    def apply(self, event: Event[Item]) -> None:
        number, action, actor = len(self.events), event.action, event.actor
        self.events.append(event)

        def put(
            item: Item | None, relation: Literal["at", "held", "inside", "beside"], anchor: Item | None
        ) -> None:
            assert item is not None and anchor is not None
            self._positions[item].append(Position(number, relation, anchor))

        if action in ("move", "deliver"):
            put(actor, "at", event.target)
        if action in ("deliver", "place"):
            put(event.thing, "at", event.target)
        elif action in ("take", "unstow"):
            put(event.thing, "held", actor)
        elif action == "drop":
            put(event.thing, "beside", actor)
        elif action == "give":
            put(event.thing, "held", event.target)
        elif action == "stow":
            put(event.thing, "inside", event.target)
            if event.target is not None and not self.position(event.target):
                put(event.target, "beside", actor)
