"""Lessons and exercises, ready to open on Colab."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from gridlab._files import FilePath, make_folder, write_text
from gridlab.course._material import MATERIAL
from gridlab.course._notebooks import SETUP, Notebook, notebook_text, parse_notebook, without_outputs
from gridlab.course._wheel import build_wheel
from gridlab.errors import InputError

_FOLDERS = ("notebooks", "exercises")
_SOURCE = re.compile(r"(?:git\+)?(?P<address>(?:https?://[^\s@/]+|file://)/[^\s@?#]+?)/?@(?P<tag>[\w./+-]+)")
_GITHUB = re.compile(r"https://(?:www\.)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?", re.IGNORECASE)
_BADGE = "[![Open in Colab](https://colab.research.google.com/assets/colab-badge.svg)]"
_WHEEL_LINE = '    WHEEL = "gridlab-*-any.whl"\n'
_GLOSSARY = "notebooks/glossary.md"
_MARK = "gridlab_handout"


def write_handouts(out: FilePath, source: str | None = None) -> list[Path]:
    """Writes the notebooks without outputs, and returns their paths. The glossary goes beside the lessons.

    `source` is a git URL with a tag; without one, each carries the package.
    """
    if not any(MATERIAL.glob("notebooks/00_*.ipynb")):
        raise InputError(
            "This copy of gridlab came without the notebooks. Install it from the course's repository."
        )
    packed = "" if source else _unpacking_lines()
    ready = {}
    for relative, notebook in _notebooks(MATERIAL, _FOLDERS):
        stamped = without_outputs(_stamped(notebook, relative, source))
        for cell in stamped["cells"]:
            cell["source"] = cell["source"].replace(_WHEEL_LINE, _WHEEL_LINE + packed)
        ready[Path(out, relative)] = {**stamped, "metadata": {**stamped["metadata"], _MARK: True}}
    for path in ready:
        if path.exists() and f'"{_MARK}"'.encode() not in path.read_bytes():
            raise InputError(f"{path} is not a handout, and would be overwritten. Name another folder.")
    for path, notebook in ready.items():
        make_folder(path.parent)
        write_text(path, notebook_text(notebook))
    write_text(Path(out, _GLOSSARY), (MATERIAL / _GLOSSARY).read_text(encoding="utf-8"))
    return list(ready)


def stamp_in_place(source: str, checkout: FilePath = ".") -> list[Path]:
    """For a fork: stamps its own notebooks, and keeps their outputs."""
    found = dict(_notebooks(Path(checkout), (*_FOLDERS, "exercises/solutions")))
    if not found:
        raise InputError("There are no notebooks to stamp here. Run this at the top of your checkout.")
    # A solution gets its student copy's badge, so that the copy stays what the solution generates.
    ready = {name: _stamped(each, name.replace("solutions/", ""), source) for name, each in found.items()}
    for name, notebook in ready.items():
        write_text(Path(checkout, name), notebook_text(notebook))
    return [Path(checkout, name) for name in ready]


def _notebooks(root: Path, folders: tuple[str, ...]) -> Iterator[tuple[str, Notebook]]:
    for path in (path for folder in folders for path in sorted((root / folder).glob("[0-9][0-9]_*.ipynb"))):
        try:
            yield path.relative_to(root).as_posix(), parse_notebook(path.read_bytes())
        except InputError as error:
            raise InputError(f"{path}: {error} Restore it.") from None


def _stamped(notebook: Notebook, relative: str, source: str | None) -> Notebook:
    requirement = badge = ""
    if source is not None:
        if not (parts := _SOURCE.fullmatch(source.strip())):
            raise InputError(
                "The source must be a public git URL with a tag and no password, so that it stays the same "
                "all term: https://github.com/OWNER/REPOSITORY@TAG."
            )
        requirement = f"git+{parts['address']}@{parts['tag']}"
        if repository := _GITHUB.fullmatch(parts["address"]):
            place = quote(f"{repository[1]}/blob/{parts['tag']}/{relative}")
            badge = f"{_BADGE}(https://colab.research.google.com/github/{place})\n\n"
    title, *others = (dict(cell) for cell in notebook["cells"])
    title["source"] = badge + re.sub(rf"^{re.escape(_BADGE)}\S*\s*", "", title["source"])
    for cell in (cell for cell in others if cell["source"].startswith(SETUP)):
        line = f"SOURCE = {json.dumps(requirement)}"
        cell["source"] = re.sub(r'(?m)^SOURCE = ".*?"', line.replace("\\", r"\\"), cell["source"])
    return {**notebook, "cells": [title, *others]}


def _unpacking_lines() -> str:
    name, content = build_wheel()
    text = b64encode(content).decode()
    lines = "\n".join(text[start : start + 4_000] for start in range(0, len(text), 4_000))
    unpack = f'Path("{name}").write_bytes(importlib.import_module("base64").b64decode(PACKED))'
    return f'    PACKED = """\n{lines}"""\n    {unpack}\n'
