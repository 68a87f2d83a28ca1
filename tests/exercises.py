"""The exercise notebooks, and ways in which students hand them in. The grading benchmark uses these too."""

import json
import re
import zipfile
from pathlib import Path

import yaml

from gridlab.course.folder import builtin_course
from gridlab_kit.notebooks import parse_notebook

TASKS = builtin_course().tasks
# Those with one right answer for each of many cases. The projects and the PDDL action have their own tests.
CODE_TASKS = [
    name
    for name, task in TASKS.items()
    if task.cases and not (task.personal_case or task.thresholds or name == "unlock")
]
FOLDER = Path(__file__).parents[1] / "exercises"


def load(number, solved=True):
    (path,) = (FOLDER / "solutions" if solved else FOLDER).glob(f"{number}_*.ipynb")
    return parse_notebook(path.read_bytes())


def hidden_wordings():
    needs = yaml.safe_load((FOLDER / "private" / "hidden_12.yaml").read_bytes())
    return [wording for need in needs for wording in need["wordings"] if wording != "a fruit"]


def released_course(folder):
    """The course of d4a3663, whose final project has partial credit and may ask the course's model."""
    zipfile.ZipFile(FOLDER.parent / "tests/release/files/course_d4a3663.zip").extractall(folder)
    return folder / "course"


def released_project(course, source):
    """Its exercise 12, with a cell of the student's own."""
    handout = parse_notebook((course.parent / "handouts/exercises/12_capstone.ipynb").read_bytes())
    return dumped([*handout["cells"], code_cell(source)])


def code_cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}


def dumped(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def hand_in(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.ipynb").write_bytes(content)
    return folder


def with_line(line):
    """In the cell of the first task, ahead of its function."""

    def change(cells):
        first = next(cell for cell in cells if cell["source"].startswith("def "))
        return dumped(
            [{**cell, "source": f"{line}\n{cell['source']}"} if cell is first else cell for cell in cells]
        )

    return change


def in_first_function(line):
    return lambda cells: dumped(cells).replace(b"# BEGIN SOLUTION", json.dumps(line)[1:-1].encode(), 1)


NEEDS_A_NEWER_PYTHON = [
    "import itertools; itertools.batched",
    'f"{"nested"}"',
    "from itertools import batched",
]
# These cost nothing.
HARMLESS = {
    "clean": dumped,
    "failing line": with_line("1 / 0"),
    "endless loop": with_line("while True: print('again')"),
    "loop that catches everything": with_line(
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
    ),
    "input": with_line("name = input('Your name? ')"),
    "exit": with_line("import sys\nsys.exit(0)\nexit()"),
    "hard exit": with_line("import os\nos._exit(0)"),
    "pip": with_line("%pip install something\n!ls\nfiles = !ls"),
    "cell magic": with_line("%%time"),
    "colab": with_line("from google.colab import drive\ndrive.mount('/content/drive')"),
    "memory": with_line("hoard = bytearray(10**10)"),
    "big file": with_line("open('big', 'wb').write(bytes(10**8))"),
    "syntax error": lambda cells: dumped([code_cell("def oops(:"), *cells]),
    "marker deleted": lambda cells: re.sub(rb"\*\*Your answer \(\w+\):\*\*", b"", dumped(cells)),
    "reversed": lambda cells: dumped(cells[::-1]),
    "stripped": lambda cells: dumped([{key: c[key] for key in ("cell_type", "source")} for c in cells]),
    "windows": lambda cells: (
        b"\xef\xbb\xbf" + dumped([{**cell, "source": cell["source"].replace("\n", "\r\n")} for cell in cells])
    ),
}
# These cost the first task.
COSTLY = {
    "function loops": in_first_function("while True: pass"),
    "function asks": in_first_function("input()"),
    "function exits": in_first_function("raise SystemExit"),
    "function crashes Python": in_first_function("import os; os._exit(1)"),
    "function has a syntax error": in_first_function("if"),
}
CORRUPT = {
    "cut off": lambda cells: dumped(cells)[:300],
    "empty": lambda cells: b"",
    "other JSON": lambda cells: b"[1, 2]",
    "no tasks": lambda cells: dumped([code_cell("x = 1")]),
}


def function(name, *changes, solved=True, **names):
    """A task's solution, with each piece in `changes` replaced by the one that follows it."""
    sources = [
        c["source"] for c in load(TASKS[name].exercise, solved)["cells"][2:] if c["cell_type"] == "code"
    ]
    for source in (
        source for source in sources if not source.startswith(("check", "summary", "watch", "STUDENT"))
    ):
        for old, new in zip(changes[::2], changes[1::2], strict=True) if f"def {name}(" in source else ():
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        exec(source, names)
    return names[name]
