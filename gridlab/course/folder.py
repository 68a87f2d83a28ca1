"""A course folder: where things lie in it, its settings and its tasks."""

import hashlib
import io
import os
import runpy
import sys
import tempfile
import zipfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from gridlab import errors, planning
from gridlab.course.task import Task
from gridlab.errors import InputError
from gridlab.files import FilePath
from gridlab.llm.settings import Settings
from gridlab.planning.plan import visits_along
from gridlab.world.yaml_text import read_yaml

PACKAGE = Path(__file__).parents[1]
INSTALLED = PACKAGE / "course" / "material"
# A wheel has it inside the package, and a checkout beside it.
MATERIAL = INSTALLED if INSTALLED.is_dir() else PACKAGE.parent
CHECKS_FOLDER, PRIVATE_FOLDER = "exercises/checks", "exercises/private"


def is_check(filename: str) -> bool:
    return any(f"/{folder}/" in filename.replace(os.sep, "/") for folder in (CHECKS_FOLDER, PRIVATE_FOLDER))


def is_own_code(filename: str) -> bool:
    """Whether a file is the package's or a course's, and so not a student's."""
    return filename.startswith(f"{PACKAGE}{os.sep}") or is_check(filename)


SETTINGS_FILE = "course.yaml"


class _Settings(BaseModel, defer_build=True):
    model_config = ConfigDict(extra="forbid")

    format: Literal["1"] = "1"
    drop_lessons: list[str] = []
    drop_tasks: list[str] = []
    points: dict[str, Annotated[int, Field(ge=0, le=1_000)]] = {}
    model: str = ""
    base_url: str = ""


@dataclass(frozen=True)
class Course:
    """`tasks` have their points and rubrics. `hidden` names those whose cases only the grader has.

    `package` is the name under which the folder `exercises` was imported.
    """

    folder: Path
    settings: _Settings
    tasks: dict[str, Task]
    hidden: frozenset[str]
    package: str

    @property
    def lessons(self) -> dict[str, str]:
        """The file name of each lesson that isn't dropped, by its number."""
        paths = sorted(self.folder.glob("notebooks/[0-9][0-9]_*.ipynb"))
        return {path.name[:2]: path.name for path in paths if self.has_lesson(path.name)}

    def has_lesson(self, name: str) -> bool:
        return _number(name) not in map(_number, self.settings.drop_lessons)

    def exercise(self, name: str | int) -> str:
        """ "03" for 3, "03" or "03_tsp"."""
        known = sorted({task.exercise for task in self.tasks.values()})
        if _number(name) not in known:
            raise InputError(f"There is no exercise {name!r}. Use one of: {', '.join(known)}.")
        return _number(name)

    def variables(self) -> dict[str, str]:
        """The environment in which `World.load` and `connect` follow this course."""
        named = {"GRIDLAB_MODEL": self.settings.model, "GRIDLAB_BASE_URL": self.settings.base_url}
        return {"GRIDLAB_WORLDS": str(self.folder / "worlds")} | {k: v for k, v in named.items() if v}


def load_course(folder: FilePath | None = None, checks: FilePath | None = None) -> Course:
    """The built-in course by default. A task in the file `checks` replaces one of the same name."""
    root = MATERIAL if folder is None else Path(folder).resolve()
    if not (root / CHECKS_FOLDER).is_dir():
        raise InputError(
            f"{folder} is not a course: it has no {CHECKS_FOLDER}. Make one with 'gridlab new-course'."
        )
    settings: _Settings = optional_yaml(root / SETTINGS_FILE, _Settings)
    if settings.base_url and not settings.model:
        raise InputError(f"{root / SETTINGS_FILE}: base_url needs a model too. Name the server's model.")
    package = _package(root)
    files = [(path, package) for path in sorted(root.glob(f"{PRIVATE_FOLDER}/*.py"))]
    if checks:
        files.append((Path(checks), ""))
    with worlds_of(root):
        public = public_tasks(root, package)
        hidden = {task.name: task for file in files for task in _tasks_in(*file)}
    exercises = {task.exercise for task in public.values()}
    for task in hidden.values():
        if task.exercise not in exercises:
            raise InputError(f"The task {task.name} is of no exercise that exists. Give one such as '03'.")
    tasks = public | hidden
    rubrics_file = root / PRIVATE_FOLDER / "rubrics.yaml"
    rubrics = optional_yaml(rubrics_file, dict[str, list[str]])
    dropped = set(map(_number, settings.drop_lessons))
    lessons = {path.name[:2] for path in root.glob("notebooks/*.ipynb")}
    for name in [*settings.drop_tasks, *settings.points]:
        if name not in tasks:
            raise InputError(f"{root / SETTINGS_FILE}: there is no task {name!r}. Check its spelling.")
    for name in rubrics:
        if name not in tasks:
            raise InputError(f"{rubrics_file}: there is no task {name!r}.")
    if lessons and dropped - lessons:
        unknown = min(dropped - lessons)
        raise InputError(f"{root / SETTINGS_FILE}: there is no lesson {unknown!r}. Give numbers such as 07.")
    kept = {}
    for name, task in tasks.items():
        if task.exercise not in dropped and {name, task.function}.isdisjoint(settings.drop_tasks):
            points = settings.points.get(name, task.points)
            kept[name] = replace(task, points=points, rubric=task.rubric or rubrics.get(name, ()))
    return Course(root, settings, kept, frozenset(hidden), package)


