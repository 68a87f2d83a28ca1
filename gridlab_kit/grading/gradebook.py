"""A gradebook's exported CSV, with one column filled in. Every other cell comes back as it was."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from gridlab.errors import InputError
from gridlab_kit.grading.marks import Total
from gridlab_kit.grading.senders import Sender
from gridlab_kit.grading.sheets import number_in, read_sheet, write_sheet

Row = list[str]
_CANVAS_HEADERS = (["Student", "ID"], ["LastName", "FirstName", "ID"])
_ASSIGNMENT_ID = re.compile(r" \(\d+\)$")


class Gradebook:
    """Canvas's export of all grades, or Moodle's grading worksheet for one assignment."""

    def __init__(self, path: Path, column: str | None) -> None:
        # A title fills only a cell or two.
        sheet = read_sheet(path, lambda names: sum(map(bool, names)) >= 3)
        self._header, self._delimiter = sheet.header, sheet.delimiter
        self._rows = [row + [""] * (len(sheet.header) - len(row)) for row in sheet.rows.values()]
        names = [name.strip() for name in self._header]
        if any(names[: len(start)] == start for start in _CANVAS_HEADERS):
            self.system, self._id_column = "canvas", names.index("ID")
        # Moodle's headings are in its user's language, but its rows begin like "Participant 12".
        elif self._rows and all(re.fullmatch(r"\D+\d+\s*", row[0]) for row in self._rows):
            self.system, self._id_column = "moodle", 0
        else:
            raise InputError(
                f"{path} is neither Canvas's gradebook export nor Moodle's grading worksheet. "
                "Give it as it was downloaded, with no column moved."
            )
        self._column = self._find_column(path, names, column)
        self._by_id: dict[str, list[Row]] = defaultdict(list)
        for row in self._rows:
            number = re.search(r"\d+", row[self._id_column])
            self._by_id[number[0] if number else ""].append(row)

    def write(self, path: Path, totals: Sequence[Total]) -> list[str]:
        """Return notices of what couldn't be entered. A row with no total keeps what it had."""
        groups = self._groups([total.student.sender for total in totals])
        decimal_mark, notices, claimed = self._decimal_mark(), list[str](), set[int]()
        for total in totals:
            sender = total.student.sender
            rows, is_a_group = self._rows_of(sender, groups)
            is_taken = any(id(row) in claimed for row in rows)
            claimed.update(map(id, rows))
            if is_taken:
                notices.append(f"{sender.name} ({sender.key}) matches a row that another file has filled.")
            elif len(rows) == 1 or is_a_group:
                for row in rows:
                    notices += self._enter(row, total, decimal_mark)
            else:
                notices.append(
                    f"{sender.name} ({sender.key}) matches {len(rows) or 'no'} rows of the gradebook."
                )
        for user_id, rows in self._by_id.items():
            unclaimed = [row for row in rows if user_id and id(row) not in claimed]
            notices += [f"{self._name_in(row)} has handed in nothing." for row in unclaimed]
        write_sheet(path, [self._header, *self._rows], self._delimiter)
        return list(dict.fromkeys(notices))

    def _find_column(self, path: Path, names: list[str], wanted: str | None) -> int:
        choices = dict(enumerate(names))
        if self.system == "canvas":
            choices = {place: name for place, name in choices.items() if _ASSIGNMENT_ID.search(name)}
        else:
            wanted = wanted or "Grade"
        places = list(choices)
        if wanted:
            titles = {place: (name, _ASSIGNMENT_ID.sub("", name)) for place, name in choices.items()}
            places = [
                place for place in places if wanted.strip().casefold() in map(str.casefold, titles[place])
            ]
        if len(places) != 1:
            raise InputError(
                f"{path}: name the one column for these grades with --column. "
                f"It has: {'; '.join(choices.values())}."
            )
        return places[0]

    def _groups(self, senders: Sequence[Sender]) -> dict[str, list[Row]]:
        """Return the members of each of Moodle's groups. The column of groups names the most senders."""
        if self.system != "moodle":
            return {}
        names = {_words(sender.name) for sender in senders if not self._is_a_participant(sender)}

        def senders_in(column: int) -> int:
            return len(names & {_words(row[column]) for row in self._rows})

        column = max(range(2, len(self._header)), key=senders_in)
        if not senders_in(column):
            headings = [name.strip() for name in self._header]
            if "Group" not in headings:
                return {}
            column = headings.index("Group")
        groups = defaultdict(list)
        for row in self._rows:
            groups[_words(row[column])].append(row)
        return {name: rows for name, rows in groups.items() if name}

    def _rows_of(self, sender: Sender, groups: dict[str, list[Row]]) -> tuple[list[Row], bool]:
        """Return the sender's rows, and whether they are a group's. A group's id may be a person's too."""
        if sender.system != self.system:
            return [], False
        rows = self._by_id.get(sender.id, [])
        if self.system == "canvas" or self._is_a_participant(sender):
            return rows, False
        if not groups:  # a site may write a name in two ways, but they share a word
            own = set(_words(sender.name).split())
            return [row for row in rows if own & set(_words(row[1]).split())], False
        members = groups.get(_words(sender.name), [])
        return members, bool(members)

    def _is_a_participant(self, sender: Sender) -> bool:
        """Return whether the row with the sender's id has their name too, or the word that hides it."""
        for row in self._by_id.get(sender.id, []):
            is_anonymous = _words(sender.name) == _words(re.sub(r"\d+\s*$", "", row[0]))
            if is_anonymous or (_words(row[1]) and f" {_words(sender.name)}".endswith(f" {_words(row[1])}")):
                return True
        return False

    def _enter(self, row: Row, total: Total, decimal_mark: str) -> Iterator[str]:
        most = number_in(self._most_points(row))
        if most is not None and total.out_of and most != total.out_of:
            yield f"The gradebook allows {most:g} points, but the exercise has {total.out_of}."
        if total.points is None:
            return
        before = row[self._column].strip()
        if before and number_in(before) != total.points:
            yield f"{self._name_in(row)} had {before} in the gradebook, and now gets {total.points:g}."
        row[self._column] = f"{total.points:g}".replace(".", decimal_mark)

    def _most_points(self, row: Row) -> str:
        if self.system == "moodle":
            return [*row, ""][self._column + 1]
        return next((each[self._column] for each in self._rows if each[0].strip() == "Points Possible"), "")

    def _decimal_mark(self) -> str:
        """Return the one that the sheet's own points have. Without any, semicolons go with decimal commas."""
        for row in self._rows:
            for text in (self._most_points(row), row[self._column]):
                found = re.fullmatch(r"\s*\d+([.,])\d+\s*", text)
                if found:
                    return found[1]
        return "," if self._delimiter == ";" else "."

    def _name_in(self, row: Row) -> str:
        return ", ".join(row[: self._id_column or 2])


def _words(name: str) -> str:
    """Moodle takes some signs out of a name to make a folder's name of it."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"""[&<>"`|':\\/]""", "", name).casefold()))
