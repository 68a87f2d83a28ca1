"""Times grading on two cores, beside nbclient: python benchmarks/grading.py"""

import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from random import Random

import nbformat
from nbclient import NotebookClient

from gridlab_kit import grade

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import exercises

STUDENTS = 120


def mixed() -> None:
    kinds = exercises.HARMLESS | exercises.COSTLY | exercises.CORRUPT
    numbers = [f"{number:02}" for number in range(1, 12)]
    with tempfile.TemporaryDirectory() as scratch:
        folder, expected = Path(scratch, "in"), {}
        folder.mkdir()
        for student, kind, number in zip(range(STUDENTS), cycle([*kinds, "blank"]), cycle(numbers)):
            cells = exercises.load(number, solved=kind != "blank")["cells"]
            (folder / f"{student}.ipynb").write_bytes(kinds.get(kind, exercises.dumped)(cells))
            expected[f"{student}.ipynb"] = kind
        start = time.perf_counter()
        grades = grade(folder, Path(scratch, "out"), jobs=2, progress=False)
        seconds = time.perf_counter() - start
    for each in grades:
        kind, first_failed = expected[each.file], bool(each.results) and not each.results[0]
        right = each.score == each.out_of > 0 if kind in exercises.HARMLESS else not each.score
        assert first_failed and each.score if kind in exercises.COSTLY else right, (kind, each)
    print(f"{STUDENTS} submissions of {len(kinds) + 1} kinds, graded as expected in {seconds:.0f} seconds.")


def hand_in(folder: Path, students: int) -> list[Path]:
    """Sound notebooks of all eleven exercises, named as Canvas does, each with an answer of its own."""
    folder.mkdir()
    for student in range(students):
        random, cells = Random(student), exercises.load(f"{student % 11 + 1:02}")["cells"]
        for cell in (cell for cell in cells if "Your answer" in cell["source"]):
            words = cell["source"].split()
            cell["source"] = " ".join([*words[:3], *random.sample(words[3:], len(words) - 3)])
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        (folder / f"student_{student}_{student}_work.ipynb").write_text(json.dumps(notebook))
    return sorted(folder.iterdir())


def execute(path: Path) -> None:
    NotebookClient(nbformat.read(path, 4)).execute(cwd=path.parent)


def sound() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for students in (STUDENTS, 10 * STUDENTS):
            paths, start = hand_in(Path(scratch, f"in{students}"), students), time.perf_counter()
            grades = grade(paths[0].parent, Path(scratch, f"out{students}"), jobs=2, progress=False)
            print(f"{students} sound submissions: {time.perf_counter() - start:.1f} seconds.", flush=True)
            assert all(each.score == each.out_of > 0 for each in grades)
        start = time.perf_counter()
        with ProcessPoolExecutor(2) as pool:
            list(pool.map(execute, hand_in(Path(scratch, "nbclient"), STUDENTS)))
        print(f"{STUDENTS} of them with nbclient: {time.perf_counter() - start:.1f} seconds.")


if __name__ == "__main__":
    sound()
    mixed()