@contextmanager
def worlds_of(folder: Path) -> Iterator[None]:
    """Inside, `World.load` knows the worlds of this course, as its checks expect."""
    before = os.environ.get("GRIDLAB_WORLDS")
    os.environ["GRIDLAB_WORLDS"] = str(folder / "worlds")
    try:
        yield
    finally:
        os.environ["GRIDLAB_WORLDS"] = before or ""


_used: list[Course] = []


def use_course(course: FilePath | bytes) -> None:
    """From now on `check`, `summary`, `World.load` and `connect` follow a course folder.

    A handout's set-up cell gives the public part of one as bytes. A model that the environment names stays.
    """
    if isinstance(course, bytes):
        folder = tempfile.mkdtemp(prefix="gridlab-course-")
        zipfile.ZipFile(io.BytesIO(b64decode(course))).extractall(folder)
        course = folder
        _put_beside_the_notebook(Path(folder, "notebooks"))
    _used.append(load_course(course))
    variables = _used[-1].variables()
    # A student's own choice stands. Their key may be for their own server, too.
    own = Settings()
    if len(variables) > 1 and (own.get("GRIDLAB_MODEL") or own.get("GRIDLAB_BASE_URL")):
        variables = {"GRIDLAB_WORLDS": variables["GRIDLAB_WORLDS"]}
    os.environ.update(variables)


def _put_beside_the_notebook(folder: Path) -> None:
    """Copy a lesson's data and helper files into the working folder. A file that is there already stays."""
    for path in folder.rglob("*"):
        place = path.relative_to(folder)
        if path.is_file() and path.suffix != ".ipynb" and not place.exists():
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_bytes(path.read_bytes())
    invalidate_caches()


def current_course() -> Course:
    return course_in_use() or builtin_course()


def course_in_use() -> Course | None:
    """Return the course that `use_course` was last given, without loading the built-in one."""
    return _used[-1] if _used else None


@cache
def builtin_course() -> Course:
    return load_course()


def _number(name: str | int) -> str:
    return str(name).partition("_")[0].zfill(2)


def optional_yaml(path: Path, kind: Any) -> Any:
    """Like `read_yaml`, but a file that isn't there counts as an empty one."""
    if path.exists():
        return read_yaml(path, kind)
    return TypeAdapter(kind).validate_python({})


def _package(root: Path) -> str:
    """`exercises` as a package, so its files can share code. It is named by their text, so an edit shows."""
    paths = sorted(root.glob("exercises/*/*.py"))
    digest = hashlib.sha256(b"".join([bytes(root), *map(Path.read_bytes, paths)])).hexdigest()[:12]
    name = f"gridlab_exercises_{digest}"
    package = sys.modules.setdefault(name, ModuleType(name))
    package.__path__ = [str(root / "exercises")]
    return name


def public_tasks(root: Path, package: str) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    for path in sorted(root.glob(f"{CHECKS_FOLDER}/exercise_*.py")):
        for task in _tasks_in(path, package):
            if tasks.setdefault(task.name, task) is not task:
                raise InputError(f"{path}: there is another task called {task.name}. Rename one.")
    return tasks


def _migrate_imports(source: str) -> None:
    """A stored course folder has its own copy of the checks, which may import two names that have moved."""
    if "gridlab._extras" in source:
        sys.modules["gridlab._extras"] = errors
    if "as_they_come" in source:
        vars(planning)["as_they_come"] = visits_along


def _tasks_in(path: Path, package: str = "") -> list[Task]:
    module = f"{package}.{path.parent.name}.{path.stem}"
    try:
        _migrate_imports(path.read_text(encoding="utf-8", errors="replace"))
        if package:
            tasks = list(import_module(module).TASKS)
        else:
            tasks = list(runpy.run_path(str(path))["TASKS"])
    except Exception as error:  # it is the instructor's own code
        raise InputError(f"{path}: {type(error).__name__}: {error}. It must define TASKS, a list.") from None
    if not all(isinstance(t, Task) and isinstance(t.exercise, str) and len(t.exercise) == 2 for t in tasks):
        raise InputError(f"{path}: each entry of TASKS must be a Task, of an exercise such as '03'.")
    if not all(t.name.isidentifier() and not (t.cases and t.rubric) for t in tasks):
        raise InputError(f"{path}: each Task needs a one-word name, and can't have both cases and a rubric.")
    return tasks
