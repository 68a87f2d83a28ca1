"""Whose file is whose, by the names that Canvas and Moodle give, and which of several counts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gridlab.course.grading._runner import Grade

_MOODLE = re.compile(r"(?:^|/)(?P<prefix>(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_))")
_CANVAS = re.compile(
    r"(?:^|/)(?P<name>[^_/]*)_(?P<late>LATE_)?(?P<id>\d+)_(?:\d+_[^/]+|(?:text|link)\.html)$"
)
_ANONYMOUS = re.compile(r"(?:^|/)(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_[^/]+$")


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


@dataclass(frozen=True)
class Student:
    """`grade` is that of the file that counts, and `why` says why that one. `fault` is why none can."""

    sender: Sender
    grade: Grade
    why: str
    fault: str
    exercise: str


def sender_of(file: str) -> Sender:
    if found := _MOODLE.search(file):
        return Sender("moodle", found["id"], found["name"], prefix=found["prefix"])
    if found := _ANONYMOUS.search(file) or _CANVAS.search(file):
        return Sender("canvas", found["id"], found["name"], bool(found["late"]))
    return Sender("file", "", file)


def students_of(grades: Sequence[Grade]) -> list[Student]:
    """A download is for one exercise, which is taken to be the one that most files are of."""
    files: dict[str, list[Grade]] = {}
    for grade in grades:
        files.setdefault(sender_of(grade.file).key, []).append(grade)
    usual = next(iter(Counter(each.exercise for each in grades if _is_graded(each)).most_common(1)), [""])[0]
    return [_student(own, usual) for own in files.values()]


def _is_graded(grade: Grade) -> bool:
    return bool(grade.results or grade.answers)


def _student(files: list[Grade], usual: str) -> Student:
    def merits(grade: Grade) -> dict[str, object]:
        return {
            "the only one that can be graded": _is_graded(grade),
            "the only one of this exercise": grade.exercise == usual,
            "the highest score": grade.score,
            "the same score, and more written answers": sum(map(bool, grade.answers.values())),
            "as good as another, and last by its name": (len(grade.file), grade.file),
        }

    best, *others = sorted(files, key=lambda grade: [*merits(grade).values()], reverse=True)
    why = "the only file"
    if others:
        reason = next(
            (words for words, merit in merits(best).items() if merit != merits(others[0])[words]), "the same"
        )
        why = f"of {len(files)} files, {reason}"
    sender, fault = sender_of(best.file), ""
    if not _is_graded(best):
        fault = " ".join(best.problems)
    elif best.exercise != usual and sender.system != "file":
        fault = f"This is exercise {best.exercise}, and most are {usual}."
    return Student(sender, best, why, fault, usual if fault else best.exercise)
