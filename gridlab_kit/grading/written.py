"""Finding a student's own words among those of the handout."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gridlab.course.folder import Course
from gridlab.errors import InputError
from gridlab.text import shortened
from gridlab_kit.handouts import for_students
from gridlab_kit.notebooks import ANSWER, PLACEHOLDER, SETUP, Notebook

# These differ from one handout of an exercise to the next.
_HANDOUTS_OWN = re.compile(
    r"(?s:\A## \d+\..*?A few sentences are enough\.)"
    r"|(?m:^(?:# Exercise |\[!\[|This goes with|\*\w.* points? · ).*)"
)
_LONGEST_OUTPUT = 5_000
_TASK_HEADING = re.compile(r"## \d+\. (?:`\w+`|.*\n+\*\w.* points? · )")


class Writing(NamedTuple):
    answers: dict[str, str]  # by task
    stray: str  # text that belongs to no task
    printed: dict[str, str]  # by the code cells of each task


def handout_lines(course: Course) -> dict[str, set[str]]:
    """For each exercise. On Gradescope, the course has no notebooks."""
    try:
        notebooks = for_students(course)
    except InputError:
        return {}
    return {
        name.removeprefix("exercises/")[:2]: {
            line.strip() for cell in notebook["cells"] for line in cell["source"].splitlines()
        }
        for name, notebook in notebooks.items()
        if name.startswith("exercises/")
    }


def written_answers(notebook: Notebook, tasks: Sequence[str], given: set[str]) -> Writing:
    """Return what the student wrote. `given` are the handout's lines.

    A task's answer is all that was added between its heading or its marker and the handout's next heading.
    """
    found: dict[str, list[str]] = {name: [] for name in [*tasks, ""]}
    printed: dict[str, list[str]] = {name: [] for name in found}
    task, own_world = "", ""
    for cell in (cell for cell in notebook["cells"] if not cell["source"].startswith(SETUP)):
        text, is_code = cell["source"], cell["cell_type"] == "code"
        first = text.partition("\n")[0].strip()
        title = re.sub(r"^## \d+\. ", "", first).lower().replace(" ", "_")
        if (marker := ANSWER.search(text)) and marker[1] in tasks:
            task = marker[1]
        elif not is_code and first.startswith("## "):
            is_handouts = first in given or _TASK_HEADING.match(text)
            task = title if title in tasks else "" if is_handouts else task
        if identity := re.search(r"(?m)^STUDENT_ID *=.{,60}", text):
            own_world, text = f"\n({identity[0]})", text.replace(identity[0], "")
        text = ANSWER.sub("", _HANDOUTS_OWN.sub("", text)).replace(PLACEHOLDER, "")
        text = re.sub(
            r"!\[.*?]\((?:attachment|data):.*?\)", "(A picture: open the notebook to see it.)", text
        )
        lines = [line for line in text.splitlines() if not line.strip() or line.strip() not in given]
        if is_code and not task:
            lines = [line for line in lines if _is_prose(line)]
        found[task].append("\n".join(lines).strip())
        printed[task] += [output_text(output) for output in outputs_of(cell)]
    texts = {name: "\n\n".join(filter(None, parts)) for name, parts in found.items()}
    answers = {name: texts[name] and texts[name] + own_world for name in tasks}
    return Writing(answers, texts[""], {name: "\n".join(printed[name]).strip() for name in tasks})


def added_cells(notebook: Notebook, given: set[str]) -> Iterator[dict[str, Any]]:
    """Yield each cell that has a line which the handout lacks."""
    for cell in notebook["cells"]:
        lines = _HANDOUTS_OWN.sub("", cell["source"]).splitlines()
        if not cell["source"].startswith(SETUP) and set(map(str.strip, lines)) - given - {""}:
            yield cell


def outputs_of(cell: dict[str, Any]) -> list[dict[str, Any]]:
    outputs = cell.get("outputs")
    return [output for output in outputs if isinstance(output, dict)] if isinstance(outputs, list) else []


def output_text(output: dict[str, Any]) -> str:
    """Return what an output says in plain text, as the student's notebook has saved it."""
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue', '')}"[:_LONGEST_OUTPUT]
    text = output.get("text") or output_data(output, "text/plain")
    return shortened(_joined(text).rstrip(), _LONGEST_OUTPUT)


def output_data(output: dict[str, Any], kind: str) -> str:
    data = output.get("data")
    return _joined(data.get(kind, "")) if isinstance(data, dict) else ""


def _joined(text: object) -> str:
    """A notebook saves a text whole, or as a list of its lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def _is_prose(line: str) -> bool:
    """In code, only a comment, a string or bare words of some length can be an answer, if not indented."""
    is_code = re.match(r"[\s(]|from |import ", line) or line.rstrip().endswith(":")
    return len(line.split()) >= 5 and not is_code and ("=" not in line or bool(re.search(r"#|\"|'", line)))
