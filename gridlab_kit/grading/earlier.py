"""What the last run left in the folder of results, and what has changed since."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gridlab.errors import InputError
from gridlab_kit.grading.marks import Total
from gridlab_kit.grading.sheets import as_text, number_in, read_sheet


class EarlierResults:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._files = {row["file"]: row for row in _rows(out / "grades.csv", "file")}
        self._students = {row.get("id") or row["name"]: row for row in _rows(out / "students.csv", "name")}

    def refuse_another_exercise(self, exercises: Sequence[str]) -> None:
        """A mark in marks.csv names no exercise, so it would pass on to this one."""
        before = _commonest([row.get("exercise", "").zfill(2) for row in self._files.values()])
        now = _commonest(exercises)
        if before and now and before != now:
            raise InputError(
                f"{self._out} holds the results of exercise {before}, and these files are of {now}. "
                "Give each assignment an --out of its own."
            )

    def changes(self, totals: Sequence[Total]) -> Iterator[str]:
        """Yield a line for each student who had a mark that is now another."""
        for total in totals:
            sender = total.student.sender
            student = self._students.get(sender.id or as_text(sender.name), {})
            file = self._files.get(student.get("file", ""), {})
            results = total.student.grade.results
            marks = [
                (each.task, file.get(each.task), each.points) for each in results if each.status != "held"
            ]
            changed = [
                f"{name} from {before} to {'none yet' if now is None else f'{now:g}'}"
                for name, before, now in [*marks, ("the total", student.get("total"), total.points)]
                if number_in(before or "") not in (None, now)
            ]
            if changed:
                yield f"Changed for {sender.name}: {', '.join(changed)}."


def _rows(path: Path, first_column: str) -> list[dict[str, str]]:
    with suppress(InputError):  # absent or spoilt, and about to be written anew
        sheet = read_sheet(path, lambda row: row[0] == first_column)
        if sheet.header:
            return [dict(zip(sheet.header, row, strict=False)) for row in sheet.rows.values()]
    return []


def _commonest(exercises: Sequence[str]) -> str:
    counts = Counter(number for number in exercises if number != "00")  # a file that has none
    return max(sorted(counts), key=lambda number: counts[number], default="")
