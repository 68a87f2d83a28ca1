"""The page from which a person marks: each task's answers, and then all that each student added."""

import re
from collections.abc import Sequence
from typing import Any

from gridlab.course.folder import Course
from gridlab.course.task import Task
from gridlab.text import count_of, encodable, escape, image, page
from gridlab.ui import Table
from gridlab_kit.grading.feedback import listed
from gridlab_kit.grading.runner import Grade
from gridlab_kit.grading.submissions import Submission
from gridlab_kit.grading.written import added_cells, handout_lines, output_data, output_text, outputs_of

_AS_TYPED = "white-space:pre-wrap;overflow-wrap:anywhere;margin:4px 0;padding:4px 8px"
_FITTING = "max-width:100%"


def written_page(files: Sequence[tuple[Grade, Submission]], tasks: Sequence[Task], course: Course) -> str:
    parts = []
    for task in (task for task in tasks if not task.cases):
        grades = [grade for grade, _ in files if task.name in grade.answers]
        rows = [[grade.file, grade.answer_in_full(task.name) or "(no answer)"] for grade in grades]
        parts.append(f"<h2>{escape(task.name)}: {count_of(task.points, 'point')}</h2>")
        parts += [listed("Rubric:", task.rubric), Table(["file", "answer"], rows)._repr_html_()]
    if not parts:
        return page("Written answers", "<p>These exercises have none.</p>")
    parts.append("<h2>All that each student added</h2><p>The outputs are as the student saved them.</p>")
    given = handout_lines(course)
    for grade, file in files:
        cells = "".join(map(_cell, added_cells(file.notebook(), given.get(grade.exercise, set()))))
        parts.append(f"<details><summary>{escape(grade.file)}</summary>{cells or '(nothing)'}</details>")
    return page("Written answers", *parts)


def _cell(cell: dict[str, Any]) -> str:
    source = re.sub(r"\(data:image/[^)]*\)", "(a picture: open the notebook to see it)", cell["source"])
    shown = f'<pre style="{_AS_TYPED};background:#8882">{escape(source)}</pre>'
    return shown + "".join(map(_output, outputs_of(cell)))


def _output(output: dict[str, Any]) -> str:
    """A picture is shown as an image, in which no script runs."""
    text = output_text(output)
    png = re.sub(r"[^A-Za-z0-9+/=]", "", output_data(output, "image/png"))
    svg = output_data(output, "image/svg+xml")
    if png:
        return f'<img style="{_FITTING}" alt="A saved picture" src="data:image/png;base64,{png}">'
    if svg:
        return image("svg+xml", encodable(svg).encode(), text, _FITTING)
    return f'<pre style="{_AS_TYPED};border-left:3px solid #8886">{escape(text)}</pre>'
