"""A deck for each lesson, from its cells that have the tag `slide`."""

import re
from collections.abc import Iterator
from typing import Any

from gridlab_kit.notebooks import Notebook
from gridlab_kit.site.outputs import output_html

_PREDICTION = "**Predict, then run.**"


def decks(lessons: dict[str, Notebook]) -> dict[str, str]:
    """Markdown, by file name, in which each second-level heading begins a slide."""
    made = {f"{name}.md": "\n\n".join(_slides(name, lesson)) for name, lesson in lessons.items()}
    return made | {"index.md": "# Slides\n\n```{toctree}\n:glob:\n:maxdepth: 1\n\n*\n```"}


def title_of(lesson: Notebook) -> str:
    return "".join(re.findall(r"(?m)^# (.*)", lesson["cells"][0]["source"])[:1])


def _slides(name: str, lesson: Notebook) -> Iterator[str]:
    first, *cells = lesson["cells"]
    yield "\n\n".join([f"# {title_of(lesson)}", *re.findall(r"(?m)^\*\*.+?\*\*", first["source"])[:1]])
    yield _raw(f'<p class="back"><a href="../notebooks/{name}.html">Read the lesson</a></p>')
    section, picture = "Where we are", ""
    for cell in cells:
        tags = cell["metadata"].get("tags", ())
        is_tagged = "slide" in tags
        if cell["cell_type"] != "markdown":
            picture = _open_picture(cell) or picture
            yield from (f"## {section}\n\n{body}" for body in _shown(cell) if is_tagged)
            section = "Today's world" if section == "Where we are" and cell.get("outputs") else section
            continue
        text = re.sub(r"\[([^][]+)]\((?!https://)[^)]+\)", r"\1", cell["source"])
        text = re.sub(r"(?m)^###+ (.+)", r"**\1**", text)  # or it would begin a slide of its own
        parts = [section, *re.split(r"(?m)^## (?:\d+\. )?(.+)", text)]
        sections = dict(zip(parts[::2], parts[1::2], strict=True))
        section = parts[-2]
        for heading, body in _excerpts(sections) if is_tagged else []:
            if "with-picture" in tags and ("**Predict.**" in body or _PREDICTION not in text):
                body = _raw(f'<div class="beside">{picture}</div>') + f"\n\n{body}"
            yield f"## {heading}\n\n{body}"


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
    return [_raw(each) for each in re.findall(r"<img [^>]+>", html) or [html]]


def _open_picture(cell: dict[str, Any]) -> str:
    """Return the cell's last picture, or an empty text. A folded one would give an answer away."""
    html = "".join(map(output_html, cell.get("outputs", ())))
    return "" if "<details" in html else "".join(re.findall(r"<img [^>]+>", html)[-1:])


def _raw(html: str) -> str:
    return f"````{{raw}} html\n{html}\n````"
