"""Moves a student's answers into a newer handout of the same exercise.

This file is copied into update.ipynb, so it may use only Python's own library.
"""

import base64
import hashlib
import importlib
import json
import lzma
import re
import sys
from pathlib import Path
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]
CELLS_LINE = "# The handout's cells: "  # in the set-up cell, followed by their digests


def digest(cell: Cell) -> str:
    return hashlib.sha256(text_of(cell).strip().encode(errors="replace")).hexdigest()[:6]


def text_of(cell: Cell) -> str:
    return "".join(cell.get("source", ""))


def role_of(cell: Cell) -> str:
    """Return what stays the same when a cell is filled in: its function's name, its marker or its heading."""
    found = re.search(r"(?m)^def \w+|Your answer \(\w+\)|^STUDENT_ID|(?<=\A## )(?:\d+\. )?.*", text_of(cell))
    return re.sub(r"^\d+\. ", "", found[0]) if found else text_of(cell).strip()


def updated(answered: Notebook, handout: Notebook) -> Notebook:
    """Return the handout with each cell that the student changed or added, outputs and all."""
    setups = [cell for cell in answered["cells"] if text_of(cell).startswith("# @title Set-up")]
    old_digests = re.findall(f"{CELLS_LINE}(.*)", "".join(map(text_of, setups)))
    untouched = {*" ".join(old_digests).split(), *map(digest, handout["cells"])}
    places = {role_of(cell): place for place, cell in enumerate(handout["cells"])}
    # At each of the handout's places: its own cell, and then the student's further ones.
    slots = [[cell] for cell in handout["cells"]]
    place = 1  # the set-up cell's
    for cell in answered["cells"]:
        if cell in setups:
            continue
        has_a_place = role_of(cell) in places
        place = places.pop(role_of(cell), place)
        if digest(cell) in untouched and (has_a_place or digest(cell) in " ".join(old_digests)):
            continue
        if has_a_place and not text_of(cell).startswith("## "):
            slots[place][0] = cell
        else:
            slots[place].append(cell)
    cells = [
        {**cell, "id": f"cell-{number}"} for number, cell in enumerate(c for slot in slots for c in slot)
    ]
    return {**handout, "cells": cells}


def handout_for(answered: Notebook, handouts: list[Notebook]) -> Notebook | None:
    """Return the handout that shares the most tasks with the notebook."""

    def tasks_in(notebook: Notebook) -> set[str]:
        text = "\n".join(map(text_of, notebook["cells"]))
        return set(re.findall(r"""(?:\bcheck\(\s*["']|Your answer \()(\w+)""", text))

    best = max(handouts, key=lambda handout: len(tasks_in(handout) & tasks_in(answered)))
    return best if tasks_in(best) & tasks_in(answered) else None


def update_all(packed: str) -> None:
    """Write an updated copy of each answered notebook: of those uploaded on Colab, or else of those here."""
    handouts = json.loads(lzma.decompress(base64.b64decode(packed)))
    colab = importlib.import_module("google.colab.files") if "google.colab" in sys.modules else None
    paths = map(Path, colab.upload()) if colab else sorted(Path().glob("*.ipynb"))
    for path in paths:
        try:
            answered = json.loads(path.read_bytes())
            is_this_notebook = any("def update_all(" in text_of(cell) for cell in answered["cells"])
        except (ValueError, KeyError, TypeError):
            print(f"{path} is not a notebook.")
            continue
        if is_this_notebook:
            continue
        handout, copy = handout_for(answered, handouts), path.with_name(f"{path.stem}_updated.ipynb")
        if handout is None:
            print(f"{path} is not an exercise of this course.")
        elif copy.exists():
            print(f"{copy} exists already, and is left as it is.")
        else:
            copy.write_text(json.dumps(updated(answered, handout), indent=1), encoding="utf-8")
            print(f"Go on in {copy}. It has your answers and the new checks.")
            if colab:
                colab.download(str(copy))
