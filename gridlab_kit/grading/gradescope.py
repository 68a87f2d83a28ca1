"""An autograder for Gradescope: its zip, and what runs there."""

import json
import os
import re
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gridlab.course.folder import Course, load_course, worlds_of
from gridlab.course.task import Result
from gridlab.errors import InputError
from gridlab.files import write_text, writing
from gridlab_kit.course_files import grading_files
from gridlab_kit.grading.confinement import why_unavailable
from gridlab_kit.grading.process import Settings, Worker
from gridlab_kit.grading.runner import Grade, Runner
from gridlab_kit.grading.submissions import Submission, submissions
from gridlab_kit.wheel import build_wheel, zipped

_PRIVATE = [Path("source"), Path("submission"), Path("results")]
_MOST_PLACES = 3
_MEGABYTES = 650  # with the grader's own, that fits Gradescope's default of 768
# Students write for Colab's Python, so a system with any other gets that one from conda-forge.
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022
if python3 -c 'import ensurepip, sys; sys.exit(sys.version_info[:2] != (3, 13))'; then
  python3 -m venv venv
else
  python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
  python3 -m pip install --target installer py-rattler==0.30.0
  PYTHONPATH=installer python3 - <<'END'
import asyncio, os, rattler
system = rattler.VirtualPackage.detect()
packages = asyncio.run(rattler.solve(["conda-forge"], ["python=3.13", "pip"], virtual_packages=system))
asyncio.run(rattler.install(packages, "venv", show_progress=False))
os._exit(0)  # its threads can crash an orderly exit
END
fi
venv/bin/python -m pip install "source/{wheel}[verify]" networkx pandas scipy
"""
_RUN = """#!/usr/bin/env bash
cd "$(dirname "$0")"
exec venv/bin/python -c 'from gridlab_kit.grading.gradescope import main; main()'
"""


def write_autograder(path: Path, settings: Settings, course: Course) -> None:
    name, wheel = build_wheel(with_the_kit=True)
    files = {
        name: wheel,
        "setup.sh": _SETUP.replace("{wheel}", name).encode(),
        "run_autograder": _RUN.encode(),
    }
    files |= {f"course/{place}": content for place, content in grading_files(course).items()}
    if settings.checks:
        files["checks.py"] = Path(settings.checks).read_bytes()
    there = replace(
        settings,
        checks=settings.checks and "source/checks.py",
        course="source/course",
        megabytes=min(settings.megabytes, _MEGABYTES),
    )
    files["settings.json"] = json.dumps(vars(there)).encode()
    with writing(path):
        path.write_bytes(zipped(files))


def main() -> None:
    """Run in Gradescope's folder, which has `source`, `submission` and `results`."""
    settings = Settings(**json.loads(Path("source/settings.json").read_bytes()))
    settings = replace(settings, confinement=_confinement())
    course = load_course(settings.course, settings.checks)
    notebooks = _notebooks()
    report: dict[str, object] = {"score": 0, "output": f"Submit one .ipynb file, not {len(notebooks)}."}
    if len(notebooks) == 1:
        runner = Runner(course, settings)
        with (
            closing(Worker(course, settings, threading.Event(), _PRIVATE)) as worker,
            worlds_of(course.folder),
        ):
            grade = runner.grade(notebooks[0], worker)
            if grade.timed_out:  # the machine may have been busy
                grade = runner.grade(notebooks[0], worker)
        report = _report(grade, course)
    write_text("results/results.json", json.dumps(report | {"output_format": "text"}))


def _confinement() -> str:
    """Gradescope runs this as root, in a container that may not offer Landlock."""
    lack = why_unavailable()
    if not lack:
        return "kernel"
    if os.geteuid() != 0:
        raise InputError(f"{lack} Nor is this root, so the students' code can't be run as another user.")
    for folder in _PRIVATE:
        folder.chmod(0o700)
    return "user"


def _notebooks() -> list[Submission]:
    try:
        files = submissions(Path("submission"), Path("results"))
    except InputError:
        return []
    return files if len(files) == 1 else [file for file in files if ".ipynb" in file.name.lower()]


def _report(grade: Grade, course: Course) -> dict[str, object]:
    """A notebook can put a hidden case into an error's text, so only the error's place is shown at once."""
    tests = [test for result in grade.results for test in _tests(result, result.task in course.hidden)]
    if not grade.results:
        return {"score": 0, "output": "\n".join(grade.problems)}
    lines = [f"{grade.hold} Tell your instructor."] if grade.hold else []
    if grade.problems:
        places = dict.fromkeys(
            re.findall(r"(?m)^code cell \d{1,3}(?:, line \d{1,3})?(?=:)", "\n".join(grade.problems))
        )
        lines.append(f"These lines failed and were left out: {'; '.join(list(places)[:_MOST_PLACES])}.")
        tests.append(
            {"name": "Failed lines", "visibility": "after_published", "output": "\n".join(grade.problems)}
        )
    if grade.attempts:
        noticed = "\n".join(f"The notebook {words}." for words in grade.attempts)
        tests.append({"name": "Noticed", "visibility": "after_published", "output": noticed})
    return {"score": grade.score, "output": "\n".join(lines), "tests": tests}


def _tests(result: Result, is_hidden: bool) -> list[dict[str, object]]:
    """A failing case comes from the secret seed, so even an open task shows it only after publishing."""
    points = {"name": result.task, "score": result.points, "max_score": result.out_of}
    details = {"visibility": "after_published", "output": repr(result)}
    if is_hidden:
        return [points | details]
    shown = {**points, "visibility": "visible", "output": f"{result.headline} {result.misconception}".strip()}
    return [shown] if result else [shown, {"name": f"{result.task}: the case", **details}]
