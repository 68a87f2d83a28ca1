"""Grading a whole download, in parallel, so that an interrupted batch resumes."""

import hashlib
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from queue import SimpleQueue

from gridlab.course.folder import PACKAGE, SETTINGS_FILE, Course, load_course, worlds_of
from gridlab.errors import InputError
from gridlab.files import FilePath, make_folder, write_text
from gridlab.text import encodable
from gridlab_kit.course_files import grading_files
from gridlab_kit.grading.confinement import why_unavailable
from gridlab_kit.grading.earlier import EarlierResults
from gridlab_kit.grading.feedback import write_feedback_zip
from gridlab_kit.grading.gradebook import Gradebook
from gridlab_kit.grading.gradescope import write_autograder
from gridlab_kit.grading.marks import Marks
from gridlab_kit.grading.notices import notices_about
from gridlab_kit.grading.process import Settings, Worker
from gridlab_kit.grading.reports import write_reports
from gridlab_kit.grading.runner import Grade, Runner
from gridlab_kit.grading.seed import seed_for
from gridlab_kit.grading.senders import Download
from gridlab_kit.grading.students import students_of
from gridlab_kit.grading.submissions import Submission, exercise_of, submissions
from gridlab_kit.handouts import follows_an_own_course
from gridlab_kit.vetting import vet_checks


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
    course: FilePath | None = None,
    gradebook: FilePath | None = None,
    column: str | None = None,
    names: str | None = None,
    unconfined: bool = False,
) -> list[Grade]:
    """Grade a folder or a zip of notebooks, and write the reports into `out`.

    `seconds` is the CPU time for each statement and each task. `gradebook` is a CSV file from Canvas or
    Moodle, of which a copy is written with `column` filled in. `names` is "canvas", "moodle" or "files",
    and says how to read the files' names. With `unconfined`, the students' code can do all that you can.
    """
    _refuse_bad_settings(seconds, megabytes, jobs, unconfined)
    results, own = Path(out), load_course(course, checks)
    number = own.exercise(exercise) if exercise else None
    files = submissions(Path(folder), results)
    exercises = _exercises_of(files, own, number, is_built_in=course is None)
    vet_checks(own, [task for task in own.tasks.values() if task.exercise in (number, *exercises.values())])
    book = Gradebook(Path(gradebook), column) if gradebook else None
    download = Download([file.name for file in files], exercises, names, book.system if book else None)
    earlier = EarlierResults(results)
    earlier.refuse_another_exercise(list(exercises.values()))
    Marks(results / "marks.csv", own.tasks)  # a slip in it should show before the long part

    make_folder(results / ".resume")
    settings = Settings(
        seed_for(own, results, seed),
        str(Path(checks).resolve()) if checks else None,
        number,
        float(seconds),
        megabytes,
        str(own.folder),
        "none" if unconfined else "kernel",
    )
    secrets = [Path(path) for path in (folder, out, checks, gradebook) if path]
    with worlds_of(own.folder):
        grades = _grade_all(files, own, settings, results, secrets, jobs or os.cpu_count() or 1, progress)

    students, marks = students_of(grades, download), Marks(results / "marks.csv", own.tasks)
    totals = [marks.total(student) for student in students]
    marks.save()
    write_reports(grades, totals, files, own, results)
    write_feedback_zip(results / "feedback.zip", totals)
    write_autograder(results / "autograder.zip", settings, own)
    notices = [download.notice, *notices_about(grades, totals), *marks.notices(students)]
    notices += earlier.changes(totals)
    if book:
        notices += book.write(results / "gradebook.csv", totals)
    elif (results / "gradebook.csv").exists():
        (results / "gradebook.csv").unlink()
        notices.append("gradebook.csv held earlier marks, and is removed. Give --gradebook to get it anew.")
    write_text(results / "notices.txt", encodable("".join(f"{notice}\n" for notice in notices)))
    return grades


def _refuse_bad_settings(seconds: float, megabytes: int, jobs: int | None, unconfined: bool) -> None:
    if os.name != "posix":
        raise InputError("Grading needs Linux or macOS, for its limits. On Windows, use WSL or Colab.")
    if seconds <= 0 or megabytes < 500 or (jobs is not None and jobs < 1):
        raise InputError("Grading needs seconds above 0, megabytes from 500, and jobs from 1. Give more.")
    lack = "" if unconfined else why_unavailable()
    if lack:
        raise InputError(
            f"{lack} Grade on another machine, or give --unconfined. The students' code can then read and "
            "change all that you can, so do that only in a throwaway machine or container."
        )


def _exercises_of(
    files: Sequence[Submission], course: Course, expected: str | None, *, is_built_in: bool
) -> dict[str, str]:
    """Return the exercise of each file that has one, by the file's name."""
    exercises, of_an_own_course = {}, []
    for file in files:
        with suppress(InputError):
            notebook = file.notebook()
            of_an_own_course.append(follows_an_own_course(notebook))
            exercises[file.name] = exercise_of(notebook, course.tasks, expected)
    most_are_of_an_own_course = 2 * sum(of_an_own_course) > len(of_an_own_course)
    if most_are_of_an_own_course and is_built_in and not (course.folder / SETTINGS_FILE).exists():
        raise InputError("These notebooks are of a course of your own. Name its folder with --course.")
    return exercises


def _grade_all(
    files: list[Submission],
    course: Course,
    settings: Settings,
    out: Path,
    secrets: Sequence[Path],
    jobs: int,
    progress: bool,
) -> list[Grade]:
    from tqdm import tqdm

    runner = Runner(course, settings, kept=out / ".resume" / _version(course, settings))
    stop, idle = threading.Event(), SimpleQueue[Worker]()

    def with_a_worker(file: Submission, is_last_try: bool) -> Grade:
        worker = idle.get()
        try:
            return runner.grade(file, worker, is_last_try=is_last_try)
        finally:
            idle.put(worker)

    with ExitStack() as ending:
        for _ in range(min(jobs, len(files))):
            idle.put(ending.enter_context(closing(Worker(course, settings, stop, secrets))))
        pool = ThreadPoolExecutor(jobs)
        ending.callback(pool.shutdown, cancel_futures=True)
        ending.callback(stop.set)
        pending = [pool.submit(with_a_worker, file, False) for file in files]
        for done in tqdm(as_completed(pending), total=len(files), unit="notebook", disable=not progress):
            done.result()
        grades = [done.result() for done in pending]
        # The others may have slowed a notebook down, so a time-out counts only when it has run alone.
        slow = [place for place, each in enumerate(grades) if each.timed_out]
        for place in tqdm(slow, "Again, one at a time", unit="notebook", disable=not (progress and slow)):
            grades[place] = with_a_worker(files[place], is_last_try=True)
    return grades


def _version(course: Course, settings: Settings) -> str:
    """Return a name for all the code that a result depends on, beside the notebook's own."""
    paths = [*PACKAGE.rglob("*.py"), *Path(__file__).parent.glob("*.py")]
    if settings.checks:
        paths.append(Path(settings.checks))
    code = [sys.version.encode(), *map(Path.read_bytes, sorted(paths)), *grading_files(course).values()]
    return hashlib.sha256(b"".join(code)).hexdigest()[:16]
