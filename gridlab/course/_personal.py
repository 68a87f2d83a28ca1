"""A world for each student."""

from itertools import count, pairwise

from gridlab.errors import NoPlanError
from gridlab.planning import Request, Stop, plan_request
from gridlab.world import World, maze

_ITEMS = ["dog", "dog", "flower", "two_flowers", "piano_music", "rock_music"]


def personal_world(student_id: str | int) -> World:
    """A 6x6 world with two dogs, the same for the same id in any letter case, and different for others.

    In each, some single wall lengthens the tour to a dog and the flower, as exercise 05 needs.
    """
    seed = f"student {str(student_id).strip().casefold()}"
    seeds = (f"{seed}\n{attempt}" if attempt else seed for attempt in count())
    return next(filter(_has_a_costly_wall, (maze(6, 6, seed=s, loops=0.3, items=_ITEMS) for s in seeds)))


def _has_a_costly_wall(world: World) -> bool:
    request = Request(tuple(Stop(item, tuple(world.find(item))) for item in ("dog", "flower")))
    tour = plan_request(world, request)
    for wall in dict.fromkeys(map(frozenset, pairwise(tour.path))):
        try:
            if plan_request(world.with_wall(*wall), request).length > tour.length:
                return True
        except NoPlanError:  # it shuts a stop in
            continue
    return False
