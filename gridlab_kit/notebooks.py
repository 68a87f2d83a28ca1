"""Reading and writing notebooks, and a student's copy of a solution."""

import json
import re
from collections.abc import Iterable
from typing import Any

import nbformat
from nbformat.v4.rwbase import rejoin_lines

from gridlab.errors import InputError

Notebook = dict[str, Any]
SETUP = "# @title Set-up"
# Its Python is 3.13, the last for which Spot has a wheel.
COLAB_RUNTIME = {"runtime_attributes": {"runtime_version": "2026.10"}}
COLLAPSED = {"cellView": "form", "jupyter": {"source_hidden": True}}
PLACEHOLDER = "*Double-click here, and replace this line with your answer.*"
ANSWER = re.compile(r"^\W*Your answer \((\w+)\)[*_:]*", re.MULTILINE)
_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n.*?# END SOLUTION$", re.DOTALL | re.MULTILINE)


def parse_notebook(content: bytes) -> Notebook:
    """Each cell's `source` comes back as one string."""
    if not content.strip():
        raise InputError("The file is empty.")
    try:
        # Not nbformat.reads, which refuses a byte order mark, and cells that a tool has stripped of metadata.
        notebook = rejoin_lines(nbformat.from_dict(json.loads(content)))
        for cell in notebook["cells"]:
            cell["source"] = cell.get("source", "").replace("\r\n", "\n")
            cell["cell_type"] = str(cell["cell_type"])
    except (ValueError, RecursionError):
        raise InputError("The file is not a notebook, or is cut off: it isn't valid JSON.") from None
    except (AttributeError, KeyError, TypeError):
        raise InputError("The file is JSON, but doesn't hold a notebook's cells.") from None
    return dict(notebook)


def notebook_text(notebook: Notebook) -> str:
    """As Jupyter would save it."""
    return f"{nbformat.v4.writes(nbformat.from_dict(notebook))}\n"


def named_tasks(cells: Iterable[dict[str, Any]]) -> set[str]:
    """The names that these cells check or answer."""
    text = "\n".join(cell["source"] for cell in cells)
    return set(re.findall(r"""(?:\bcheck\(\s*["']|Your answer \()(\w+)""", text))


def without_outputs(notebook: Notebook) -> Notebook:
    blank: dict[str, Any] = {"outputs": [], "execution_count": None}
    cells = [{**cell, **blank} if cell["cell_type"] == "code" else cell for cell in notebook["cells"]]
    return {**notebook, "cells": cells}


def student_copy(solution: Notebook) -> Notebook:
    """Built from the sources alone, so that nothing can come along in outputs, metadata or attachments."""
    cells = []
    for number, cell in enumerate(solution["cells"]):
        source = _SOLUTION.sub(r"\1raise NotImplementedError  # your code goes here", cell["source"])
        if re.search(r"(?i)(BEGIN|END)\s*SOLUTION", source):
            raise InputError(
                f"Cell {number} has a marker with no partner. Use # BEGIN SOLUTION and # END SOLUTION."
            )
        if cell["cell_type"] == "markdown" and (marker := ANSWER.search(source)):
            source = f"{source[: marker.end()]}\n\n{PLACEHOLDER}"
        hidden = COLLAPSED if source.startswith(SETUP) else {}
        cells.append(
            {"cell_type": cell["cell_type"], "id": f"cell-{number}", "metadata": hidden, "source": source}
        )
    kernel: dict[str, Any] = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}
    }
    if solution.get("metadata", {}).get("colab") == COLAB_RUNTIME:
        kernel["colab"] = COLAB_RUNTIME
    return without_outputs({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
