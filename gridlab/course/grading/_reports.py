"""What grading leaves behind: a spreadsheet, a page for each student, and two pages for the instructor."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from gridlab._files import make_folder, write_text
from gridlab._html import escape, page
from gridlab._words import count_of
from gridlab.course._task import Task
from gridlab.course.grading._runner import Grade
from gridlab.ui import Table

_FEEDBACK = re.compile(r"\d{4}-.*\.html")


def write_reports(grades: Sequence[Grade], tasks: Mapping[str, Task], out: Path) -> None:
    exercises = {grade.exercise for grade in grades}
    shown = [task for task in tasks.values() if task.exercise in exercises]
    stems = (re.sub(r"\W+", "_", grade.file.removesuffix(".ipynb"))[:50] for grade in grades)
    pages = [f"{number:04}-{stem}.html" for number, stem in enumerate(stems, 1)]
    make_folder(out / "feedback")
    for old in (out / "feedback").iterdir():
        if _FEEDBACK.fullmatch(old.name) and old.name not in pages:
            old.unlink()
    for grade, name in zip(grades, pages, strict=True):
        write_text(out / "feedback" / name, _feedback(grade, tasks))
    write_text(out / "grades.csv", _spreadsheet(grades, shown, pages))
    write_text(out / "written.html", _written(grades, shown))
    write_text(out / "summary.html", _summary(grades, shown))


def _spreadsheet(grades: Sequence[Grade], tasks: Sequence[Task], pages: Sequence[str]) -> str:
    """The byte-order mark tells Excel that this is UTF-8."""
    totals = ["file", "score", "out_of", "written_out_of", "exercise"]
    writer = csv.DictWriter(
        sheet := io.StringIO(), [*totals, *(t.name for t in tasks), "problems", "feedback"]
    )
    writer.writeheader()
    for grade, name in zip(grades, pages, strict=True):
        written = sum(task.points for task in tasks if task.name in grade.answers)
        values = [_as_text(grade.file), grade.score, grade.out_of, written, grade.exercise]
        row = dict(zip(totals, values, strict=True)) | {r.task: r.points for r in grade.results}
        row |= {name: "to mark" if text else "no answer" for name, text in grade.answers.items()}
        problems = _as_text(" | ".join(grade.problems)[:1_000])
        writer.writerow(row | {"problems": problems, "feedback": f"feedback/{name}"})
    return "\ufeff" + sheet.getvalue()


def _as_text(text: str) -> str:
    """Also after a semicolon, where Excel splits columns in much of Europe."""
    text = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text)
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", text)


def _list(title: str, items: Sequence[str]) -> str:
    return (
        f"<p>{escape(title)}</p><ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"
        if items
        else ""
    )


def _feedback(grade: Grade, tasks: Mapping[str, Task]) -> str:
    written = [
        f"{name} ({count_of(tasks[name].points, 'point')}): {'received' if text else 'no answer found'}"
        for name, text in grade.answers.items()
    ]
    return page(
        grade.file,
        f"<p><b>Code tasks: {grade.score} of {grade.out_of} points.</b></p>"
        if grade.results
        else "<p><b>Not graded.</b></p>",
        _list("These lines failed and were left out:" if grade.results else "The reason:", grade.problems),
        *(result._repr_html_() for result in grade.results),
        _list("Written answers, which a person marks:", written),
    )


def _written(grades: Sequence[Grade], tasks: Sequence[Task]) -> str:
    parts = []
    for task in (task for task in tasks if task.rubric):
        rows = ([g.file, g.answers[task.name] or "(no answer)"] for g in grades if task.name in g.answers)
        parts += [
            f"<h2>{escape(task.name)}: {count_of(task.points, 'point')}</h2>",
            _list("A point for each:", task.rubric),
        ]
        parts.append(Table(["file", "answer"], rows)._repr_html_())
    return page("Written answers", *parts or ["<p>These exercises have none.</p>"])


def _summary(grades: Sequence[Grade], tasks: Sequence[Task]) -> str:
    results = [result for grade in grades for result in grade.results]
    states = Counter((result.task, result.status) for result in results)
    mistakes = Counter((result.task, result.misconception) for result in results if result.misconception)
    commonest = (
        [count, *mistake.partition(": ")[::2], task] for (task, mistake), count in mistakes.most_common()
    )
    by_task = (
        [t.name, *(states[t.name, s] for s in ("passed", "failed", "blank"))] for t in tasks if t.cases
    )
    return page(
        f"Class summary: {count_of(len(grades), 'file')}",
        "<h2>The commonest misconceptions</h2>",
        Table(["students", "misconception", "what they were told", "task"], commonest)._repr_html_(),
        "<h2>Tasks</h2>",
        Table(["task", "passed", "failed", "not started"], by_task)._repr_html_(),
        _list(
            "Not graded:",
            [
                f"{grade.file}: {grade.problems[0]}"
                for grade in grades
                if not grade.results and grade.problems
            ],
        ),
    )
