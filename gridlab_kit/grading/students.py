"""Which of a student's files counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gridlab_kit.grading.runner import Grade
from gridlab_kit.grading.senders import Download, Sender


@dataclass(frozen=True)
class Student:
    """`grade` is that of the file that counts, and `why` says why that one. `fault` is why none can."""

    sender: Sender
    grade: Grade
    why: str
    fault: str
    exercise: str

    @property
    def sent_a_notebook(self) -> bool:
        return _is_graded(self.grade) or self.grade.file.lower().endswith(".ipynb")


def students_of(grades: Sequence[Grade], download: Download) -> list[Student]:
    """A download is for one exercise, which is taken to be the one that most files are of."""
    files: dict[str, list[Grade]] = {}
    for grade in grades:
        files.setdefault(download.sender_of(grade.file).key, []).append(grade)
    usual = next(iter(Counter(each.exercise for each in grades if _is_graded(each)).most_common(1)), [""])[0]
    return [_student(own, usual, download) for own in files.values()]


def _is_graded(grade: Grade) -> bool:
    return bool(grade.results or grade.answers)


def _student(files: list[Grade], usual: str, download: Download) -> Student:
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
    sender, fault = download.sender_of(best.file), ""
    if not _is_graded(best):
        fault = " ".join(best.problems)
    elif best.exercise != usual and sender.system != "file":
        fault = f"This is exercise {best.exercise}, and most are {usual}."
    return Student(sender, best, why, fault, usual if fault else best.exercise)
