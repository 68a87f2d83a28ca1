"""What needs the instructor's attention after grading."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gridlab.course.trial import NO_FUNCTION
from gridlab.text import and_list, count_of
from gridlab_kit.grading.marks import Total
from gridlab_kit.grading.runner import Grade

_UNSET_IDS = ("", "your id")


def notices_about(grades: Sequence[Grade], totals: Sequence[Total]) -> Iterator[str]:
    for grade in grades:
        if grade.attempts:
            yield f"Look at {grade.file}: it {'; it '.join(grade.attempts)}."
    yield from _holds([total.student.grade for total in totals])
    yield from _student_ids(totals)
    for total in totals:
        grade, sender = total.student.grade, total.student.sender
        unmarked = [
            each for each in grade.results if each.status == "failed" and each.task not in total.marks
        ]
        absent = [each.task for each in unmarked if NO_FUNCTION in dict(each.details).get("Problem", "")]
        if absent:
            yield f"{grade.file} has no function for {and_list(absent)}. Is it under another name?"
        if sender.system == "canvas" and total.points is not None and not total.student.sent_a_notebook:
            yield f"feedback.zip has nothing for {sender.name}, who handed in no notebook."
    waiting = sum(total.points is None for total in totals)
    if waiting:
        yield f"No total yet for {count_of(waiting, 'student')}. Fill in marks.csv, and grade again."


def _holds(grades: Sequence[Grade]) -> Iterator[str]:
    held = [grade for grade in grades if grade.hold]
    for library, count in Counter(name for grade in held for name in grade.missing).items():
        yield f"You lack {library}, which holds up {count_of(count, 'student')}. Install it, and grade again."
    for grade in held:
        if not grade.missing:
            yield f"{grade.file} is held. {grade.hold} Fix that and grade again, or give points in marks.csv."


def _student_ids(totals: Sequence[Total]) -> Iterator[str]:
    names_by_id = defaultdict(list)
    for student in (total.student for total in totals):
        if student.grade.student_id is not None:
            names_by_id[student.grade.student_id.strip().casefold()].append(student.sender.name)
    for student_id, names in names_by_id.items():
        if student_id in _UNSET_IDS:
            yield f"STUDENT_ID is not set, so the world is not the student's own: {and_list(names)}."
        elif len(names) > 1:
            yield f"The STUDENT_ID {student_id!r} is shared by {and_list(names)}."
