"""`marks.csv`, in which a person enters points and comments. Grading only ever adds rows to it."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gridlab.course.task import Task, best_track
from gridlab.errors import InputError
from gridlab.text import and_list, shortened
from gridlab_kit.grading.runner import Grade
from gridlab_kit.grading.sheets import Sheet, as_text, number_in, read_sheet, write_sheet
from gridlab_kit.grading.students import Student

_COLUMNS = ["student", "name", "task", "out_of", "points", "comment", "answer", "version"]
_NEEDED = ["student", "task", "points", "version"]
_WHOLE = "total"  # as a task, it stands for the whole mark
_LONGEST_ANSWER = 30_000  # a spreadsheet's cell holds 32,767 characters
Mark = tuple[float, str]  # a person's points and comment


@dataclass(frozen=True)
class Total:
    """`needs` says what a person must still do. Until then, there are no `points`."""

    student: Student
    points: float | None
    out_of: int
    marks: Mapping[str, Mark]  # by task
    needs: Sequence[str]


class _Awaited(NamedTuple):
    """A mark that a person must give: what for, all that they are shown, and what they need to do."""

    text: str
    shown: str
    need: str


class Marks:
    def __init__(self, path: Path, tasks: Mapping[str, Task]) -> None:
        self._path, self._tasks = path, tasks
        sheet = read_sheet(path, _is_header) if path.exists() and path.stat().st_size else Sheet(_COLUMNS, {})
        if not sheet.header:
            raise InputError(f"{path}: no row has the headings {and_list(_NEEDED)}. Put them back.")
        self._header, self._delimiter = sheet.header, sheet.delimiter
        self._names = [name.strip().lower() for name in self._header]
        self._rows: list[list[str]] = []
        self._entered: dict[tuple[str, str, str], Mark] = {}
        self._rescaled: set[str] = set()
        self._listed: set[tuple[str, str, str]] = set()
        for line, cells in sheet.rows.items():
            self._rows.append(cells + [""] * (len(self._names) - len(cells)))
            row = dict(zip(self._names, map(str.strip, self._rows[-1]), strict=False))
            self._refuse_shifted_cells(line, cells, row)
            self._read(line, row)

    def total(self, student: Student) -> Total:
        """Return the student's marks so far, and add a row for whatever awaits a person's mark."""
        grade, key = student.grade, as_text(student.sender.key).strip()
        automatic = {result.task: result.points for result in grade.results}
        worth = {name: self._tasks[name].points for name in [*automatic, *grade.answers]}
        awaited = _awaited(grade, self._tasks)
        tasks = [task for task in self._tasks.values() if task.exercise == student.exercise]
        if student.fault:
            whole = best_track(tasks, {task.name: task.points for task in tasks})
            worth, automatic = {_WHOLE: whole}, {}
            awaited = {_WHOLE: _Awaited(student.fault, student.fault, student.fault)}
        elif (key, _WHOLE, "") in self._entered:
            worth, automatic = {_WHOLE: best_track(tasks, worth)}, {}
        marks, needs = {}, []
        for name, out_of in worth.items():
            mark = self._mark_for(key, name, awaited.get(name))
            if mark and mark[0] > out_of > 0:
                raise InputError(f"{self._path}: {key} has {mark[0]:g} points. Give at most {out_of}.")
            if mark:
                marks[name] = mark
            elif name in awaited:
                needs.append(f"{name}: {awaited[name].need}")
                self._add_row(student, name, out_of, awaited[name].shown)
        points = best_track(tasks, automatic | {name: given for name, (given, _) in marks.items()})
        return Total(student, None if needs else points, best_track(tasks, worth), marks, needs)

    def notices(self, students: Sequence[Student]) -> list[str]:
        known = {as_text(student.sender.key).strip() for student in students}
        unused = sorted({key for key, _, _ in self._entered} - known)
        advice = "Is their file there, and are they named as in its other rows, such as 'canvas 12'?"
        return [f"marks.csv has marks for {key!r} that count for nobody. {advice}" for key in unused] + [
            f"{name} is now worth {self._tasks[name].points}, but marks.csv has marks out of another number."
            for name in sorted(self._rescaled)
        ]

    def save(self) -> None:
        write_sheet(self._path, [self._header, *self._rows], self._delimiter)

    def _mark_for(self, key: str, task: str, awaited: _Awaited | None) -> Mark | None:
        """A mark is for the answer that was read, and doesn't pass on to a changed one."""
        versions = [""]  # a row without one overrules
        if awaited:
            # Format 1 made the version from the answer's text alone.
            versions += [_version(awaited.shown), _version(awaited.text)]
        else:
            versions.append(_version(""))
        marks = (self._entered.get((key, task, version)) for version in versions)
        return next(filter(None, marks), None)

    def _add_row(self, student: Student, task: str, out_of: int, shown: str) -> None:
        key = as_text(student.sender.key).strip()
        if (key, task, _version(shown)) not in self._listed:
            row = {"student": key, "name": as_text(student.sender.name), "task": task}
            row |= {"out_of": str(out_of or ""), "version": _version(shown)}
            row["answer"] = as_text(shortened(shown, _LONGEST_ANSWER))
            self._rows.append([row.get(column, "") for column in self._names])

    def _refuse_shifted_cells(self, line: int, cells: list[str], row: Mapping[str, str]) -> None:
        """A delimiter outside quotes moves the later cells to the right, and an open quote swallows rows."""
        where, width = f"{self._path}, line {line}", len(self._names)
        if any(re.search(r"[,;\t] ?v[0-9a-f]{8}\r?\n", cell) for cell in cells):
            raise InputError(f'{where}: a quote (") is not closed. Close it, or remove it.')
        is_typed_short = len(cells) < width
        has_moved = is_typed_short and (row.get("answer") or row.get("comment", "").isdigit())
        if (
            has_moved
            or "".join(cells[width:]).strip()
            or not re.fullmatch(r"(v[0-9a-f]{8})?", row["version"])
        ):
            raise InputError(
                f"{where}: the cells don't fit their columns. "
                f'If a number or a comment holds a {self._delimiter!r}, put it in quotes ("").'
            )

    def _read(self, number: int, row: Mapping[str, str]) -> None:
        key, where = (row["student"], row["task"], row["version"]), f"{self._path}, line {number}"
        self._listed.add(key)
        if not row["points"]:
            return
        task, points = self._tasks.get(row["task"]), number_in(row["points"])
        if task is None and row["task"] != _WHOLE:
            raise InputError(
                f"{where}: there is no task {row['task']!r}. Fix its name or, if it is of an earlier "
                "edition, give --course with the course folder of that time."
            )
        if points is None or (task and points > task.points):
            wanted = f"from 0 to {task.points}" if task else "of 0 or more"
            raise InputError(f"{where}: the points are {row['points']!r}. Give a number {wanted}.")
        if task and number_in(row.get("out_of", "")) not in (None, task.points):
            self._rescaled.add(task.name)
        if self._entered.setdefault(key, (points, row.get("comment", "")))[0] != points:
            raise InputError(f"{where}: an earlier row gives this answer other points. Keep one.")


def _awaited(grade: Grade, tasks: Mapping[str, Task]) -> dict[str, _Awaited]:
    awaited = {}
    for task, answer in grade.answers.items():
        if answer or (grade.stray and not tasks[task].is_alternative):
            need = "To mark." if answer else "Look for the answer."
            awaited[task] = _Awaited(answer or grade.stray, grade.answer_in_full(task), need)
    for result in grade.results:
        if result.status == "held":
            awaited[result.task] = _Awaited(grade.hold, grade.hold, grade.hold)
    return awaited


def _is_header(names: list[str]) -> bool:
    return set(_NEEDED) <= {name.lower() for name in names}


def _version(text: str) -> str:
    return "v" + hashlib.sha256(ascii(text).encode()).hexdigest()[:8]
