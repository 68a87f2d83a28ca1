"""CSV files that go through a spreadsheet program, in both directions."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from gridlab.errors import InputError
from gridlab.files import read_text, write_text

_LARGEST_SHEET = 50_000_000
_MOST_TITLE_LINES = 10


@dataclass(frozen=True)
class Sheet:
    """`rows` are the filled ones below the header, as long as typed, by the number of their first line."""

    header: list[str]
    rows: dict[int, list[str]]
    delimiter: str = ","


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet:
    """Return the sheet from its header on, without any title or `sep=` line. With no header, it is empty."""
    csv.field_size_limit(_LARGEST_SHEET)  # Moodle's worksheet holds each student's online text
    lines = io.StringIO(read_text(path, limit=_LARGEST_SHEET, keep_line_ends=True), newline="").readlines()
    for skipped, line in enumerate(lines[:_MOST_TITLE_LINES]):
        # Much of Europe saves with semicolons.
        headers = {delimiter: next(csv.reader([line], delimiter=delimiter), []) for delimiter in ",;\t"}
        delimiter = max(headers, key=lambda each: len(headers[each]))
        names = [name.strip() for name in headers[delimiter]]
        if names and is_header(names):
            return Sheet(headers[delimiter], _rows(path, lines, skipped + 1, delimiter), delimiter)
    return Sheet([], {})


def _rows(path: Path, lines: list[str], skipped: int, delimiter: str) -> dict[int, list[str]]:
    reader = csv.reader(lines[skipped:], delimiter=delimiter, strict=True)
    rows, line = {}, skipped + 1
    try:
        for row in reader:
            if "".join(row).strip():
                rows[line] = row
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise InputError(f'{path}, line {line}: a quote (") is not closed. Close it, or remove it.') from None
    return rows


def write_sheet(path: Path, rows: Iterable[Iterable[object]], delimiter: str = ",") -> None:
    """The byte-order mark tells Excel that this is UTF-8."""
    sheet = io.StringIO()
    csv.writer(sheet, delimiter=delimiter).writerows(rows)
    write_text(path, "\ufeff" + sheet.getvalue())


def as_text(text: str) -> str:
    """So that it can't be a formula, also after a semicolon, where Excel may split columns."""
    text = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", text)
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", text)


def number_in(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*(?:\d+[.,]?\d*|[.,]\d+)\s*", text) else None
