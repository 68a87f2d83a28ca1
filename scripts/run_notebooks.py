"""Run lessons with no key and save their outputs. With --record, first record a model's replies anew."""

import argparse
import os
import re
import tempfile
from copy import deepcopy
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import gridlab
from gridlab.course.lessons import FOLDER
from gridlab.ui.widgets import WIDGET_VIEW

SCRIPTS = Path(__file__).resolve().parent
LESSONS = SCRIPTS.parent / "notebooks"


def execute(notebook: nbformat.NotebookNode) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        client.execute(cwd=scratch, env={**os.environ, "GRIDLAB_MODEL": "baseline"})


def record(lesson: Path, options: argparse.Namespace) -> None:
    """Into a folder named after the new model, which the lesson then plays in place of the old one."""
    notebook = nbformat.read(lesson, as_version=4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    old = options.replacing or next(iter(re.findall(r'else recording\("\w+", "(.+)"\)', code)), None)
    if f'"{old}"' not in code:
        return
    settings = {"base_url": options.base_url, "max_output_tokens": options.max_output_tokens}
    settings |= {} if options.temperature is None else {"options": {"temperature": options.temperature}}
    settings |= {"seed": options.seed, "thinking": options.thinking}
    settings = {name: value for name, value in settings.items() if value is not None}
    if (llm := gridlab.connect(options.record, load=False, **settings)) is None:
        raise SystemExit(f"{options.record} is not a model. Name one, such as groq or local.")
    new = re.sub(r"[^\w.-]", "-", llm.name.rpartition("/")[2])
    if options.keep and new != old:
        raise SystemExit(f"The lesson's recording is of {old}, so its replies can't be kept for {new}.")
    # A run that fails leaves the old recording whole, and the next one goes on from the draft.
    folder = FOLDER / new
    folder.mkdir(exist_ok=True)
    arguments = options.record, settings, old, str(folder), options.keep
    start = f"import sys; sys.path.append({str(SCRIPTS)!r}); import recorder; recorder.start{arguments!r}"
    execute(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(start), *deepcopy(notebook.cells)]))
    for draft in folder.glob(f"{lesson.stem}*.draft"):
        draft.replace(draft.with_suffix(".jsonl"))
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.source = cell.source.replace(f'"{old}"', f'"{new}"')
    nbformat.write(notebook, lesson)


def refresh(lesson: Path) -> None:
    notebook = nbformat.read(lesson, as_version=4)
    execute(notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            # Without its kernel, a widget shows an error. Its still picture stays.
            output.get("data", {}).pop(WIDGET_VIEW, None)
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, lesson)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", type=Path, default=sorted(LESSONS.glob("*.ipynb")))
    parser.add_argument("--record", metavar="SPEC", help="a model, such as groq or ollama:MODEL")
    parser.add_argument("--base-url")
    parser.add_argument("--temperature", type=float)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--thinking", action="store_true", default=None, help="for a local model")
    parser.add_argument("--max-output-tokens", type=int)
    parser.add_argument("--replacing", metavar="MODEL", help="one of the smaller models of lesson 02")
    parser.add_argument("--keep", action="store_true", help="ask only what the recording lacks")
    options = parser.parse_args()
    for lesson in options.lessons:
        print(lesson.name, flush=True)
        if options.record:
            record(lesson, options)
        if lesson.resolve().parent.name != "solutions":  # an exercise is kept without outputs
            refresh(lesson)


if __name__ == "__main__":
    main()
