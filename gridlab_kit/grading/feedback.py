"""What a student is told."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from gridlab.course.task import Result
from gridlab.files import writing
from gridlab.text import escape, page
from gridlab_kit.grading.marks import Total
from gridlab_kit.grading.runner import Grade
from gridlab_kit.notebooks import notebook_text
from gridlab_kit.wheel import zipped


def listed(title: str, items: Sequence[str]) -> str:
    entries = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<p>{escape(title)}</p><ul>{entries}</ul>" if items else ""


def feedback_page(grade: Grade, total: Total | None) -> str:
    """`total` is None for a file that doesn't count."""
    return page(
        grade.file,
        *(f"<p><b>{escape(line)}</b></p>" for line in _headlines(grade, total)),
        listed(_problems_title(grade), grade.problems),
        *(result._repr_html_() for result in _standing(grade, total)),
        listed("Marked by a person:", _marked(grade, total)),
    )


def feedback_text(total: Total) -> str:
    grade = total.student.grade
    problems = ["\n".join([_problems_title(grade), *grade.problems])] if grade.problems else []
    return "\n\n".join(
        [*_headlines(grade, total), *problems, *map(repr, _standing(grade, total)), *_marked(grade, total)]
    )


def _standing(grade: Grade, total: Total | None) -> list[Result]:
    """Without those that a person has overruled."""
    return [result for result in grade.results if not (total and result.task in total.marks)]


def _headlines(grade: Grade, total: Total | None) -> list[str]:
    score, out_of = (sum(getattr(r, part) for r in _standing(grade, total)) for part in ("points", "out_of"))
    lines = [
        f"Code tasks, by the checks: {score} of {out_of} points."
        if grade.results
        else "Not graded by the checks."
    ]
    if total and total.points is not None:
        lines.insert(0, f"Total: {total.points:g}{f' of {total.out_of}' if total.out_of else ''} points.")
    return lines


def _problems_title(grade: Grade) -> str:
    return "These lines failed and were left out:" if grade.results else "The reason:"


def _marked(grade: Grade, total: Total | None) -> list[str]:
    states = {
        name: "received" if text or grade.stray else "no answer found" for name, text in grade.answers.items()
    }
    marks = total.marks if total else {}
    states |= {name: f"{points:g} points. {comment}".strip() for name, (points, comment) in marks.items()}
    return [f"{name}: {state}" for name, state in states.items()]


def write_feedback_zip(path: Path, totals: Sequence[Total]) -> None:
    """Canvas hands a file back under the name that was submitted, so feedback on a notebook must be one."""
    files = {}
    for total in (total for total in totals if total.points is not None):
        sender, name = total.student.sender, PurePosixPath(total.student.grade.file).name
        if sender.system == "moodle":
            files[f"{sender.prefix}feedback.html"] = feedback_page(total.student.grade, total)
        elif sender.system == "canvas" and total.student.sent_a_notebook:
            text = feedback_text(total)
            fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
            cell = {
                "cell_type": "markdown",
                "metadata": {},
                "source": f"# Feedback\n\n{fence}text\n{text}\n{fence}",
            }
            files[name] = notebook_text({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    with writing(path):
        path.unlink(missing_ok=True)
        if files:
            path.write_bytes(zipped({name: text.encode(errors="replace") for name, text in files.items()}))
