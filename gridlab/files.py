"""Reading and writing users' files and prompts, with errors that name the file."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gridlab.errors import InputError, LimitError

MAX_FILE_BYTES = 5_000_000
FilePath = str | os.PathLike[str]


def read_text(
    path: FilePath,
    error: type[InputError] = InputError,
    limit: int = MAX_FILE_BYTES,
    *,
    keep_line_ends: bool = False,
) -> str:
    """Return the text of a file in UTF-8, in Windows-1252 or, with a byte order mark, in UTF-16."""
    from bs4.dammit import UnicodeDammit  # not needed to import gridlab

    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as cause:
        raise error(f"{path}: can't read the file ({cause.strerror}). Check the path.") from None
    if len(data) > limit:
        raise LimitError(f"{path}: the file is over the limit of {limit // 10**6} MB. Use a smaller one.")
    if not data:
        return ""  # which UnicodeDammit would warn about
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if keep_line_ends:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: FilePath, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.tmp"
    with writing(path):
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def make_folder(path: FilePath) -> None:
    with writing(path, "make the folder"):
        Path(path).mkdir(parents=True, exist_ok=True)


@contextmanager
def writing(path: FilePath, what: str = "write the file") -> Iterator[None]:
    """Turns an OSError into advice."""
    try:
        yield
    except OSError as cause:
        if cause.errno in (errno.ENOSPC, errno.EDQUOT):
            advice = "Free some space"
        else:
            advice = "Check the path"
        raise InputError(f"{path}: can't {what} ({cause.strerror}). {advice}.") from None


def header(kind: str, version: int = 1) -> dict[str, object]:
    return {"kind": kind, "format": version}


Prompt = str | os.PathLike[str] | None


def filled(prompt: Prompt, default: Path, /, **fields: str) -> str:
    """The prompt with each `{field}` filled in. Other braces stay, as JSON and formulas have them."""
    source = default if prompt is None else prompt
    text = source if isinstance(source, str) else read_text(source)
    if isinstance(source, str) and re.fullmatch(r"\S+\.txt", source):
        raise InputError(f"{source!r} would be the whole prompt. To read that file, pass Path({source!r}).")
    lines = "\n".join(text.splitlines()).strip()
    return re.sub(r"\{(\w+)\}", lambda field: fields.get(field[1], field[0]), lines)
