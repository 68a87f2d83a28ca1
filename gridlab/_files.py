"""Reading and writing users' files, with errors that name the file."""

import json
import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gridlab.errors import InputError, LimitError

MAX_FILE_BYTES = 5_000_000
FilePath = str | os.PathLike[str]
Saved = TypeVar("Saved", bound=BaseModel)


def read_text(path: FilePath, error: type[InputError] = InputError) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as cause:
        raise error(f"{path}: can't read the file ({cause.strerror}). Check the path.") from None
    except UnicodeError:
        raise error(f"{path}: the file isn't UTF-8 text. Save it again as UTF-8.") from None
    if len(text) > MAX_FILE_BYTES:
        raise LimitError(f"{path}: the file is over the limit of 5 MB. Use a smaller one.")
    return text


def write_text(path: FilePath, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    target = Path(path).resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.tmp"
    try:
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as cause:
        raise InputError(f"{path}: can't write the file ({cause.strerror}). Check the path.") from None


def make_folder(path: FilePath) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as cause:
        raise InputError(f"{path}: can't make the folder ({cause.strerror}). Check the path.") from None


def header(kind: str) -> dict[str, object]:
    return {"kind": kind, "format": 1}


def parse_versioned(path: FilePath, text: str, kind: str, schema: type[Saved]) -> Saved:
    """The JSON object in a file's text, which must have the `header` of this kind."""
    try:
        data = json.loads(text)
        found, version = data["kind"], data["format"]
    except (KeyError, TypeError, ValueError, RecursionError):
        found = version = None
    if found != kind:
        raise InputError(f"{path}: this is not a {kind}. Name another file.")
    if version != 1:
        raise InputError(f"{path}: this gridlab reads it in format 1, not {version}. Update gridlab.")
    try:
        return schema.model_validate(data)
    except ValidationError:
        raise InputError(f"{path}: the file is damaged. Name another file.") from None


def write_versioned(path: FilePath, kind: str, content: BaseModel) -> None:
    if len(text := json.dumps({**header(kind), **content.model_dump()})) > MAX_FILE_BYTES:
        raise LimitError(f"{path}: the file is at the limit of 5 MB. Start a new one.")
    write_text(path, text)
