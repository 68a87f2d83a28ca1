"""Lessons and exercises, ready to open on Colab."""

import hashlib
import json
import lzma
import re
import warnings
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import gridlab_kit.updating as updating
from gridlab.course.folder import MATERIAL, SETTINGS_FILE, Course, load_course
from gridlab.errors import InputError, LimitError
from gridlab.files import FilePath, header, make_folder, read_text, write_text
from gridlab_kit.adapting import adapted, without_dropped_lessons
from gridlab_kit.course_files import GLOSSARY, files_left_out, lesson_files, public_files
from gridlab_kit.notebooks import (
    COLAB_RUNTIME,
    COLLAPSED,
    SETUP,
    Notebook,
    notebook_text,
    parse_notebook,
    student_copy,
    without_outputs,
)
from gridlab_kit.solutions import vet_solutions
from gridlab_kit.vetting import vet_handouts
from gridlab_kit.wheel import build_wheel, zipped

_FOLDERS = ("notebooks", "exercises", "exercises/solutions")
_SOURCE = re.compile(r"(?:git\+)?(?P<address>(?:https?://[^\s@/]+|file://)/[^\s@?#]+?)/?@(?P<tag>[\w./+-]+)")
_GITHUB = re.compile(r"https://(?:www\.)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?", re.IGNORECASE)
_BADGE = "[![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)]"
_WHEEL_LINE = '    WHEEL = "gridlab-*-any.whl"\n'
_MARK, _RECORD = "gridlab_handout", ".gridlab-handouts.json"
_USE_COURSE = re.compile(r'\nimportlib\.import_module\("gridlab\.course"\)\.use_course\(.*', re.DOTALL)
_BUILT_IN = "  # the built-in course"
_MOST_PACKED_BYTES = 10_000_000
_UPDATE_TITLE = '# @title Update my notebook { display-mode: "form" }'
_UPDATE_TEXT = """# Update an exercise that you have begun

Choose *Run all*. On Colab, then upload your notebook.
Elsewhere, first put this file into the same folder as yours.

You get a copy whose name ends in `_updated`, with the new checks and all that you wrote.
Your own file is not changed."""


