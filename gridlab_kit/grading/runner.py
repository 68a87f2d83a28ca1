"""Grading one notebook."""

import json
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from gridlab.course.folder import Course
from gridlab.course.task import Result, Task
from gridlab.errors import InputError
from gridlab.files import make_folder, write_text
from gridlab.journal import fingerprint
from gridlab.llm import Llm
from gridlab.llm.connecting import connect_by_name
from gridlab.text import and_list
from gridlab_kit.grading.attempts import attempts_in_code
from gridlab_kit.grading.examiner import Examiner, Papers
from gridlab_kit.grading.holds import missing_libraries, needs_newer_python
from gridlab_kit.grading.process import Settings, Worker
from gridlab_kit.grading.submissions import Submission, exercise_of, student_id_in, tasks_for
from gridlab_kit.grading.written import handout_lines, written_answers
from gridlab_kit.notebooks import SETUP

_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Grade:
    """What one file gets. `problems` say which lines failed, or why the file couldn't be graded."""

    file: str
    exercise: str = ""
    results: Sequence[Result] = ()
    answers: Mapping[str, str] = field(default_factory=dict)  # to the written tasks
    problems: Sequence[str] = ()
    stray: str = ""  # the student's text that belongs to no task
    missing: Sequence[str] = ()  # libraries that the notebook imports and the grader lacks
    hold: str = ""  # why some results are held
    attempts: Sequence[str] = ()  # to get round the grader
    printed: Mapping[str, str] = field(default_factory=dict)  # by the cells of each written task
    student_id: str | None = None  # None if the notebook has no STUDENT_ID
    timed_out: bool = False  # a task has failed, and something ran out of time

    @property
    def score(self) -> int:
        return sum(result.points for result in self.results)

    @property
    def out_of(self) -> int:
        return sum(result.out_of for result in self.results)

    def answer_in_full(self, task: str) -> str:
        """Return a written task's answer, with what its cells printed and the text of no task."""
        parts = [self.answers[task]]
        if self.printed.get(task):
            parts.append(f"(Printed:)\n{self.printed[task]}")
        if self.stray:
            parts.append(f"(Elsewhere in the notebook:)\n{self.stray}")
        return "\n\n".join(filter(None, parts))


class Runner:
    """Grades the notebooks of one course. With `kept`, results are saved there, and used again."""

    def __init__(self, course: Course, settings: Settings, kept: Path | None = None) -> None:
        self._course, self._settings, self._kept = course, settings, kept
        self._papers, self._handouts = Papers(settings.seed), handout_lines(course)

    def grade(self, file: Submission, worker: Worker, *, is_last_try: bool = True) -> Grade:
        """A time-out is saved only on the last try."""
        try:
            notebook = file.notebook()
            exercise = exercise_of(notebook, self._course.tasks, self._settings.exercise)
            tasks = tasks_for(notebook, self._course, exercise)
        except InputError as error:
            return Grade(file.name, self._settings.exercise or "", problems=[str(error)])
        written = [task.name for task in tasks if not task.cases]
        answers, stray, printed = written_answers(notebook, written, self._handouts.get(exercise, set()))
        cells = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
        grade = Grade(
            file.name,
            exercise,
            answers=answers,
            stray=stray,
            printed=printed,
            student_id=student_id_in(cells),
        )
        code_tasks = [task for task in tasks if task.cases]
        key = fingerprint([file.name, cells, [task.name for task in code_tasks], vars(self._settings)])
        if self._kept:
            with suppress(OSError, ValueError, KeyError, TypeError):  # not graded yet
                saved = json.loads((self._kept / key).read_bytes())
                results = [Result(**result) for result in saved["results"]]
                return replace(grade, results=results, problems=saved["problems"], attempts=saved["attempts"])
        grade = self._run(grade, cells, code_tasks, worker)
        # A hold ends when the grader's machine changes, so the notebook must then run again.
        if self._kept and not (grade.hold or grade.missing) and (is_last_try or not grade.timed_out):
            make_folder(self._kept)
            saved = {"results": [*map(asdict, grade.results)], "problems": grade.problems}
            write_text(self._kept / key, json.dumps({**saved, "attempts": grade.attempts}))
        return grade

    def _run(self, grade: Grade, cells: list[str], tasks: Sequence[Task], worker: Worker) -> Grade:
        examiner = Examiner(tasks, self._papers, worker, grade.student_id or "", self._model_for(tasks))
        results = examiner.run(cells)
        problems = [f"{place}: {text}" for place, text in examiner.problems.items()]
        errors = [*problems, *(text for result in results for _, text in result.details)]
        missing = missing_libraries(errors, cells)
        has_failed = any(result.status == "failed" for result in results)
        hold = ""
        if missing:
            hold = f"The grader lacks {and_list(missing)}."
        elif needs_newer_python(errors, cells):
            hold = f"It may be right on Colab's Python 3.13, but the grader has {platform.python_version()}."
        elif examiner.model_failure:
            hold = f"The course's model failed. {examiner.model_failure}"
        if hold:
            results = [replace(each, status="held") if each.status == "failed" else each for each in results]
        own_cells = [cell for cell in cells if not cell.startswith(SETUP)]
        return replace(
            grade,
            results=results,
            problems=problems[:_MOST_PROBLEMS],
            missing=missing,
            hold=hold if has_failed else "",
            attempts=[*attempts_in_code(own_cells), *examiner.attempts],
            timed_out=examiner.timed_out and has_failed,
        )

    def _model_for(self, tasks: Sequence[Task]) -> Llm | None:
        """Only a project may ask a model, and only the one on the course's own server."""
        settings = self._course.settings
        if settings.base_url and any(task.partial_credit for task in tasks):
            return connect_by_name(settings.model, settings.base_url)
        return None
