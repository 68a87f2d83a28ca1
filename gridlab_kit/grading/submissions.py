"""Finding the notebooks in a folder or an LMS zip, and what is in each."""

import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from gridlab.course.folder import Course
from gridlab.course.task import Task
from gridlab.errors import InputError, LimitError
from gridlab.text import and_list, encodable
from gridlab_kit.notebooks import Notebook, named_tasks, parse_notebook

MAX_BYTES, MAX_FILES = 20_000_000, 5_000
# Earlier handouts lack these, so they count only in a notebook that names them.
_LATER_TASKS = {"write_prompt", "better_prompt", "judge_subtasks", "fewest_steps", "own_wall"}
_STUDENT_ID = re.compile(r"""(?m)^STUDENT_ID *= *(?:"([^"\n]*)"|'([^'\n]*)'|(\d+))?""")


@dataclass(frozen=True)
class Submission:
    name: str
    open: Callable[[], IO[bytes]]

    def notebook(self) -> Notebook:
        """Return the notebook in the file, whatever its name ends in."""
        try:
            return parse_notebook(self._content())
        except InputError:
            if ".ipynb" in self.name.lower():
                raise
        advice = " Unpack it, and grade again." if self.name.lower().endswith(".zip") else ""
        raise InputError(f"The file is not an .ipynb notebook.{advice}")

    def _content(self) -> bytes:
        try:
            with self.open() as file:
                content = file.read(MAX_BYTES + 1)
        except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"The file can't be read ({type(error).__name__}).") from None
        if len(content) > MAX_BYTES:
            raise LimitError("The file is over the limit of 20 MB. Clear its outputs.")
        return content


def submissions(source: Path, out: Path) -> list[Submission]:
    """Nothing is unpacked, so a name in a zip is never used as a path."""
    found = sorted(_files(source, out.resolve()), key=lambda each: each.name)
    if not found:
        raise InputError(f"{source} holds no files. Name a folder or a zip of notebooks.")
    if len(found) > MAX_FILES:
        raise LimitError(f"{len(found):,} files are over the limit of {MAX_FILES:,}. Grade them in parts.")
    return found


def _files(source: Path, out: Path) -> Iterator[Submission]:
    entries: list[tuple[str, Callable[[], IO[Any]]]]
    if source.is_dir():
        if source.resolve() == out:
            raise InputError("The results would mix with the submissions. Name another folder for them.")
        paths = (path for path in source.rglob("*") if path.is_file() and out not in path.resolve().parents)
        entries = [(path.relative_to(source).as_posix(), partial(path.open, "rb")) for path in paths]
    elif source.is_file() and source.suffix.lower() != ".zip" and not zipfile.is_zipfile(source):
        entries = [(source.name, partial(source.open, "rb"))]
    else:
        try:
            archive = zipfile.ZipFile(source)
        except (OSError, zipfile.BadZipFile):
            raise InputError(f"{source} is neither a folder nor a whole zip file. Check the path.") from None
        entries = [(e.filename, partial(archive.open, e)) for e in archive.infolist() if not e.is_dir()]
    for name, opener in entries:
        parts = PurePosixPath(name.replace("\\", "/")).parts
        if not any(re.match(r"\.\w|\._|__MACOSX$|(?i:thumbs\.db|desktop\.ini)$", part) for part in parts):
            yield Submission(unicodedata.normalize("NFC", encodable(name)), opener)


def _names_in(notebook: Notebook) -> set[str]:
    text = "\n".join(cell["source"] for cell in notebook["cells"])
    return named_tasks(notebook["cells"]) | set(re.findall(r"def (\w+)", text))


def tasks_for(notebook: Notebook, course: Course, exercise: str) -> list[Task]:
    """Return the exercise's tasks, but for those that were added after this notebook's handout.

    A notebook that has other tasks in the place of some is refused, so that it isn't marked down.
    """
    names = _names_in(notebook)
    own = {task.function or task.name for task in course.tasks.values() if task.exercise == exercise}
    wanted = own - (_LATER_TASKS - names)
    foreign = named_tasks(notebook["cells"]) - {*course.tasks, *course.settings.drop_tasks}
    if foreign and wanted - names:
        raise InputError(
            f"This is another edition of exercise {exercise}: it has {and_list(sorted(foreign))}, and lacks "
            f"{and_list(sorted(wanted - names))}. Grade it with the gridlab that wrote its handout, "
            "or give --course with the course folder of that time."
        )
    return [task for task in course.tasks.values() if (task.function or task.name) in wanted]


def exercise_of(notebook: Notebook, tasks: Mapping[str, Task], expected: str | None = None) -> str:
    """By the tasks that it names, as file names and metadata don't survive an LMS."""
    named = _names_in(notebook)
    votes = Counter(task.exercise for task in tasks.values() if task.name in named)
    if expected and (expected in votes or not votes):
        return expected
    if not votes:
        raise InputError("The notebook holds no task of any exercise. Is it a lesson?")
    found = votes.most_common(1)[0][0]
    if expected:
        raise InputError(f"This is exercise {found}, not {expected}. Is it the right file?")
    return found


def student_id_in(cells: Sequence[str]) -> str | None:
    """Return the text or number that the code last gives to STUDENT_ID, or None if it has no such line."""
    found = _STUDENT_ID.findall("\n".join(cells))
    return "".join(found[-1])[:100] if found else None
