"""Grading many notebooks in parallel, so that an interrupted batch resumes."""

import hashlib
import os
import secrets
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from random import Random

from gridlab._files import FilePath, make_folder, read_text, write_text
from gridlab.course._checks import exercise_number
from gridlab.course._material import CHECKS, PACKAGE
from gridlab.course._task import Task
from gridlab.course.grading._gradescope import write_autograder
from gridlab.course.grading._reports import write_reports
from gridlab.course.grading._runner import Grade, Settings, grade_one
from gridlab.course.grading._submissions import (
    Submission,
    all_tasks,
    exercise_of,
    submissions,
)
from gridlab.errors import InputError


def grade(
    folder: FilePath,
    out: FilePath,
    *,
    seed: str | int | None = None,
    checks: FilePath | None = None,
    exercise: str | None = None,
    jobs: int | None = None,
    seconds: float = 10,
    megabytes: int = 2_000,
    progress: bool = True,
) -> list[Grade]:
    """Grades a folder or a zip of notebooks, and writes the reports into `out`. This runs the students' code.

    Without a `seed`, one is drawn and kept in `out`. `seconds` is the limit for each statement and each task.
    """
    from tqdm import tqdm

    if os.name != "posix":
        raise InputError("Grading needs Linux or macOS, for its limits. On Windows, use WSL or Colab.")
    if seconds <= 0 or megabytes < 500 or (jobs is not None and jobs < 1):
        needs = (
            "seconds above 0" if seconds <= 0 else "megabytes from 500" if megabytes < 500 else "jobs from 1"
        )
        raise InputError(f"Grading needs {needs}. Give more.")
    results, tasks = Path(out), all_tasks(checks)
    number = exercise_number(exercise) if exercise else None
    files = submissions(Path(folder), results)
    _try_the_checks(files, tasks, number)
    make_folder(kept := results / ".resume")
    if seed is None and not (kept / "seed").exists():
        write_text(kept / "seed", secrets.token_hex())
    chosen = read_text(kept / "seed") if seed is None else str(seed)
    settings = Settings(
        chosen, str(Path(checks).resolve()) if checks else None, number, float(seconds), megabytes
    )
    code = sorted({*PACKAGE.rglob("*.py"), *CHECKS.glob("*.py"), *([Path(checks)] if checks else [])})
    version = hashlib.sha256(b"".join(map(Path.read_bytes, code))).hexdigest()
    stop = threading.Event()
    with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        try:
            pending = [
                pool.submit(grade_one, file, tasks, settings, stop, kept / version[:16]) for file in files
            ]
            for done in tqdm(as_completed(pending), total=len(files), unit="notebook", disable=not progress):
                done.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    grades = [done.result() for done in pending]
    write_reports(grades, tasks, results)
    write_autograder(results / "autograder.zip", settings)
    return grades


def _try_the_checks(files: list[Submission], tasks: Mapping[str, Task], exercise: str | None) -> None:
    """A check that can't make its cases, as without Z3, must not cost a whole class its points."""
    needed = {exercise}
    for file in [] if exercise else files:
        with suppress(InputError):
            needed.add(exercise_of(file.notebook(), tasks))
    for task in (task for task in tasks.values() if task.exercise in needed):
        try:
            has_cases = task.cases is None or next(iter(task.cases(Random(0))), None)
        except Exception as error:  # it may be the instructor's own code
            raise InputError(f"The check of {task.name} is broken. {type(error).__name__}: {error}") from None
        if not has_cases:
            raise InputError(f"The check of {task.name} has no cases. Give it one.")
