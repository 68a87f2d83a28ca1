"""Seeded wishes, made of the needs in needs.yaml."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import inf
from pathlib import Path
from random import Random
from typing import Any

import yaml

from gridlab.errors import InputError, LimitError
from gridlab.evaluation.errands import MAX_ERRANDS
from gridlab.evaluation.fetching import fewest_moves
from gridlab.evaluation.wishes import MAX_NEEDS, LabelledWish, Wish
from gridlab.world import Contents, ItemKind, World, house
from gridlab.world.cells import MAX_PLAN_STEPS

_DISTRACTORS = 4
_MOST_TRIES = 100
Need = Mapping[str, Any]  # its "wordings", and its "things" with their icons


def make_wishes(
    count: int,
    *,
    split: str = "test",
    needs: int = 4,
    spare: int | None = 4,
    seed: int = 0,
    world: World | None = None,
) -> list[LabelledWish]:
    """Return wishes that can be met, each in a house of its own or in a copy of `world`, furnished anew.

    A house holds three things for each need, and four that serve none. One room is closed. The battery has
    `spare` moves more than the shortest tour needs or, with None, enough for any tour.
    The splits "tuning" and "test" share no thing and no wording. More wishes begin with the same ones.
    """
    if count < 1 or split not in ("tuning", "test") or not 1 <= needs <= MAX_NEEDS or (spare or 0) < 0:
        raise InputError(
            f"Ask for at least one wish of the split 'tuning' or 'test', with 1 to {MAX_NEEDS} needs "
            "and 0 or more moves to spare."
        )
    if count > MAX_ERRANDS:
        raise LimitError(f"{count:,} wishes are over the limit of {MAX_ERRANDS:,}. Ask for fewer.")
    randoms = [Random(f"{split}/{seed}/{number}") for number in range(count)]
    return [random_wish(needs_of(split), needs, spare, world, random) for random in randoms]


def needs_of(split: str) -> list[Need]:
    """Return the needs of the split "tuning" or "test"."""
    return list(_catalogue()[split])


def random_wish(
    catalogue: Sequence[Need], count: int, spare: int | None, given: World | None, random: Random
) -> LabelledWish:
    """Return a wish for `count` of the catalogue's needs, in the given world or else in a new house."""
    for _ in range(_MOST_TRIES):
        needs = random.sample(catalogue, count)
        others = [pair for need in catalogue if need not in needs for pair in need["things"].items()]
        icons = dict(random.sample(others, _DISTRACTORS))
        for need in needs:
            icons |= need["things"]
        empty = given or house(5, 9, seed=random.getrandbits(32), locks=0, things=0)
        world = _furnished(empty, icons, random).with_capacity(count)
        rooms = [room for room in world.rooms if room != world.room_at(world.start)]
        closed_room = random.choice(rooms) if rooms else None
        wordings = tuple(random.choice(need["wordings"]) for need in needs)
        labels = tuple(tuple(need["things"]) for need in needs)
        best = fewest_moves(Wish(world, wordings, closed_room, MAX_PLAN_STEPS), labels)
        if best < inf:
            battery = MAX_PLAN_STEPS if spare is None else best + spare
            return LabelledWish(world, wordings, closed_room, int(battery), labels, int(best))
    raise InputError("Too little of this world can be reached from its start. Remove some walls or doors.")


def _furnished(world: World, icons: Mapping[str, str], random: Random) -> World:
    """Return the world with these things in it, and no others."""
    spots = [cell for cell in world.free_cells if cell != world.start]
    if len(spots) < len(icons):
        raise InputError(f"The wishes need {len(icons)} free cells beside the start. Use a larger world.")
    kinds = dict(world.items)
    for name, icon in icons.items():
        label = name.replace("_", " ")
        kinds[name] = ItemKind(name, label, label, icon, fixed=name in _catalogue()["fixed"])
    places = zip(random.sample(spots, len(icons)), icons, strict=True)
    cells = {cell: Contents((name,)) for cell, name in places}
    return world.with_changes(cells=cells, items=kinds.values(), aliases={})


@cache
def _catalogue() -> Any:
    return yaml.load(Path(__file__).with_name("needs.yaml").read_bytes(), yaml.CSafeLoader)
