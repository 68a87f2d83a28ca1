"""Which of a course folder's files go where: to students, with lessons, or to the grader alone."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import yaml

from gridlab.course.folder import (
    CHECKS_FOLDER,
    PRIVATE_FOLDER,
    SETTINGS_FILE,
    Course,
    public_tasks,
    worlds_of,
)
from gridlab.files import make_folder, writing

GLOSSARY = "notebooks/glossary.md"
SEED_FILE = f"{PRIVATE_FOLDER}/seed"
_PUBLIC = [SETTINGS_FILE, "worlds/*", "recordings/*/*.jsonl", f"{CHECKS_FOLDER}/*.py"]
_NOT_FOR_ANYONE = ("__pycache__", "ruff.toml")


def public_files(course: Course) -> dict[str, bytes]:
    """Return what a student's checks need, by path in the folder. A lesson is there by its name alone."""
    files = _read(course, _matching(course, _PUBLIC))
    files |= {f"notebooks/{path.name}": b"" for path in sorted(course.folder.glob("notebooks/*.ipynb"))}
    if SETTINGS_FILE in files:  # with no comment, and no name of a hidden task
        with worlds_of(course.folder):
            public = public_tasks(course.folder, course.package)
        points = {name: points for name, points in course.settings.points.items() if name in public}
        dropped = [name for name in course.settings.drop_tasks if name in public]
        settings = course.settings.model_dump() | {"points": points, "drop_tasks": dropped}
        files[SETTINGS_FILE] = yaml.safe_dump(settings).encode()
    return files


def grading_files(course: Course) -> dict[str, bytes]:
    """Return all that the grader needs, with the rubrics and the hidden cases."""
    return _read(course, _matching(course, [*_PUBLIC, f"{PRIVATE_FOLDER}/*"]))


def lesson_files(course: Course) -> dict[str, bytes]:
    """Return the data and the helper files that lie beside the lessons."""
    paths = [path for path in _matching(course, ["notebooks/**/*"]) if path.suffix != ".ipynb"]
    return _read(course, [path for path in paths if path != course.folder / GLOSSARY])


def files_left_out(course: Course) -> list[str]:
    """Return the files beside exercises and checks that no handout carries, although they may be needed."""
    patterns = ["exercises/*", "exercises/solutions/*", f"{CHECKS_FOLDER}/*", "recordings/*"]
    paths = set(_matching(course, patterns)) - set(_matching(course, _PUBLIC))
    return sorted(path.relative_to(course.folder).as_posix() for path in paths if path.suffix != ".ipynb")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        make_folder((folder / name).parent)
        with writing(folder / name):
            (folder / name).write_bytes(content)


def _matching(course: Course, patterns: Iterable[str]) -> list[Path]:
    def is_wanted(path: Path) -> bool:
        parts = path.relative_to(course.folder).parts
        return path.is_file() and not any(part.startswith(".") or part in _NOT_FOR_ANYONE for part in parts)

    return sorted(path for pattern in patterns for path in course.folder.glob(pattern) if is_wanted(path))


def _read(course: Course, paths: Iterable[Path]) -> dict[str, bytes]:
    return {path.relative_to(course.folder).as_posix(): path.read_bytes() for path in paths}
