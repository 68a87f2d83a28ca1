"""The site's pages, made from the README, the docs and a course's notebooks."""

import re
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

from myst_parser.mdit_to_docutils.base import default_slugify

import gridlab
from gridlab.course.folder import PACKAGE, Course
from gridlab.course.overview import map_of
from gridlab.files import read_text
from gridlab_kit.adapting import without_dropped_lessons
from gridlab_kit.course_files import GLOSSARY
from gridlab_kit.handouts import (
    colab_link,
    for_students,
    is_own,
    source_notebooks,
)
from gridlab_kit.notebooks import SETUP, Notebook, notebook_text
from gridlab_kit.site.outputs import output_html

HERE, CHECKOUT = Path(__file__).parent, PACKAGE.parent
_FOR_INSTRUCTORS = ["teaching", "own-course"]
_PART_TWO = 13  # its first lesson


def lessons_of(course: Course) -> dict[str, Notebook]:
    """With their outputs, by a name such as 03_tsp."""
    found = source_notebooks(course.folder).items()
    lessons = {Path(path).stem: each for path, each in found if path.startswith("notebooks/")}
    kept = {name: each for name, each in lessons.items() if course.has_lesson(name)}
    for name, lesson in kept.items():
        for cell in lesson["cells"]:
            if f'course_map("{name[:2]}")' in cell["source"]:  # the saved one may show lessons since dropped
                picture = map_of(name[:2], course.lessons)
                data = {"image/svg+xml": picture.svg, "text/plain": repr(picture)}
                cell["outputs"] = [{"output_type": "display_data", "data": data, "metadata": {}}]
    return kept


def pages(course: Course, lessons: dict[str, Notebook], source: str | None) -> dict[str, str]:
    """The text of each page, by its path among Sphinx's sources."""
    notebooks = for_students(course) | {f"notebooks/{name}.ipynb": each for name, each in lessons.items()}
    docs = {f"docs/{path.name}": path for path in sorted(CHECKOUT.glob("docs/*.md"))}
    texts = docs | {"index.md": CHECKOUT / "README.md", GLOSSARY: course.folder / GLOSSARY}
    made = {name: _relinked(read_text(path), course) for name, path in texts.items()}
    made |= {name: _notebook_page(each, name, course, source) for name, each in notebooks.items()}
    made |= _reference()
    made["exercises/index.md"] = "# Exercises\n" + _toctree(["*"], ":glob:", ":maxdepth: 1")
    guide = [f"docs/{name}.md" for name in _FOR_INSTRUCTORS]
    parts = {
        "Part one": [f"notebooks/{name}" for name in lessons if int(name[:2]) < _PART_TWO],
        "Part two": [f"notebooks/{name}" for name in lessons if int(name[:2]) >= _PART_TWO],
        "For students": ["exercises/index", GLOSSARY],
        "For instructors": guide,
        "The package": [*(name for name in docs if name not in guide), "api/index"],
    }
    for caption, names in parts.items():
        made["index.md"] += _toctree(names, ":hidden:", f":caption: {caption}") if names else ""
    return made


def _toctree(names: list[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", *options, "", *names, "```", ""])


def _relinked(text: str, course: Course) -> str:
    """Links that work in Jupyter and on GitHub, as links that work here."""
    row = r"(?m)^\| \[(\d\d) .*\n"  # of a table of lessons
    text = re.sub(row, lambda found: found[0] if course.has_lesson(found[1]) else "", text)
    text = without_dropped_lessons(text, course)
    text = re.sub(r"(?<=\.ipynb#)[^)]+", lambda anchor: default_slugify(unquote(anchor[0])), text)
    text = re.sub(r"\[([^][]+)]\(\.\./examples/[^)]+\)", r"\1", text)
    text = re.sub(r"\[!\[Open in Colab]\S+\s*", "", text)  # a stamped notebook's badge is a remote picture
    text = re.sub(r"(?m)^.*\[Changelog]\(CHANGELOG.*\n", "", text)
    return text.replace("](exercises)", "](exercises/index.md)")


def _notebook_page(notebook: Notebook, path: str, course: Course, source: str | None) -> str:
    buttons = {"Download this notebook": f'href="../downloads/{path}" download'}
    link = source and not is_own(course) and colab_link(source, path)  # it has the built-in notebooks
    if link:
        buttons["Open in Colab"] = f'href="{link}"'
    if path.startswith("notebooks/"):
        buttons["Slides"] = f'href="../slides/{Path(path).stem}.html"'
    bar = "".join(f"<a {target}>{label}</a>" for label, target in buttons.items())
    if path.startswith("notebooks/"):
        bar += "<span>This is a saved run. Sliders, panels and checks work in the notebook.</span>"
    cells = []
    for cell in (cell for cell in notebook["cells"] if not cell["source"].startswith(SETUP)):
        if cell["cell_type"] == "markdown":
            cells.append({**cell, "source": _relinked(cell["source"], course)})
        else:
            shown = ({"text/html": output_html(each)} for each in cell.get("outputs", ()))
            outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in shown]
            is_folded = cell["metadata"].get("jupyter", {}).get("source_hidden")
            tags = ["hide-input"] if is_folded else []
            cells.append({**cell, "outputs": outputs, "metadata": {"tags": tags}})
    heading, _, rest = cells[0]["source"].partition("\n")
    cells[0]["source"] = f'{heading}\n\n<p class="buttons">{bar}</p>\n{rest}'
    metadata = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    return notebook_text({**notebook, "cells": cells, "metadata": metadata})


def _reference() -> dict[str, str]:
    folders = ["errors", "logs", "world", "solvers", "llm", "language", "planning", *gridlab.LAZY_FOLDERS]
    modules = [getattr(gridlab, name) for name in folders]
    made = {}
    for module in modules:
        directives = [_automodule(module.__name__, _own_names(module))]
        if module is gridlab.ui:
            directives += [_automodule(view, names) for view, names in gridlab.ui.LAZY_VIEWS.items()]
        made[f"api/{module.__name__}.md"] = f"# {module.__name__}\n\n" + "\n".join(directives)
    names = [module.__name__ for module in modules]
    return made | {"api/index.md": "# API reference\n" + _toctree(names, ":maxdepth: 1")}


def _own_names(module: ModuleType) -> list[str]:
    """Return the public names of a folder. A class that two folders offer is shown where it lives."""
    homes = {name: getattr(each, "__module__", None) or "" for name, each in vars(module).items()}
    return [name for name, home in homes.items() if home.startswith(module.__name__) and name[0] != "_"]


def _automodule(module: str, names: Iterable[str]) -> str:
    options = [f":members: {', '.join(names)}", ":undoc-members:", ":imported-members:"]
    directive = "\n   ".join([f".. automodule:: {module}", *options])
    return f"```{{eval-rst}}\n{directive}\n```\n"
