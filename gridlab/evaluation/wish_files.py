"""A user's own wishes, in a YAML file."""

from math import inf
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from gridlab.errors import InputError
from gridlab.evaluation.errands import MAX_ERRANDS
from gridlab.evaluation.fetching import fewest_moves
from gridlab.evaluation.wishes import MAX_NEEDS, LabelledWish, Wish
from gridlab.files import FilePath
from gridlab.world import World, builtin_worlds
from gridlab.world.cells import MAX_PLAN_STEPS, item_name
from gridlab.world.yaml_text import read_yaml


class _Entry(BaseModel, extra="forbid", defer_build=True):
    needs: dict[str, list[str]] = Field(min_length=1, max_length=MAX_NEEDS)
    closed_room: str | None = None
    battery: int = Field(MAX_PLAN_STEPS, ge=0, le=MAX_PLAN_STEPS)


class _File(BaseModel, extra="forbid", defer_build=True):
    format: Literal["1"] = "1"
    world: str
    wishes: list[_Entry] = Field(min_length=1, max_length=MAX_ERRANDS)


def load_wishes(path: FilePath) -> list[LabelledWish]:
    """Return the wishes of a file. Its `world` is a built-in one, or a file beside it."""
    content: _File = read_yaml(path, _File)
    if content.world.lower() in builtin_worlds():
        world = World.load(content.world)
    else:
        world = World.load(Path(path).parent / content.world)
    wishes = []
    for number, entry in enumerate(content.wishes, 1):
        try:
            wishes.append(_labelled(entry, world))
        except InputError as error:
            raise InputError(f"{path}, wish {number}: {error}") from None
    return wishes


def _labelled(entry: _Entry, world: World) -> LabelledWish:
    wish = Wish(world, tuple(entry.needs), entry.closed_room, entry.battery)
    labels = tuple(tuple(map(item_name, things)) for things in entry.needs.values())
    listed = [thing for things in labels for thing in things]
    for thing in listed:
        if thing not in wish.things:
            raise InputError(f"there is no {thing!r} in the world. It has: {', '.join(wish.things)}.")
        if listed.count(thing) > 1:
            raise InputError(f"{thing!r} is listed twice. A thing may serve only one need of a wish.")
    if world.start in wish.avoid:
        raise InputError("the robot starts in the closed room. Close another.")
    best = fewest_moves(wish, labels)
    if best == inf:
        raise InputError("for one of its needs, nothing can be fetched. List another thing, or open a way.")
    if best > wish.battery:
        raise InputError(f"its shortest tour has {best} steps. Give it a battery of at least that.")
    return LabelledWish(world, wish.needs, wish.closed_room, wish.battery, labels, int(best))
