"""An exercise notebook with a course's own tasks and points."""

import re
from typing import Any

from gridlab._words import count_of
from gridlab.course._course import Course
from gridlab.course._notebooks import Notebook, named_tasks

_POINTS = re.compile(r"· \d+ points? ·")


def adapted(exercise: Notebook, course: Course) -> Notebook:
    """Without the sections of dropped tasks, and with the numbers, the points and the totals put right."""
    sections: list[list[dict[str, Any]]] = [[]]
    for cell in map(dict, exercise["cells"]):
        if cell["cell_type"] == "markdown" and cell["source"].startswith("## "):
            sections.append([])
        sections[-1].append(cell)
    cells, shown = sections[0], []
    for section in sections[1:]:
        names = named_tasks(section)
        if names & set(course.settings.drop_tasks):
            continue
        if task := next((course.tasks[name] for name in sorted(names) if name in course.tasks), None):
            # Hidden cases for the same function add to what it is worth.
            worth = sum(t.points for t in course.tasks.values() if task.name in (t.name, t.function))
            shown.append((worth, task.minutes))
            heading = re.sub(r"^## \d+\.", f"## {len(shown)}.", section[0]["source"])
            section[0]["source"] = _POINTS.sub(f"· {count_of(worth, 'point')} ·", heading, count=1)
        cells += section
    points, minutes = (sum(each[part] for each in shown) for part in (0, 1))
    totals = f"{count_of(len(shown), 'task')}, {count_of(points, 'point')}, about {minutes} minutes"
    cells[0]["source"] = re.sub(r"\d+ tasks?, \d+ points?, about \d+ minutes", totals, cells[0]["source"])
    return {**exercise, "cells": cells}
