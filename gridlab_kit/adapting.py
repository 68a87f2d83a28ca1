"""Notebooks as a course of one's own needs them: with its tasks, its points and its lessons."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from gridlab.course.folder import Course
from gridlab.course.task import best_track
from gridlab.text import count_of
from gridlab_kit.notebooks import Notebook, named_tasks, parse_notebook

_POINTS = re.compile(r"· \d+ points? ·")
_LINK = re.compile(r"\[([^][]+)]\((?:\.\./\w+/)?(\d\d)_\w+\.ipynb[^)]*\)")
_NEXT = re.compile(r"(?m)^\*\*Next:\*\* \[[^]]+]\((\d\d)_.*")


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
            shown.append(replace(task, points=worth))
            heading = re.sub(r"^## \d+\.", f"## {len(shown)}.", section[0]["source"])
            section[0]["source"] = _POINTS.sub(f"· {count_of(worth, 'point')} ·", heading, count=1)
        cells += section
    points = best_track(shown, {task.name: task.points for task in shown})
    minutes = best_track(shown, {task.name: task.minutes for task in shown})
    totals = f"{count_of(len(shown), 'task')}, {count_of(points, 'point')}, about {minutes} minutes"
    cells[0]["source"] = re.sub(r"\d+ tasks?, \d+ points?, about \d+ minutes", totals, cells[0]["source"])
    return {**exercise, "cells": cells}


def without_dropped_lessons(text: str, course: Course) -> str:
    """Return the text with "Next" leading to a kept lesson. Other such links keep only their words."""

    def next_kept(line: re.Match[str]) -> str:
        if course.has_lesson(line[1]):
            return line[0]
        later = [name for number, name in course.lessons.items() if number > line[1]]
        if not later:
            return ""
        first_cell = parse_notebook((course.folder / "notebooks" / later[0]).read_bytes())["cells"][0]
        title = re.search(r"(?m)^# (.*)", first_cell["source"])
        return f"**Next:** [{title[1] if title else later[0]}]({quote(later[0])})."

    def words_if_dropped(link: re.Match[str]) -> str:
        return link[0] if course.has_lesson(link[2]) else link[1]

    return _LINK.sub(words_if_dropped, _NEXT.sub(next_kept, text))
