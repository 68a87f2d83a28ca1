"""A deck for each lesson, from its cells that have the tag `slide`."""

import re
from collections.abc import Iterator
from typing import Any

from gridlab_kit.notebooks import Notebook
from gridlab_kit.site.outputs import output_html

_PREDICTION = "**Predict, then run.**"


def decks(lessons: dict[str, Notebook]) -> dict[str, str]:
    """Markdown, by file name, in which each second-level heading begins a slide."""
    made = {f"{name}.md": "\n\n".join(_slides(lesson)) for name, lesson in lessons.items()}
    return made | {"index.md": "# Slides\n\n```{toctree}\n:glob:\n:maxdepth: 1\n\n*\n```"}


def title_of(lesson: Notebook) -> str:
    return "".join(re.findall(r"(?m)^# (.*)", lesson["cells"][0]["source"])[:1])


def _slides(lesson: Notebook) -> Iterator[str]:
    first, *cells = lesson["cells"]
    yield "\n\n".join([f"# {title_of(lesson)}", *re.findall(r"(?m)^\*\*.+?\*\*", first["source"])[:1]])
    section = "Where we are"
    for cell in cells:
        is_tagged = "slide" in cell["metadata"].get("tags", ())
        if cell["cell_type"] != "markdown":
            yield from (f"## {section}\n\n{body}" for body in _shown(cell) if is_tagged)
            section = "Today's world" if section == "Where we are" and cell.get("outputs") else section
            continue
        text = re.sub(r"\[([^][]+)]\((?!https://)[^)]+\)", r"\1", cell["source"])
        text = re.sub(r"(?m)^###+ (.+)", r"**\1**", text)  # or it would begin a slide of its own
        parts = [section, *re.split(r"(?m)^## (?:\d+\. )?(.+)", text)]
        sections = dict(zip(parts[::2], parts[1::2], strict=True))
        section = parts[-2]
        yield from (f"## {heading}\n\n{body}" for heading, body in _excerpts(sections) if is_tagged)


def _excerpts(sections: dict[str, str]) -> list[tuple[str, str]]:
    """A cell's equations, prediction and summary, under their headings. If it has none, its first text."""
    found = []
    for heading, text in sections.items():
        before, _, prediction = text.partition(_PREDICTION)
        bodies = re.findall(r"(?m)^[^$#\n].*(?:\n\n\$\$[^$]+\$\$)+", before)
        lead_in = "".join(re.findall(r"(?m)^\w.*\n\n\Z", before))  # which the question often rests on
        question = "".join(prediction.partition("</details>")[:2])  # what follows is about the notebook
        bodies += [f"{lead_in}**Predict.**{question}"] if prediction else []
        found += [(heading, body) for body in ([text] if heading == "What to remember" else bodies)]
    return found or [(heading, text) for heading, text in sections.items() if text.strip()][:1]


def _shown(cell: dict[str, Any]) -> list[str]:
    """A slide for each picture. Only if there is none, the other outputs."""
    html = "".join(map(output_html, cell.get("outputs", ())))
    html = re.sub(r"</?details>|<summary.*?</summary>", "", html)
    return [f"````{{raw}} html\n{each}\n````" for each in re.findall(r"<img [^>]+>", html) or [html]]
