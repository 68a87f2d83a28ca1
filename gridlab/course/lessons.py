"""What lessons show and use: recordings, folded results and a student's own world."""

from itertools import count, pairwise
from pathlib import Path

from gridlab.course.folder import course_in_use
from gridlab.errors import InputError, NoPlanError
from gridlab.language import Request, Stop
from gridlab.llm import Llm, Replay
from gridlab.planning import plan_request
from gridlab.text import NO_MATH, escape, image
from gridlab.ui import Chart
from gridlab.world import Picture, World, maze

FOLDER = Path(__file__).parent / "recordings"


def recording(name: str, model: str) -> Llm:
    """What a model, such as "SmolLM3-3B", said in a lesson, such as "02_llm_extraction".

    It knows only that lesson's prompts.
    """
    course = course_in_use()
    if course:  # a course's own recordings lie in its folder, and come first
        own = course.folder / "recordings" / model / f"{name}.jsonl"
        if own.is_file():
            return Replay(own)
    models = sorted(path.name for path in FOLDER.iterdir() if path.is_dir())
    if model not in models:
        raise InputError(f"There are no recordings of {model!r}. Use one of: {', '.join(models)}.")
    folder = FOLDER / model
    names = sorted(path.stem for path in folder.glob("*.jsonl"))
    if name not in names:
        raise InputError(f"There is no recording {name!r}. Use one of: {', '.join(names)}.")
    return Replay(folder / f"{name}.jsonl")


class _Folded:
    def __init__(self, parts: tuple[object, ...]) -> None:
        self._parts = parts

    def _repr_html_(self) -> str:
        inside = "".join(f'<div style="margin-top:8px">{_html(part)}</div>' for part in self._parts)
        return f'<details><summary style="cursor:pointer">Show the result</summary>{inside}</details>'

    def __repr__(self) -> str:
        return "\n".join(map(str, self._parts))


def folded(*parts: object) -> _Folded:
    """Texts, tables, pictures and charts as one output, which stays shut until the reader clicks on it."""
    return _Folded(parts)


def _html(part: object) -> str:
    if isinstance(part, Chart):
        return image("png", part.png, part.alt, f"max-width:100%;width:{part.width}px")
    if isinstance(part, Picture):
        return image("svg+xml", part.svg.encode(), part.alt, "max-width:100%;")
    if hasattr(part, "_repr_html_"):
        return str(part._repr_html_())
    return f'<pre class="{NO_MATH}" style="white-space:pre-wrap;word-break:normal">{escape(str(part))}</pre>'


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
