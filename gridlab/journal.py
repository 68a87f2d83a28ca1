"""The files that gridlab keeps adding to: recordings, evolutions and evaluations."""

import hashlib
import json
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gridlab.errors import InputError, LimitError
from gridlab.files import FilePath, header, read_text, writing

MAX_JOURNAL_BYTES = 100_000_000
_ROOM_FOR_AN_ENTRY = 5_000_000  # the longest prompt and reply, with every character escaped
Saved = TypeVar("Saved", bound=BaseModel)


class Journal:
    """JSON objects, one a line. One with the `kind` and the format comes first, and may come again.

    A line is added in one write, so several processes can share the file, and saving costs only what is new.
    """

    def __init__(self, path: FilePath, kind: str, version: int) -> None:
        self._shown, self._path, self._kind, self._version = path, Path(path).resolve(), kind, version
        self._has_header = False  # one of this version
        self._unsaved: list[str] = []

    @property
    def size(self) -> int:
        return self._path.stat().st_size if self._path.is_file() else 0

    def read(self, schema: type[Saved], *, headers: bool = False) -> Iterator[Saved]:
        """The entries. A header can hold data too, as it does in format 1 of evolutions and evaluations."""
        for line, data in self._objects():
            if data.get("kind") == self._kind:
                known = range(1, self._version + 1)
                if data.get("format") not in known:
                    raise InputError(
                        f"{self._shown}: this gridlab reads it in format {' or '.join(map(str, known))}, "
                        f"not {data.get('format')}. Update gridlab."
                    )
                self._has_header = data["format"] == self._version
                if not headers:
                    continue
            try:
                yield schema.model_validate(data)
            except ValidationError:
                raise self._damaged(line) from None

    def prepare(self) -> None:
        """Raises unless an entry can be added now. Call it before anything is paid for."""
        if self.size + _ROOM_FOR_AN_ENTRY > MAX_JOURNAL_BYTES:
            raise self._full()
        self._flush()

    def append(self, entry: Mapping[str, Any]) -> None:
        """An entry that can't be written is kept, with a warning, and `prepare` tries it again."""
        self._unsaved.append(json.dumps(entry))
        try:
            self._flush()
        except InputError as error:
            warnings.warn(f"{error} Until then, the latest result is in memory only.", stacklevel=3)

    def _flush(self) -> None:
        lines = [] if self._has_header and self.size else [json.dumps(header(self._kind, self._version))]
        # The line break comes first, so that it doesn't matter how an editor or a crash left the file's end.
        text = "".join(f"\n{line}" for line in [*lines, *self._unsaved])
        if not self.size:
            text = text.removeprefix("\n")
        if self.size + len(text) > MAX_JOURNAL_BYTES:
            raise self._full()
        with writing(self._shown), self._path.open("ab") as file:
            file.write(text.encode())
        self._has_header, self._unsaved = True, []

    def _objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        text = read_text(self._path if self._path.exists() else self._shown, limit=MAX_JOURNAL_BYTES)
        decode, position, line = json.JSONDecoder().raw_decode, 0, 1
        try:
            first, position = decode(text, len(text) - len(text.lstrip()))  # an editor may have indented it
        except (ValueError, RecursionError):
            first = None
        if not isinstance(first, dict) or first.get("kind") != self._kind:
            raise InputError(f"{self._shown}: this is not a {self._kind}. Name another file.")
        yield line, first
        # Not splitlines(): a reply may hold other line separators.
        for line, rest in enumerate(text[position:].split("\n"), text.count("\n", 0, position) + 1):
            while rest := rest.strip():  # two processes that begin a file at once leave two objects on a line
                try:
                    data, end = decode(rest)
                except (ValueError, RecursionError) as error:
                    if not _is_torn(rest, error):
                        raise self._damaged(line) from None
                    warnings.warn(f"{self._shown}: line {line} breaks off, and is left out.", stacklevel=4)
                    break
                if not isinstance(data, dict):
                    raise self._damaged(line)
                yield line, data
                rest = rest[end:]

    def _damaged(self, line: int) -> InputError:
        return InputError(f"{self._shown}: line {line} is damaged. Delete that line, or name another file.")

    def _full(self) -> LimitError:
        return LimitError(
            f"{self._shown}: the file is at the limit of {MAX_JOURNAL_BYTES // 10**6} MB. Start a new one."
        )


def fingerprint(data: object) -> str:
    """Return a short text that stands for this data in a file, and gives none of it away."""
    return hashlib.sha256(json.dumps(data, sort_keys=True, default=str).encode()).hexdigest()[:24]


def _is_torn(line: str, error: Exception) -> bool:
    """Sound JSON as far as it goes, as a crash or a full disk leaves it."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    stops_at_the_end = error.pos >= len(line) - len("\\u0000") or error.msg.startswith("Unterminated")
    return stops_at_the_end and line[:2] in ("{", '{"')
