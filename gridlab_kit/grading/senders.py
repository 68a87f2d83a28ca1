"""Whose file is whose, by the names that Canvas and Moodle give."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gridlab.errors import InputError
from gridlab.text import count_of

_MOODLE = re.compile(r"(?:^|/)(?P<prefix>(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_))")
# Canvas writes the name in lower case, and no id begins with 0.
_CANVAS = re.compile(
    r"(?:^|/)(?P<name>[^/A-Z]*?)_(?P<late>LATE_)?(?P<id>[1-9]\d*)_(?:[1-9]\d*_[^/]+|(?:text|link)\.html)$"
)
_ANONYMOUS = re.compile(r"(?:^|/)(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_[^/]+$")
_KINDS = {"canvas": "a Canvas download", "moodle": "a Moodle download", "files": "one file for each student"}
_USUAL_FILES = 4  # of one student, at most


@dataclass(frozen=True)
class Sender:
    """`system` is "canvas", "moodle" or, for any other name, "file". Only Canvas's names tell `late`."""

    system: str
    id: str
    name: str
    late: bool | None = None
    prefix: str = ""  # how Moodle's feedback for this student must be named

    @property
    def key(self) -> str:
        return f"{self.system} {self.id or self.name}"


class Download:
    """Its `kind` is decided once, for all its files. `exercises` gives a file's exercise by its name."""

    def __init__(
        self,
        files: Sequence[str],
        exercises: Mapping[str, str],
        kind: str | None,
        gradebook: str | None = None,
    ) -> None:
        if kind is not None and kind.lower() not in _KINDS:
            raise InputError(f"--names is {kind!r}. Give one of: {', '.join(_KINDS)}.")
        self.kind = kind.lower() if kind else _kind_of(files, exercises, gradebook)
        self._files = files

    def sender_of(self, file: str) -> Sender:
        return sender_of(file, self.kind)

    @property
    def notice(self) -> str:
        senders = [self.sender_of(file) for file in self._files]
        students = count_of(len({sender.key for sender in senders}), "student")
        notice = (
            f"The names were read as {_KINDS[self.kind]}: {count_of(len(senders), 'file')} of {students}."
        )
        others = [sender.name for sender in senders if sender.system == "file"]
        if others and self.kind != "files":
            notice += f" Each of these counts as a student of its own: {', '.join(others[:10])}."
        return f"{notice} If that is wrong, give --names with canvas, moodle or files."


def sender_of(file: str, kind: str) -> Sender:
    """Return who sent a file of this kind of download. A name of another form stands for itself."""
    if kind == "moodle":
        found = _MOODLE.search(file)
        if found:
            return Sender("moodle", found["id"], found["name"], prefix=found["prefix"])
    if kind == "canvas":
        found = _ANONYMOUS.search(file) or _CANVAS.search(file)
        if found:
            return Sender("canvas", found["id"], found["name"], bool(found["late"]))
    return Sender("file", "", file)


def _kind_of(files: Sequence[str], exercises: Mapping[str, str], gradebook: str | None) -> str:
    def fitting(kind: str) -> list[str]:
        return [file for file in files if sender_of(file, kind).system == kind]

    if 2 * len(fitting("moodle")) >= len(files):
        return "moodle"
    canvas = fitting("canvas")
    if 2 * len(canvas) >= len(files) and _merges_safely(canvas, exercises, gradebook == "canvas"):
        return "canvas"
    return "files"


def _merges_safely(files: Sequence[str], exercises: Mapping[str, str], has_canvas_gradebook: bool) -> bool:
    """A name such as ex_12_1234567_Mueller looks like Canvas's too, but its "student" is a whole class."""
    by_id = defaultdict(list)
    for file in files:
        by_id[sender_of(file, "canvas").id].append(file)
    for user_id, own in by_id.items():
        if len(own) == 1:
            continue
        if len({sender_of(file, "canvas").name for file in own}) > 1:
            return False
        is_the_exercise = any(exercises.get(file) == user_id.zfill(2) for file in own)
        is_most_of_the_download = len(by_id) == 1 or len(own) > max(_USUAL_FILES, len(files) / 2)
        if is_the_exercise or (is_most_of_the_download and not has_canvas_gradebook):
            return False
    return True
