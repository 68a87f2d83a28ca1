"""Grading many notebooks in parallel, so that an interrupted batch resumes."""

import hashlib
import os
import secrets
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from gridlab._files import FilePath, make_folder, read_text, write_text
from gridlab._words import and_list, count_of
from gridlab.course._course import SETTINGS_FILE, Course, load_course, worlds_of
from gridlab.course._material import PACKAGE
from gridlab.course._trial import NO_FUNCTION
from gridlab.course._vetting import vet_checks
from gridlab.course.grading._gradebook import Gradebook, write_feedback_zip
from gridlab.course.grading._gradescope import write_autograder
from gridlab.course.grading._marks import Marks, Total
from gridlab.course.grading._process import Settings, Worker
from gridlab.course.grading._reports import write_reports
from gridlab.course.grading._runner import Grade, grade_one
from gridlab.course.grading._students import students_of
from gridlab.course.grading._submissions import Submission, exercise_of, submissions
from gridlab.course.grading._written import handout_lines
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
    course: FilePath | None = None,
    gradebook: FilePath | None = None,
    column: str | None = None,
) -> list[Grade]:
    """Grades a folder or a zip of notebooks, and writes the reports into `out`. This runs the students' code.

    Without a `seed`, one is drawn and kept in `out`. `seconds` is the limit for each statement and each task.
    `gradebook` is a CSV file from Canvas or Moodle, of which a copy is written with `column` filled in.
    """
    from gridlab.course.grading._similarity import fingerprints  # it loads IPython

    if os.name != "posix":
        raise InputError("Grading needs Linux or macOS, for its limits. On Windows, use WSL or Colab.")
    if seconds <= 0 or megabytes < 500 or (jobs is not None and jobs < 1):
        needs = (
            "seconds above 0" if seconds <= 0 else "megabytes from 500" if megabytes < 500 else "jobs from 1"
        )
        raise InputError(f"Grading needs {needs}. Give more.")
    results, own = Path(out), load_course(course, checks)
    number = own.exercise(exercise) if exercise else None
    files = submissions(Path(folder), results)
    _vet(files, own, number, is_built_in=course is None)
    book = Gradebook(Path(gradebook), column) if gradebook else None
    Marks(results / "marks.csv", own.tasks)  # a slip in it should show before the long part
    make_folder(kept := results / ".resume")
    if seed is None and not (kept / "seed").exists():
        write_text(kept / "seed", secrets.token_hex())
    chosen = read_text(kept / "seed") if seed is None else str(seed)
    extra = str(Path(checks).resolve()) if checks else None
    settings = Settings(chosen, extra, number, float(seconds), megabytes, str(own.folder))
    with worlds_of(own.folder):
        grades = _grade_all(files, own, settings, kept, jobs or os.cpu_count() or 1, progress)

    students, marks = students_of(grades), Marks(results / "marks.csv", own.tasks)
    totals = [marks.total(student) for student in students]
    marks.save()
    by_name = {file.name: file for file in files}
    prints = {
        each.file: fingerprints(by_name[each.file].notebook(), [r.task for r in each.results], each.answers)
        for each in (student.grade for student in students if not student.fault)
    }
    write_reports(grades, totals, prints, own.tasks, results)
    write_feedback_zip(results / "feedback.zip", totals)
    write_autograder(results / "autograder.zip", settings, own)
    notices = _notices(totals) + marks.notices(students)
    notices += book.write(results / "gradebook.csv", totals) if book else []
    write_text(results / "notices.txt", "".join(f"{notice}\n" for notice in notices))
    return grades


def _grade_all(
    files: list[Submission], course: Course, settings: Settings, kept: Path, jobs: int, progress: bool
) -> list[Grade]:
    from tqdm import tqdm

    def with_a_worker(file: Submission) -> Grade:
        worker = idle.get()
        try:
            return grade_one(file, course, worker, handouts, kept / version[:16])
        finally:
            idle.put(worker)

    paths = sorted({*PACKAGE.rglob("*.py"), *([Path(settings.checks)] if settings.checks else [])})
    code = [*map(Path.read_bytes, paths), *course.files(private=True).values()]
    version, handouts = hashlib.sha256(b"".join(code)).hexdigest(), handout_lines(course)
    stop, idle = threading.Event(), SimpleQueue[Worker]()
    for _ in range(jobs):
        idle.put(Worker(settings, stop))
    pool = ThreadPoolExecutor(jobs)
    try:
        pending = [pool.submit(with_a_worker, file) for file in files]
        for done in tqdm(as_completed(pending), total=len(files), unit="notebook", disable=not progress):
            done.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        while not idle.empty():
            idle.get().close()
    return [done.result() for done in pending]


def _notices(totals: Sequence[Total]) -> list[str]:
    grades = [total.student.grade for total in totals]
    held = Counter(name for g in grades if any(r.status == "held" for r in g.results) for name in g.missing)
    notices = [
        f"You lack {name}, which holds up {count_of(count, 'student')}. Install it, and grade again."
        for name, count in held.items()
    ]
    for total in totals:
        file, sender = total.student.grade.file, total.student.sender
        results = (
            r for r in total.student.grade.results if r.status == "failed" and r.task not in total.marks
        )
        if absent := [r.task for r in results if NO_FUNCTION in dict(r.details).get("Problem", "")]:
            notices.append(f"{file} has no function for {and_list(absent)}. Is it under another name?")
        if sender.system == "canvas" and total.points is not None and not file.lower().endswith(".ipynb"):
            notices.append(f"feedback.zip has nothing for {sender.name}, who handed in no notebook.")
    if waiting := sum(total.points is None for total in totals):
        notices.append(
            f"No total yet for {count_of(waiting, 'student')}. Fill in marks.csv, and grade again."
        )
    return notices


def _vet(files: list[Submission], course: Course, exercise: str | None, *, is_built_in: bool) -> None:
    needed, of_an_own_course = {exercise}, []
    for file in files:
        with suppress(InputError):
            notebook = file.notebook()
            of_an_own_course.append(any(").use_course(" in cell["source"] for cell in notebook["cells"]))
            needed.add(exercise_of(notebook, course.tasks, exercise))
    if (
        is_built_in
        and not (course.folder / SETTINGS_FILE).exists()
        and 2 * sum(of_an_own_course) > len(of_an_own_course)
    ):
        raise InputError("These notebooks are of a course of your own. Name its folder with --course.")
    vet_checks(course, (task for task in course.tasks.values() if task.exercise in needed))
