"""Running a course's own solutions before its exercises are handed out."""

import os
import threading
import warnings
from collections.abc import Mapping
from contextlib import closing

from gridlab.course.folder import Course, worlds_of
from gridlab.course.task import Task
from gridlab.course.trial import cases_of
from gridlab.errors import InputError, MissingExtraError
from gridlab.journal import fingerprint
from gridlab_kit.course_files import grading_files
from gridlab_kit.grading.examiner import Examiner, Papers
from gridlab_kit.grading.process import Settings, Worker
from gridlab_kit.grading.submissions import student_id_in
from gridlab_kit.notebooks import Notebook

_passed: set[str] = set()  # fingerprints, as one process may hand a course out several times


def vet_solutions(course: Course, notebooks: Mapping[str, Notebook]) -> None:
    """Raise InputError if a solution fails its own check, when it is run as the grader would run it."""
    solutions = {name: each for name, each in notebooks.items() if name.startswith("exercises/solutions/")}
    if solutions and os.name != "posix":
        warnings.warn("The solutions were not run, as that needs Linux or macOS.", stacklevel=3)
        return
    # The code is the instructor's own.
    settings = Settings("solutions", course=str(course.folder), confinement="none")
    papers, checks = Papers(settings.seed), fingerprint(grading_files(course))
    with closing(Worker(course, settings, threading.Event())) as worker, worlds_of(course.folder):
        for name, notebook in solutions.items():
            cells = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
            key = fingerprint([checks, name, cells])
            if key in _passed:
                continue
            tasks = _tasks_to_try(course, name.removeprefix("exercises/solutions/")[:2])
            examiner = Examiner(tasks, papers, worker, student_id_in(cells) or "", model=None)
            for task, result in zip(tasks, examiner.run(cells), strict=True):
                # A project's sample needn't be perfect.
                if not (result or (task.partial_credit and result.points)):
                    problems = "".join(f"\n{place}: {text}" for place, text in examiner.problems.items())
                    raise InputError(f"The solution in {name} fails its own check.\n{result!r}{problems}")
            _passed.add(key)


def _tasks_to_try(course: Course, exercise: str) -> list[Task]:
    tasks = [task for task in course.tasks.values() if task.exercise == exercise and task.cases]
    if course.settings.base_url:  # a project may need the model, and handing out calls none
        tasks = [task for task in tasks if not task.partial_credit]
    try:
        for task in tasks:
            cases_of(task, 0, "an id")
    except MissingExtraError as error:
        warnings.warn(f"The solution of exercise {exercise} was not run. {error}", stacklevel=4)
        return []
    return tasks
