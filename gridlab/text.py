"""Small pieces of English and of HTML, for messages and displays."""

import html
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence

from pydantic import ValidationError


def and_list(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def encodable(text: str) -> str:
    """With "?" for each lone surrogate, which UTF-8 can't hold."""
    return text.encode(errors="replace").decode()


def why_stopped(error: BaseException) -> str:
    """A KeyboardInterrupt has no message of its own."""
    return str(error) or "It was interrupted."


def first_faults(error: ValidationError) -> str:
    """What a model should hear about an answer that doesn't fit its schema."""
    places = ((".".join(map(str, fault["loc"]))[:60], fault["msg"]) for fault in error.errors()[:3])
    return "; ".join(f"{place or 'the answer'}: {cause}" for place, cause in places)


# These classes stop MathJax from reading $...$ in a model's reply as a formula.
NO_MATH = "tex2jax_ignore mathjax_ignore"
GOOD, BAD = "background:#21a06c33", "background:#d55e0033"  # translucent, so that any theme works

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_UNBROKEN = 14
_PAGE_STYLE = """body{font:15px/1.5 system-ui,sans-serif;max-width:56em;margin:2em auto;padding:0 1em}
table{border-collapse:collapse}td,th{padding:3px 14px 3px 0}tbody tr{border-top:1px solid #8884}
summary{cursor:pointer}body>div{margin:1.5em 0}
body{overflow-wrap:break-word}table{display:block;overflow-x:auto}svg{max-width:100%}"""


def escape(text: str) -> str:
    """Text that stays text in SVG and HTML. XML has no way to write control characters."""
    return html.escape(_NOT_XML.sub("\ufffd", text))


def image(kind: str, content: bytes, alt: str, style: str) -> str:
    source = f"data:image/{kind};base64,{b64encode(content).decode()}"
    return f'<img src="{source}" alt="{escape(alt)}" style="{style}">'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The entries are HTML already. One that begins with a tick or a cross is tinted."""

    def line(tag: str, entries: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag} style={_look(entry)}>{entry}</{tag}>' for entry in entries)}</tr>"

    head = f"<thead>{line('th', header)}</thead>" if header else ""
    return f'<table class="{NO_MATH}">{head}<tbody>{"".join(line("td", row) for row in rows)}</tbody></table>'


def page(title: str, *parts: str) -> str:
    """One page that needs no script, font or network."""
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        f"<title>{escape(title)}</title><style>{_PAGE_STYLE}</style>"
        f"<body><h1>{escape(title)}</h1>{''.join(parts)}</body></html>\n"
    )


def _look(entry: str) -> str:
    wrapping = "pre" if len(entry) <= _LONGEST_UNBROKEN else "pre-wrap"
    tint = {"✓": GOOD, "✗": BAD}.get(entry[:1], "")
    return f'"text-align:left;vertical-align:top;white-space:{wrapping};{tint}"'
