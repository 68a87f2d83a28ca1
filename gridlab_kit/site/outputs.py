"""A cell's saved outputs as HTML, with alt text on each picture."""

from html import escape
from typing import Any

from gridlab.text import image


def output_html(output: dict[str, Any]) -> str:
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items()}
    text = "".join(output.get("text", "")) or data.get("text/plain", "")
    alt = text.partition(": ")[2].removesuffix(">")  # of <Picture: ...> and <Chart: ...>
    if "text/html" in data:
        return data["text/html"]
    if "image/svg+xml" in data:
        return image("svg+xml", data["image/svg+xml"].encode(), alt or text, "max-width:100%")
    if "image/png" in data:
        width = output["metadata"].get("image/png", {}).get("width", "")
        source = f"data:image/png;base64,{data['image/png'].strip()}"
        return f'<img src="{source}" alt="{escape(alt)}" width="{width}">'
    return f"<pre>{escape(text)}</pre>"
