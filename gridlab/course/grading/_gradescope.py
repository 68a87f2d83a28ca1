"""An autograder for Gradescope: its zip, and what runs there."""

import json
import threading
from dataclasses import replace
from pathlib import Path

from gridlab._files import write_text, writing
from gridlab.course._wheel import build_wheel, zipped
from gridlab.course.grading._runner import Settings, grade_one
from gridlab.course.grading._submissions import all_tasks, submissions
from gridlab.errors import InputError

_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
python=python3
if ! $python -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'; then
  $python -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
  apt-get update
  apt-get install -y $python $python-venv
fi
$python -m venv venv
venv/bin/python -m pip install "source/{wheel}[fol]"
"""
_RUN = """#!/usr/bin/env bash
cd "$(dirname "$0")"
exec venv/bin/python -c 'from gridlab.course.grading._gradescope import main; main()'
"""


def write_autograder(path: Path, settings: Settings) -> None:
    name, wheel = build_wheel()
    files = {
        name: wheel,
        "setup.sh": _SETUP.replace("{wheel}", name).encode(),
        "run_autograder": _RUN.encode(),
    }
    if settings.checks:
        files["checks.py"] = Path(settings.checks).read_bytes()
    files["settings.json"] = json.dumps(
        vars(replace(settings, checks=settings.checks and "source/checks.py"))
    ).encode()
    with writing(path):
        path.write_bytes(zipped(files))


def main() -> None:
    """Run in Gradescope's folder, which has `source`, `submission` and `results`."""
    settings = Settings(**json.loads(Path("source/settings.json").read_bytes()))
    settings = replace(settings, checks=settings.checks and str(Path(settings.checks).resolve()))
    try:
        notebooks = [
            file for file in submissions(Path("submission"), Path("results")) if ".ipynb" in file.name.lower()
        ]
    except InputError:
        notebooks = []
    report: dict[str, object] = {"score": 0, "output": f"Submit one .ipynb file, not {len(notebooks)}."}
    if len(notebooks) == 1:
        grade = grade_one(notebooks[0], all_tasks(settings.checks), settings, threading.Event())
        tests = [
            {
                "name": r.task,
                "score": r.points,
                "max_score": r.out_of,
                "visibility": "visible",
                "output": repr(r),
            }
            for r in grade.results
        ]
        report = {"score": grade.score, "output": "\n".join(grade.problems), "tests": tests}
    write_text("results/results.json", json.dumps(report))
