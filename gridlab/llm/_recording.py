"""Recordings: JSON lines, a header with the format and then one exchange a line."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gridlab._files import MAX_FILE_BYTES, FilePath, header, parse_versioned, read_text, write_text
from gridlab.errors import InputError, LimitError
from gridlab.llm._messages import Message, Reply

_KIND = "gridlab recording"
_ROOM_FOR_A_REPLY = 100_000


class _Header(BaseModel, defer_build=True):
    """It holds only the kind and the format."""


class Entry(BaseModel, defer_build=True):
    model: str
    native_tools: bool
    messages: list[dict[str, Any]]
    tools: list[str]
    reply: Reply


def read_recording(path: FilePath) -> list[Entry]:
    # Not splitlines(): a reply may hold other line separators.
    lines = [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    parse_versioned(path, lines[0][1] if lines else "", _KIND, _Header)
    entries = []
    for number, line in lines[1:]:
        try:
            entries.append(Entry.model_validate(json.loads(line)))
        except ValueError:
            raise InputError(
                f"{path}: line {number} is damaged. Delete that line, or record again."
            ) from None
    return entries


class Recorder:
    """Appends after each call, so that an interrupted run keeps what it has paid for."""

    def __init__(self, path: FilePath, redact: Callable[[str], str]) -> None:
        self._path, self._redact = Path(path).resolve(), redact
        if self._path.exists() and self._path.stat().st_size:
            read_recording(path)
        else:
            write_text(path, json.dumps(header(_KIND)))

    def check_room(self, messages: Sequence[Message]) -> None:
        if not self._path.exists():
            write_text(self._path, json.dumps(header(_KIND)))
        if self._path.stat().st_size + len(json.dumps(messages)) + _ROOM_FOR_A_REPLY > MAX_FILE_BYTES:
            raise LimitError(f"{self._path}: the recording is at the limit of 5 MB. Record to a new file.")

    def append(self, entry: Entry) -> None:
        # The line break comes first, so that it doesn't matter how an editor left the file's end.
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            file.write("\n" + json.dumps(redacted(entry.model_dump(), self._redact)))


def redacted(data: Any, redact: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {key: redacted(value, redact) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [redacted(value, redact) for value in data]
    return redact(data) if isinstance(data, str) else data