def write_handouts(
    out: FilePath, source: str | None = None, *, course: FilePath | None = None, update: bool = False
) -> list[Path]:
    """Writes the notebooks without outputs, and returns their paths. The glossary goes beside the lessons.

    `source` is a git URL with a tag; without one, each carries the package. `course` is a course folder.
    A file that was edited since it was written is left as it is, with a warning.
    With `update` there is also update.ipynb, which moves a student's answers into these handouts.
    """
    texts, record = _texts(load_course(course), source, update), Path(out, _RECORD)
    try:
        stored = json.loads(record.read_bytes() if record.exists() else '{"format": 1, "files": {}}')
        version, written = stored["format"], dict(stored["files"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{record} is damaged. Delete it, or name another folder.") from None
    if version != 1:
        raise InputError(f"{record} is from a later gridlab. Upgrade, or name another folder.")
    edited = []
    for name, text in texts.items():
        if (path := Path(out, name)).exists() and _digest(path.read_bytes()) not in (
            written.get(name),
            _digest(text.encode()),
        ):
            if (
                name.endswith(".ipynb")
                and name not in written
                and f'"{_MARK}"'.encode() not in path.read_bytes()
            ):
                raise InputError(f"{path} is not a handout, and would be overwritten. Name another folder.")
            edited.append(name)
    for name in (name for name in texts if name not in edited):
        make_folder(Path(out, name).parent)
        write_text(Path(out, name), texts[name])
        written[name] = _digest(texts[name].encode())
    write_text(record, json.dumps({**header("gridlab handouts"), "files": written}, indent=1))
    if edited:
        warnings.warn(
            f"Left as they are, since they may hold edits: {', '.join(edited)}. Delete one to get it anew.",
            stacklevel=2,
        )
    if dropped := [name for name in written if name not in texts and Path(out, name).exists()]:
        warnings.warn(f"No longer in the course, but still in {out}: {', '.join(dropped)}.", stacklevel=2)
    return [Path(out, name) for name in texts if name not in edited and name.endswith(".ipynb")]


def source_notebooks(root: Path) -> dict[str, Notebook]:
    """The lessons and the exercises, by path. A solution stands in place of its student's copy."""
    found = dict(_notebooks(root))
    if not found:
        raise InputError(f"There are no notebooks in {root}. Install gridlab from the course's repository.")
    return {name: each for name, each in found.items() if name.replace("/", "/solutions/") not in found}


def for_students(course: Course) -> dict[str, Notebook]:
    """The course's notebooks as they are handed out, but for their set-up cells."""
    ready = {}
    for name, notebook in source_notebooks(course.folder).items():
        if course.has_lesson(Path(name).name):
            is_lesson = name.startswith("notebooks/")
            try:
                copy = without_outputs(notebook) if is_lesson else adapted(student_copy(notebook), course)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            ready[name.replace("solutions/", "")] = copy
    return ready


def following(notebook: Notebook, course: str, remark: str = "") -> Notebook:
    """With a set-up cell that ends by using a course, which is given as Python text."""
    line = f'\nimportlib.import_module("gridlab.course").use_course({course}){remark}'
    cells = [
        {**cell, "source": _USE_COURSE.sub("", cell["source"]) + line}
        if cell["source"].startswith(SETUP)
        else cell
        for cell in notebook["cells"]
    ]
    return {**notebook, "cells": cells}


def follows_an_own_course(notebook: Notebook) -> bool:
    sources = [cell["source"] for cell in notebook["cells"]]
    return any(").use_course(" in source and not source.endswith(_BUILT_IN) for source in sources)


def is_own(course: Course) -> bool:
    """Return whether the course differs from the one that the package and its repository hold."""
    return course.folder != MATERIAL


def _texts(course: Course, source: str | None, update: bool) -> dict[str, str]:
    """Return the text of each file to hand out, by its path."""
    if source is not None:
        _address_and_tag(source)
    notebooks = for_students(course)
    vet_handouts(course, notebooks)
    vet_solutions(course, source_notebooks(course.folder))
    left_out = files_left_out(course)
    if left_out:
        warnings.warn(
            f"Not handed out: {', '.join(left_out)}. Only a lesson carries the files beside it.", stacklevel=3
        )
    wheel = "" if source else _unpacking_lines()
    public = public_files(course)
    for_exercises, for_lessons = _packed(public), _packed(public | lesson_files(course))
    has_own_files = is_own(course) or (MATERIAL / SETTINGS_FILE).exists() or for_lessons != for_exercises
    handouts = {}
    for name, notebook in notebooks.items():
        # The repository of `source` has the built-in notebooks, so a badge can't lead to an own course's.
        handout = _stamped(notebook, "" if is_own(course) else name, source)
        if has_own_files:
            handout = following(handout, for_lessons if name.startswith("notebooks/") else for_exercises)
        handouts[name] = _finished(handout, name, course, wheel)
    texts = {name: notebook_text(handout) for name, handout in handouts.items()}
    if (course.folder / GLOSSARY).exists():
        texts[GLOSSARY] = without_dropped_lessons(read_text(course.folder / GLOSSARY), course)
    if update:
        exercises = [handout for name, handout in handouts.items() if name.startswith("exercises/")]
        if not has_own_files:  # a gridlab that is installed already has the old checks
            exercises = [following(handout, for_exercises, _BUILT_IN) for handout in exercises]
        texts["update.ipynb"] = notebook_text(_update_notebook(exercises))
    return texts


def _finished(handout: Notebook, name: str, course: Course, wheel: str) -> Notebook:
    for cell in handout["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = without_dropped_lessons(cell["source"], course)
    digests = " ".join(map(updating.digest, handout["cells"]))
    for cell in handout["cells"]:
        if cell["source"].startswith(SETUP):
            cell["source"] = cell["source"].replace(_WHEEL_LINE, _WHEEL_LINE + wheel)
            if name.startswith("exercises/"):
                cell["source"] = cell["source"].replace("\n", f"\n{updating.CELLS_LINE}{digests}\n", 1)
    return {**handout, "metadata": {**handout["metadata"], _MARK: True}}


def _update_notebook(exercises: list[Notebook]) -> Notebook:
    packed = _in_lines(b64encode(lzma.compress(json.dumps(exercises).encode())).decode())
    code = f'{_UPDATE_TITLE}\n{read_text(updating.__file__)}\n\nupdate_all("""\n{packed}""")'
    cells = [
        {"cell_type": "markdown", "id": "text", "metadata": {}, "source": _UPDATE_TEXT},
        {"cell_type": "code", "id": "code", "metadata": COLLAPSED, "source": code},
    ]
    metadata = {**exercises[0]["metadata"], _MARK: True}
    return without_outputs({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def _packed(files: dict[str, bytes]) -> str:
    """Return the files as Python text, for `use_course`."""
    content = zipped(files)
    if len(content) > _MOST_PACKED_BYTES:
        raise LimitError(
            "The course's worlds, recordings and lesson files are over the limit of 10 MB, zipped."
        )
    return f'b"""\n{_in_lines(b64encode(content).decode())}"""'


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def stamp_in_place(source: str, checkout: FilePath = ".") -> list[Path]:
    """For a fork: stamps its own notebooks, and keeps their outputs."""
    found = dict(_notebooks(Path(checkout)))
    if not found:
        raise InputError("There are no notebooks to stamp here. Run this at the top of your checkout.")
    # A solution gets its student copy's badge, so that the copy stays what the solution generates.
    ready = {name: _stamped(each, name.replace("solutions/", ""), source) for name, each in found.items()}
    for name, notebook in ready.items():
        write_text(Path(checkout, name), notebook_text(notebook))
    return [Path(checkout, name) for name in ready]


def _notebooks(root: Path) -> Iterator[tuple[str, Notebook]]:
    for path in (path for folder in _FOLDERS for path in sorted((root / folder).glob("[0-9][0-9]_*.ipynb"))):
        try:
            yield path.relative_to(root).as_posix(), parse_notebook(path.read_bytes())
        except InputError as error:
            raise InputError(f"{path}: {error} Restore it.") from None


def _address_and_tag(source: str) -> tuple[str, str]:
    if not (parts := _SOURCE.fullmatch(source.strip())):
        raise InputError(
            "The source must be a public git URL with a tag and no password, so that it stays the same "
            "all term: https://github.com/OWNER/REPOSITORY@TAG."
        )
    return parts["address"], parts["tag"]


def colab_link(source: str, relative: str) -> str | None:
    """Where Colab opens a notebook of this repository. None unless that is on GitHub."""
    address, tag = _address_and_tag(source)
    if not (repository := _GITHUB.fullmatch(address)):
        return None
    return "https://colab.research.google.com/github/" + quote(f"{repository[1]}/blob/{tag}/{relative}")


def _stamped(notebook: Notebook, relative: str, source: str | None) -> Notebook:
    """Return a copy with its source and Colab's runtime. With its `relative` path, it gets a badge too."""
    requirement = badge = ""
    if source is not None:
        address, tag = _address_and_tag(source)
        requirement = f"git+{address}@{tag}"
        link = relative and colab_link(source, relative)
        if link:
            badge = f"{_BADGE}({link})\n\n"
    title, *others = (dict(cell) for cell in notebook["cells"])
    title["source"] = badge + re.sub(rf"^{re.escape(_BADGE)}\S*\s*", "", title["source"])
    for cell in (cell for cell in others if cell["source"].startswith(SETUP)):
        line = f"SOURCE = {json.dumps(requirement)}"
        cell["source"] = re.sub(r'(?m)^SOURCE = ".*?"', line.replace("\\", r"\\"), cell["source"])
    metadata = {**notebook.get("metadata", {}), "colab": COLAB_RUNTIME}
    return {**notebook, "cells": [title, *others], "metadata": metadata}


def _unpacking_lines() -> str:
    name, content = build_wheel()
    lines = _in_lines(b64encode(content).decode())
    unpack = f'Path("{name}").write_bytes(importlib.import_module("base64").b64decode(PACKED))'
    return f'    PACKED = """\n{lines}"""\n    {unpack}\n'


def _in_lines(text: str) -> str:
    return "\n".join(text[start : start + 4_000] for start in range(0, len(text), 4_000))
