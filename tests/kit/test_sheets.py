"""Gradebooks and marks, as an editor or a spreadsheet leaves them."""

import csv
import io
import os

import pytest

from gridlab.errors import InputError
from gridlab_kit import grade

CANVAS = "Student,ID,Section,Tours (77)\nAda,12,A,\nBo,13,A,3\n"
MOODLE = "Identifier,Full name,Status,Grade\nParticipant 12,Ada,,\nParticipant 13,Bo,,3\n"
FILES = {CANVAS: "ada_12_34_work.ipynb", MOODLE: "Ada_12_assignsubmission_file_work.ipynb"}
MARKS = "student,task,points,version\ncanvas 12,total,5,\nmoodle 12,total,5,\n"
SLIPS = {
    "clean": lambda text: text,
    "a line of spaces": lambda text: text.replace("\n", "\n  \n"),
    "a blank line, then semicolons": lambda text: "\n" + text.replace(",", ";"),
    "spaces round the commas": lambda text: text.replace(",", " , "),
    "an id with a decimal point": lambda text: text.replace("Ada,12,", "Ada,12.0,"),
    "a title row": lambda text: "Week 3,,,\n" + text,
    "a sep= line": lambda text: "sep=;\r\n" + text.replace(",", ";"),
    "Windows-1252": lambda text: text.replace("Bo", "Jürgen Müßig").encode("cp1252"),
    "UTF-16 with tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
}
pytestmark = pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")


def filled(folder, book, marks, *files):
    """Return the gradebook's rows, and the notices. No notebook is run, as `marks` has each total."""
    for name in files:
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_bytes(b"")
    (folder / "out").mkdir()
    for path, content in [(folder / "book.csv", book), (folder / "out" / "marks.csv", marks)]:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    grade(folder / "in", folder / "out", gradebook=folder / "book.csv", progress=False)
    text = (folder / "out" / "gradebook.csv").read_bytes().decode("utf-8-sig")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    return rows, (folder / "out" / "notices.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("book", FILES, ids=["canvas", "moodle"])
@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_the_way_a_sheet_was_saved_changes_no_grade(tmp_path, book, slip):
    rows, _ = filled(tmp_path, slip(book), slip(MARKS), FILES[book])
    assert [row[3].strip() for row in rows[1:]] == ["5", "3"]


def test_canvas_with_split_names_and_an_underscore(tmp_path):
    book = "LastName,FirstName,ID,Section,Tours (77)\nde_la Cruz,Ana,12,A,\n"
    rows, _ = filled(tmp_path, book, MARKS, "de_lacruzana_12_34_work.ipynb")
    assert rows[1] == ["de_la Cruz", "Ana", "12", "A", "5"]


@pytest.mark.parametrize(("most", "ours"), [("10.00", "2.5"), ("10,00", "2,5")])
def test_other_cells_come_back_unchanged_and_ours_has_the_sheets_decimal_mark(tmp_path, most, ours):
    header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Online text", "Feedback comments"]
    row = ["Participant 12", "Ada", "", most, "word " * 100_000, "- late; -1 point\r\n=see me\n"]
    csv.writer(book := io.StringIO()).writerows([header, row])
    rows, _ = filled(tmp_path, book.getvalue(), MARKS.replace(",5,", ",2.5,"), FILES[MOODLE])
    assert rows == [header, [*row[:2], ours, *row[3:]]]


@pytest.mark.parametrize("heading", ["Group", "Gruppe"])
def test_each_member_gets_the_groups_grade_and_its_id_is_nobodys(tmp_path, heading):
    book = f"Identifier,Full name,{heading},Grade\n"
    book += "Participant 12,Ada,Red & Blue,\nParticipant 13,Bo,Green,\nParticipant 14,Cy,Green,\n"
    rows, notices = filled(tmp_path, book, MARKS, "Green_12_assignsubmission_file/work.ipynb")
    assert [row[3] for row in rows[1:]] == ["", "5", "5"]
    assert "Ada has handed in nothing" in notices


def test_a_folder_whose_name_is_not_the_participants_fills_nothing(tmp_path):
    rows, notices = filled(tmp_path, MOODLE, MARKS, "Green_12_assignsubmission_file/work.ipynb")
    assert rows[1][3] == ""
    assert "Green (moodle 12) matches no rows" in notices


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("\n,,,\ncanvas 13,,total,,many,,,\n", "line 4: the points are 'many'"),
        ("canvas 12,ada,peeking,2,1,5,,An answer,v0123abcd\n", "line 2: the cells don't fit"),
        ("canvas 12,ada,peeking,2,1,Good, but short,An answer,v0123abcd\n", "line 2: the cells don't fit"),
        ("canvas 12,,total,,2,5\n", "line 2: the cells don't fit"),
        ('canvas 12,,total,,2,"Good\ncanvas 13,,total,,2\n', "line 2: a quote"),
        (
            'canvas 12,a,peeking,2,1,"Good,A,v0123abcd\ncanvas 13,b,peeking,2,1,ok",B,v0123abce\n',
            "line 2: a quote",
        ),
    ],
)
def test_a_slip_in_the_marks_is_named_by_its_line_and_loses_nothing(tmp_path, lines, words):
    marks = "student,name,task,out_of,points,comment,answer,version\n" + lines
    with pytest.raises(InputError, match=words):
        filled(tmp_path, CANVAS, marks, FILES[CANVAS])
    assert (tmp_path / "out" / "marks.csv").read_text() == marks
