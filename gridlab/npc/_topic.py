"""What "it", "there" and "the other one" refer to, as seen from where the robot stands now."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gridlab.language import NEAREST, GuideQuestion
from gridlab.llm import Lookup
from gridlab.npc._tools import Result, Tools
from gridlab.world import Cell

Turn = tuple[GuideQuestion | None, Sequence[Lookup]]


@dataclass(frozen=True)
class Topic:
    """`places` were named last, and picked from `group`. `kind` was asked.

    `listed` has the cells of the group in the order in which the guide said them, even those now empty.
    """

    places: list[Result] = field(default_factory=list)
    group: list[Result] = field(default_factory=list)
    kind: str = ""
    listed: list[Cell] = field(default_factory=list)

    def chosen(self, asked: GuideQuestion) -> list[Result]:
        """All that fit a pointer such as "the green one"."""
        if asked.pointer == "OTHER":
            return [place for place in self.group if place["cell"] not in _cells(self.places)]
        if asked.pointer == "IT":
            return self.places

        fitting = self.group
        if asked.rank == NEAREST:
            fewest = min((place["steps"] for place in fitting if place["steps"] is not None), default=None)
            fitting = [place for place in fitting if place["steps"] == fewest]
        elif asked.rank is not None:
            fitting = [
                place for place in fitting if place["cell"] in self.listed[asked.rank : asked.rank + 1]
            ]
        if asked.cells is not None:
            fitting = [place for place in fitting if place["cell"] in asked.cells]
        return [place for place in fitting if asked.side in place["side"]]


def topic_of(turns: Sequence[Turn], tools: Tools) -> Topic:
    """A question that wasn't understood may have been about something else, so it ends the topic."""
    places, group, kind = list[Result](), list[Result](), ""
    for asked, lookups in turns:
        if asked is None or (not lookups and _names_something_new(asked)):
            places, group, kind = [], [], ""
        elif lookups and asked.kind != "there":
            places = places_in(lookups[-1].result)
            if asked.kind == "closer":  # the closer one is looked up last, and said first
                said = [place for lookup in reversed(lookups) for place in places_in(lookup.result)]
                others = [place for place in group if place["cell"] not in _cells(said)]
                group = said if asked.subject else said + others
            elif not asked.pointer or not _cells(places) <= _cells(group):
                group = places
            kind = kind if asked.kind in ("choice", "closer") else asked.kind
    listed = [place["cell"] for place in group]
    if len(group) == 1:  # the other one is another of its kind
        group = places_in(tools._look_up("find", name=group[0]["what"]).result) or group
    return Topic(_as_now(places, tools), _as_now(group, tools), kind, listed)


def _names_something_new(asked: GuideQuestion) -> bool:
    return (asked.kind == "choice" and asked.pointer != "OTHER") or (
        asked.kind == "closer" and bool(asked.subject)
    )


def _cells(places: list[Result]) -> set[object]:
    return {place["cell"] for place in places}


def places_in(result: Result) -> list[Result]:
    if "holds" in result:
        return [{"what": str(result["cell"]), "cell": result["cell"]}]
    places: list[Result] = (
        [result["to"]] if "to" in result else result.get("ask_which") or result.get("found") or []
    )
    return [place for place in places if "cell" in place]


def _as_now(places: list[Result], tools: Tools) -> list[Result]:
    """Without the items that have gone, and as seen from where the robot stands."""
    items = {kind.label for kind in tools.world.items.values()}
    things = [
        (place["what"], place["cell"])
        for place in places
        if place["cell"] in tools.world.free_cells
        and (place["what"] not in items or place["what"] in tools._labels(place["cell"]))
    ]
    return [tools._entry(label, cell) for label, cell in things]
