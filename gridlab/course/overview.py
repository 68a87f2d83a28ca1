"""The map of the course, which each lesson shows at its top."""

from collections.abc import Mapping
from math import ceil

from gridlab.course.folder import course_in_use
from gridlab.errors import InputError
from gridlab.text import shortened
from gridlab.world import Picture
from gridlab.world.picture import FLOOR, INK, MUTED, svg_text

# Each stage: what it does, who does it, and its lessons.
_STAGES = [
    ("Read", "a model proposes", {"01": "describe", "02": "extract", "10": "ask", "11": "evolve"}),
    ("Plan", "an algorithm optimises", {"03": "tours", "06": "tasks", "07": "recipes"}),
    ("Check", "a verifier decides", {"08": "logic", "09": "time"}),
    ("Act", "the robot walks", {"04": "policies"}),
]
_PART_TWO = {
    "Read": {"13": "look inside", "16": "fine-tune"},
    "Plan": {"14": "A*, PDDL"},
    "Act": {"15": "in fog"},
}
_WHOLE = {"00": "try it all", "05": "join it up", "12": "measure it"}
_BOX, _GAP, _MARGIN, _PILL = 134, 16, 12, 112
_WIDTH = 2 * _MARGIN + len(_STAGES) * (_BOX + _GAP) - _GAP


def course_map(lesson: str) -> Picture:
    """The stages from words to a walk, with a lesson such as "03" marked."""
    course = course_in_use()
    return map_of(lesson, course.lessons if course else {})


def map_of(lesson: str, files: Mapping[str, str]) -> Picture:
    """Return the map of a course that has these lessons' files, by number. With none, it has all ours."""
    places = {number: f"the stage {name}" for name, _, lessons in _STAGES for number in lessons}
    places |= {number: f"the stage {name}" for name, lessons in _PART_TWO.items() for number in lessons}
    places |= dict.fromkeys(_WHOLE, "all four stages")
    own = {number: _topic(name) for number, name in files.items() if number not in places}
    places |= dict.fromkeys(own, "a topic of this course's own")
    if lesson not in places:
        raise InputError(f"There is no lesson {lesson!r}. Use one of: {', '.join(sorted(places))}.")

    def kept(lessons: dict[str, str]) -> list[tuple[str, str]]:
        return [each for each in lessons.items() if not files or each[0] in (*files, lesson)]

    def pill(number: str, topic: str, x: float, y: float) -> str:
        here = number == lesson
        if here:
            look = f'fill="#ffc933" stroke="{INK}" stroke-width="2"'
        else:
            look = 'fill="#ebe8df"'
        shape = f'<rect x="{x - _PILL / 2:g}" y="{y}" width="{_PILL}" height="20" rx="10" {look}/>'
        ink = f'fill="{INK}" font-weight="{700 if here else 400}"'
        return shape + svg_text(x, y + 14.5, 12, f"{number} {topic}", ink)

    parts = []
    for place, (name, who, lessons) in enumerate(_STAGES):
        left = _MARGIN + place * (_BOX + _GAP)
        middle = left + _BOX / 2
        part_two = kept(_PART_TWO.get(name, {}))
        parts += [
            f'<rect x="{left}" y="12" width="{_BOX}" height="216" rx="8" fill="{FLOOR}" stroke="{MUTED}"/>',
            f'<path d="M{left - 3} 34l-10 -7v14z" fill="{INK}"/>' if place else "",
            svg_text(middle, 33, 15, name, f'fill="{INK}" font-weight="600"'),
            svg_text(middle, 50, 10.5, who, f'fill="{MUTED}"'),
            *(pill(*each, middle, 59 + 24 * row) for row, each in enumerate(kept(lessons))),
            *(pill(*each, middle, 177 + 24 * row) for row, each in enumerate(part_two)),
        ]
        if part_two:
            parts.append(f'<path d="M{left} 158h{_BOX}" stroke="{MUTED}" stroke-dasharray="3 3"/>')
            parts.append(svg_text(middle, 171, 10.5, "part two", f'fill="{MUTED}"'))
    parts.append(f'<path d="M{_MARGIN} 236v14H{_WIDTH - _MARGIN}v-14" fill="none" stroke="{MUTED}"/>')
    parts += [pill(*each, _WIDTH / 2 + (n - 1) * (_BOX + _GAP), 240) for n, each in enumerate(kept(_WHOLE))]
    for place, each in enumerate(own.items()):
        row, column = divmod(place, len(_STAGES))
        parts.append(pill(*each, _MARGIN + _BOX / 2 + column * (_BOX + _GAP), 272 + 24 * row))
    height = 272 + 24 * ceil(len(own) / len(_STAGES)) + (8 if own else 0)
    alt = f"The course's pipeline: read, plan, check, act. Lesson {lesson} is about {places[lesson]}."
    return Picture("".join(parts), _WIDTH, height, alt)


def _topic(file_name: str) -> str:
    """Return "ant colony" for 17_ant_colony.ipynb."""
    return shortened(file_name[3:].removesuffix(".ipynb").replace("_", " "), 11)
