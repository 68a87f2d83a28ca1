"""A page for each class, for instructors only."""

import re
from html import escape
from itertools import accumulate

from markdown_it import MarkdownIt
from pydantic import BaseModel, ConfigDict

from gridlab.course.folder import PRIVATE_FOLDER, Course, optional_yaml, worlds_of
from gridlab.course.trial import fixed_cases
from gridlab_kit.notebooks import Notebook
from gridlab_kit.site.pages import HERE
from gridlab_kit.site.slides import title_of


class _Notes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    minutes: list[int] = []  # for each of the lesson's sections in turn
    live: str = ""
    discuss: list[str] = []
    skip: str = ""


def sheets(course: Course, lessons: dict[str, Notebook]) -> dict[str, str]:
    """HTML, by file name."""
    notes = optional_yaml(course.folder / PRIVATE_FOLDER / "classes.yaml", dict[str, _Notes])
    style, made = (HERE / "sheet.css").read_text(encoding="utf-8"), {}
    for name, lesson in lessons.items():
        text = _sheet(lesson, notes.get(name[:2], _Notes()), _misconceptions(course, name[:2]))
        made[f"{name}.html"] = (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(title_of(lesson))}</title><style>{style}</style>"
            f"<main>{MarkdownIt('js-default').render(text)}</main></html>"
        )
    return made


def sections_of(lesson: Notebook) -> list[str]:
    prose = "\n".join(cell["source"] for cell in lesson["cells"] if cell["cell_type"] == "markdown")
    return re.findall(r"(?m)^## (.+)", prose.partition("## What to remember")[0])


def _sheet(lesson: Notebook, notes: _Notes, misconceptions: list[str]) -> str:
    aims = re.findall(r"(?m)^- (.+)", lesson["cells"][0]["source"])
    times = zip(accumulate([0, *notes.minutes]), notes.minutes, sections_of(lesson), strict=False)
    plan = "".join(f"| {start} | {minutes} | {section} |\n" for start, minutes, section in times)
    parts = {
        "Aims": _bullets(aims) and f"Afterwards, a student can\n\n{_bullets(aims)}",
        f"Plan, {sum(notes.minutes)} minutes": plan
        and f"| From | Minutes | Section |\n|--:|--:|---|\n{plan}",
        "Show live": notes.live,
        "Misconceptions that the exercise's checks know": _bullets(misconceptions),
        "Discuss": _bullets(notes.discuss),
        "Short of time": notes.skip,
    }
    head = f"# {title_of(lesson)}\n\n*For instructors. The minutes are estimates.*"
    return "\n\n".join([head, *(f"## {name}\n\n{text}" for name, text in parts.items() if text)])


def _bullets(entries: list[str]) -> str:
    return "".join(f"- {entry}\n" for entry in entries)


def _misconceptions(course: Course, number: str) -> list[str]:
    tasks: dict[str, dict[str, None]] = {}
    with worlds_of(course.folder):
        for task in (task for task in course.tasks.values() if task.exercise == number and task.cases):
            for case in fixed_cases(task):
                for mistake in case.mistakes:
                    tasks.setdefault(mistake, {})[f"`{task.name}`"] = None
    told = ((mistake.partition(": "), ", ".join(names)) for mistake, names in tasks.items())
    return [f"**{name}** ({names}). {advice}" for (name, _, advice), names in told]
