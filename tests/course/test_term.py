"""An instructor's term, from a new course to the filled gradebook."""

import csv
import io
import os
import re
import shutil
import zipfile
from base64 import b64decode

import nbformat
import pytest
import yaml
from nbclient import NotebookClient
from support import HOSTILE, ROOT
from typer.testing import CliRunner

from exercises import code_cell, dumped, hidden_wordings
from gridlab.cli import app
from gridlab.course import grade, new_course, use_course, write_handouts
from gridlab.course._notebooks import PLACEHOLDER, notebook_text, parse_notebook
from gridlab.course.grading._students import sender_of
from gridlab.errors import InputError

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")]
SETTINGS = """
drop_lessons: [07]
drop_tasks: [write_prompt, precision_recall]
points: {vote: 4, peeking: 3, dogs_at_night: 1}
model: our-model
base_url: https://models.example.org/v1  # a private note
"""
OWN_TASK = """
from gridlab import World
from gridlab.course import Case, Task

def cases(random):
    for count in range(4):
        world = World.load("lab")
        for cell in random.sample(world.free_cells[1:], count):
            world = world.with_item(cell, "dog")
        yield Case((world,), count + 1)

TASKS = [Task("count_dogs", "02", 2, 5, cases)]
"""
HIDDEN = """
from gridlab import World
from gridlab.course import Case, Task

TASKS = [Task("dogs_at_night", "02", 5, 0, lambda _: [Case((World((7, 7)),), 0)], function="count_dogs")]
"""
LAB = "+---+---+---+\n| d   S |   |\n+   +---+   +\n|           |\n+---+---+---+\nd: dog\n"
SOLUTION = (
    "def count_dogs(world):\n    # BEGIN SOLUTION\n    return len(world.find('dog'))\n    # END SOLUTION"
)
COPIED = "Trying fifty prompts on the test split makes the winner look far better than it really is"
# Of 13: named_cells 3, vote 4, count_dogs 2 and its hidden case 1, and peeking 3.
CODE = dict.fromkeys(range(1, 31), 10) | {2: 6, 3: 0, 6: 0, 7: 9, 8: 0, 11: 0}
LATE, BLANK, DOUBLED, BROKEN, WRONG_EXERCISE, COPIERS, ONLY_TEXT = {4, 5}, 3, 5, 6, 8, (9, 10), 11


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stderr


def sheet(path, delimiter=","):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")), delimiter=delimiter))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term") / "course"
    run("new-course", folder)
    (folder / "course.yaml").write_text(SETTINGS)
    (folder / "worlds" / "lab.txt").write_text(LAB)
    (folder / "exercises" / "checks" / "exercise_own.py").write_text(OWN_TASK)
    (folder / "exercises" / "private" / "night.py").write_text(HIDDEN)
    (path,) = folder.glob("exercises/solutions/02*")
    notebook = parse_notebook(path.read_bytes())
    heading = {
        "cell_type": "markdown",
        "metadata": {},
        "source": "## 9. `count_dogs`\n\n*Core · 1 point · 5 minutes*",
    }
    notebook["cells"][-2:-2] = [heading, code_cell(SOLUTION), code_cell('check("count_dogs", count_dogs)')]
    path.write_text(notebook_text(notebook), encoding="utf-8")
    run("handout", "--course", folder, "--out", folder.parent / "handouts")
    return folder


def handout(course, number="02"):
    (path,) = course.parent.glob(f"handouts/exercises/{number}*")
    return path


def work(course, student):
    """The handout as a student fills it in."""
    (path,) = course.glob("exercises/solutions/02*")
    solved = {
        cell["source"].partition("\n")[0]: cell["source"]
        for cell in parse_notebook(path.read_bytes())["cells"]
    }
    cells = parse_notebook(handout(course).read_bytes())["cells"]
    answer = " ".join(f"word{student}x{n}" for n in range(12)) if student != 1 else f"=1+1 {HOSTILE}"
    answer = f"{COPIED}{' again' * (student == COPIERS[1])}" if student in COPIERS else answer
    for cell in cells if student != BLANK else ():
        if cell["source"].startswith("def "):
            cell["source"] = solved[cell["source"].partition("\n")[0]]
        cell["source"] = cell["source"].replace(PLACEHOLDER, answer)
        cell["source"] = cell["source"].replace(
            "frozenset(answer)", "tuple(answer)" if student == 2 else "frozenset(answer)"
        )
        cell["source"] = cell["source"].replace(
            "find('dog'))", "find('dog')) or None" if student == 7 else "find('dog'))"
        )
    if student == WRONG_EXERCISE:
        return handout(course, "03").read_bytes()
    return dumped(cells)[:500] if student == BROKEN else dumped(cells)


def download(course, system, path):
    with zipfile.ZipFile(path, "w") as archive:
        for student in CODE:
            name = "=cmd" if student == 1 else f"Zoë {student}"
            files = {"ex_2.ipynb": work(course, student)}
            if student == DOUBLED:
                files = {
                    "ex_2.ipynb": work(course, student),
                    "ex_2-1.ipynb": work(course, BLANK),
                    "a.pdf": b"%PDF",
                }
            for number, (file, content) in enumerate(
                files.items() if student != ONLY_TEXT else [("", b"Sorry")]
            ):
                if system == "canvas":
                    start = f"{name.lower().replace(' ', '')}_{'LATE_' * (student in LATE)}{100 + student}_"
                    archive.writestr(
                        f"{start}{900 + number}_{file}" if file else f"{start}text.html", content
                    )
                else:
                    kind = f"file/{file}" if file else "onlinetext/onlinetext.html"
                    archive.writestr(f"{name}_{100 + student}_assignsubmission_{kind}", content)


def gradebook(system, path):
    """Student 30 is not in it, 29 is there twice, and 31 has handed in nothing."""
    students = [*range(1, 30), 29, 31]
    if system == "canvas":
        rows = [
            ["Student", "ID", "SIS User ID", "Section", "Exercise 1 (7)", "Exercise 2 (8)", "Current Score"]
        ]
        rows += [["    Points Possible", "", "", "", "10.00", "13.00", "(read only)"]]
        rows += [[f"{n}, Zoë" if n > 1 else "=cmd", 100 + n, f"00{n}", "A", "9.50", "", ""] for n in students]
    else:
        rows = [["ID", "Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert (Bewertung)"]]
        rows += [
            [f"Teilnehmer/in{100 + n}", f"Zoë {n}" if n > 1 else "=cmd", "", "", "13,00", "-"]
            for n in students
        ]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def test_the_handouts_follow_the_course(course, tmp_path):
    notebook = nbformat.read(handout(course), as_version=4)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.findall(r"## (\d)\. \W?(\w+).*\n\n\*[\w-]+ · (\d)", text) == [
        ("1", "named_cells", "3"), ("2", "vote", "4"), ("3", "Peeking", "3"), ("4", "count_dogs", "3")
    ]  # fmt: skip
    assert "4 tasks, 13 points, about 40 minutes" in text
    assert not list(course.parent.glob("handouts/*/07*"))
    assert not any(
        "](07_" in path.read_text(encoding="utf-8") for path in course.parent.glob("handouts/notebooks/*")
    )

    notebook.cells[-1:-1] = map(nbformat.v4.new_code_cell, [SOLUTION, 'check("count_dogs", count_dogs)'])
    notebook.cells.append(nbformat.v4.new_code_cell("gridlab.connect().name, gridlab.World.load('lab').size"))
    NotebookClient(notebook).execute(
        cwd=tmp_path, env={k: v for k, v in os.environ.items() if k != "GRIDLAB_MODEL"}
    )
    summary, model = (cell.outputs[0].data["text/plain"] for cell in notebook.cells[-2:])
    assert re.search(r"vote +not started +0 of 4.*count_dogs +passed +2 of 2.* 2 of 9", summary, re.DOTALL)
    assert "our-model" in model
    assert "(2, 3)" in model


def test_what_a_student_receives_holds_nothing_private(course):
    received = []
    for path in (path for path in course.parent.glob("handouts/**/*") if path.is_file()):
        received.append(path.read_text(encoding="utf-8"))
        if path.suffix == ".ipynb":
            packed = re.findall(
                r'"""(.*?)"""', parse_notebook(path.read_bytes())["cells"][1]["source"], re.DOTALL
            )
            assert len(packed) == 2  # the package, and the course
            for archive in (zipfile.ZipFile(io.BytesIO(b64decode(each))) for each in packed):
                received += [
                    f"{name}\n{archive.read(name).decode(errors='ignore')}" for name in archive.namelist()
                ]
    everything = "\n".join(set(received))
    rubrics = yaml.safe_load((ROOT / "exercises/private/rubrics.yaml").read_text(encoding="utf-8"))
    secrets = [" ".join(line.split()[:7]) for lines in rubrics.values() for line in lines]
    secrets += ["dogs_at_night", "a private note", "len(world.find('dog'))", "Each score is partly luck"]
    secrets += hidden_wordings()
    assert "def cases(random)" in everything
    assert [secret for secret in secrets if secret in everything] == []


@pytest.mark.parametrize("system", ["canvas", "moodle"])
def test_from_the_download_to_the_gradebook(course, tmp_path, system):
    download(course, system, tmp_path / "download.zip")
    gradebook(system, tmp_path / "export.csv")
    out, column = tmp_path / "out", "Exercise 2" if system == "canvas" else "Bewertung"
    command = ["grade", tmp_path / "download.zip", "--course", course, "--out", out]
    assert "No total yet for 29 students" in run(*command)
    students = {int(row["id"]) - 100: row for row in sheet(out / "students.csv")}
    assert len(sheet(out / "grades.csv")) == 32
    assert {number: int(row["code"]) for number, row in students.items()} == CODE
    assert {number: row["total"] for number, row in students.items() if row["total"]} == {BLANK: "0"}
    assert {n for n, row in students.items() if row["late"] == "yes"} == (
        LATE if system == "canvas" else set()
    )
    assert students[DOUBLED]["file"].endswith("ex_2.ipynb")
    assert students[DOUBLED]["why"] == "of 3 files, the highest score"
    assert "exercise 03, and most are 02" in students[WRONG_EXERCISE]["needs"]
    assert students[1]["name"] == "'=cmd"
    similar = (out / "similar.html").read_text(encoding="utf-8")
    (copied,) = re.findall(r"peeking</td>.*?</tr>", similar, re.DOTALL)
    assert "nearly the same" in copied
    assert re.findall(r"_1(\d\d)_", copied) == ["10", "09"]

    # The instructor marks in a German Excel, and leaves student 12 and the wrong exercise for later.
    marks = sheet(out / "marks.csv")
    assert [row["answer"][:5] for row in marks if row["student"].endswith("101")] == ["'=1+1"]
    by_hand = dict.fromkeys(CODE, "2,5") | {BROKEN: "4", ONLY_TEXT: "0", 12: "", WRONG_EXERCISE: ""}
    for row in marks:
        row |= {
            "points": by_hand[int(row["student"].split()[1]) - 100],
            "comment": f"Good; {HOSTILE}",
            "tutor": "B",
        }
    with (out / "marks.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(marks[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(marks)
    notices = run(*command, "--gradebook", tmp_path / "export.csv", "--column", column)
    assert sheet(out / "marks.csv", ";") == marks
    totals = {n: f"{code + 2.5:g}" for n, code in CODE.items()}
    totals |= {BLANK: "0", BROKEN: "4", ONLY_TEXT: "0", 12: "", WRONG_EXERCISE: ""}
    assert {int(row["id"]) - 100: row["total"] for row in sheet(out / "students.csv")} == totals
    filled = sheet(out / "gradebook.csv")[system == "canvas" :]
    header = "Exercise 2 (8)" if system == "canvas" else column
    assert [row[header] for row in filled] == [*(totals[n] for n in range(1, 29)), "", "", ""]
    before = sheet(tmp_path / "export.csv")[system == "canvas" :]
    assert [{**row, header: ""} for row in filled[1:]] == before[1:]
    assert "'=cmd" in filled[0].values()
    assert all(
        words in notices for words in ["130) matches no rows", "129) matches 2 rows", "for 2 students"]
    )
    assert notices.count("has handed in nothing") == 1
    assert "allows" not in notices

    with zipfile.ZipFile(out / "feedback.zip") as archive:
        feedback = {
            int(sender_of(name).id) - 100: (name, archive.read(name).decode()) for name in archive.namelist()
        }
    assert set(feedback) == set(CODE) - {12, WRONG_EXERCISE, *([ONLY_TEXT] if system == "canvas" else [])}
    name, text = feedback[2]
    assert all(
        words in text for words in ["Total: 8.5 of 13 points", "order taken for disagreement", "Good; "]
    )
    if system == "canvas":
        assert name == "zoë2_102_900_ex_2.ipynb"
        nbformat.validate(nbformat.reads(text, as_version=4))
    else:
        assert name == "Zoë 2_102_assignsubmission_file/feedback.html"
    pages = [page.read_text(encoding="utf-8") for page in out.rglob("*.html")]
    assert not any("<script" in page for page in pages)


def test_a_mark_is_not_carried_over_to_a_changed_answer_and_a_slip_loses_nothing(course, tmp_path):
    def total():
        grade(file, out, course=course, progress=False)
        return sheet(out / "students.csv")[0]["total"]

    file, out = tmp_path / "zoe_12_34_a.ipynb", tmp_path / "out"
    file.write_bytes(work(course, 12))
    assert total() == ""
    blank = (out / "marks.csv").read_text(encoding="utf-8")
    for slip in ("4", "two", "-1"):
        (out / "marks.csv").write_text(entered := blank.replace(",3,,", f",3,{slip},"), encoding="utf-8")
        with pytest.raises(InputError, match=r"row 2: the points are .* from 0 to 3"):
            total()
        assert (out / "marks.csv").read_text(encoding="utf-8") == entered
    (out / "marks.csv").write_text(blank.replace(",3,,", ",3,3,"), encoding="utf-8")
    assert total() == "13"
    file.write_bytes(work(course, 13))
    assert total() == ""
    assert [row["points"] for row in sheet(out / "marks.csv")] == ["3", ""]


@pytest.mark.parametrize(
    ("name", "sender"),
    [
        ("download/lovelaceada_LATE_12_345_my_work-1.ipynb", ("canvas", "12", "lovelaceada", True)),
        ("lovelaceada_12_link.html", ("canvas", "12", "lovelaceada", False)),
        ("LATE_anon_x7Ab2_345_work.ipynb", ("canvas", "x7Ab2", "anon", True)),
        ("Ada Lovelace_12_assignsubmission_file_/ada_1_2_x.ipynb", ("moodle", "12", "Ada Lovelace", None)),
        ("Participant_12_assignsubmission_file_work.ipynb", ("moodle", "12", "Participant", None)),
        ("02_llm_extraction.ipynb", ("file", "", "02_llm_extraction.ipynb", None)),
    ],
)
def test_whose_file(name, sender):
    found = sender_of(name)
    assert (found.system, found.id, found.name, found.late) == sender


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("course.yaml", "points: {voet: 3}", "no task 'voet'"),
        ("course.yaml", "points: {vote: many}", "points.vote"),
        ("course.yaml", "drop_task: [vote]", "drop_task"),
        ("course.yaml", "drop_lessons: [77]", "no lesson '77'"),
        ("course.yaml", "format: 2", "format"),
        ("course.yaml", "points: {vote: 3", "not valid YAML"),
        ("course.yaml", "points: {vote: 3}\npoints: {}", "course.yaml: .*'points' appears twice"),
        ("course.yaml", "points:\n  vote: 3\n  vote: 4", "'vote' appears twice"),
        ("course.yaml", "points:\n\tvote: 3", "line 2 .*spaces, not tabs"),
        ("course.yaml", "base_url: https://a/v1", "needs a model"),
        (
            "exercises/checks/exercise_own.py",
            OWN_TASK.replace("count_dogs", "vote"),
            "another task called vote",
        ),
        (
            "exercises/checks/exercise_own.py",
            OWN_TASK.replace(", cases)]", ", rubric=['a'])]"),
            "would get the rubric",
        ),
        ("exercises/checks/exercise_own.py", OWN_TASK.replace('"02"', "2"), "such as '03'"),
        ("exercises/checks/exercise_own.py", OWN_TASK, "check of count_dogs is broken"),
        (
            "exercises/checks/exercise_own.py",
            OWN_TASK.replace('"lab"', '"tiny"'),
            r'lacks check\("count_dogs"',
        ),
        ("exercises/private/rubrics.yaml", "peekin: [a]", "no task 'peekin'"),
        ("exercises/private/rubrics.yaml", "peeking:\n- a: b", "colon in quotes"),
        ("exercises/private/rubrics.yaml", "peeking: [a]\npeeking: [b]", "'peeking' appears twice"),
        ("worlds/lab.txt", LAB.replace("dog", "cat"), "lab.txt.*cat"),
    ],
    ids=range(19),
)
def test_a_slip_in_a_course_is_named_and_nothing_is_handed_out(tmp_path, file, text, words):
    (new_course(tmp_path / "course") / file).write_text(text)
    with pytest.raises(InputError, match=words):
        write_handouts(tmp_path / "out", course=tmp_path / "course")
    assert not (tmp_path / "out").exists()


def test_a_task_that_is_unknown_or_unmarked_is_not_handed_out(course, tmp_path):
    shutil.copytree(course, copy := tmp_path / "course")
    (path,) = copy.glob("exercises/solutions/02*")
    whole = path.read_text(encoding="utf-8")
    path.write_text(re.sub("# (BEGIN|END) SOLUTION", "", whole), encoding="utf-8")
    with pytest.raises(InputError, match="would give away"):
        write_handouts(tmp_path / "out", course=copy)
    path.write_text(whole.replace("count_dogs", "count_cats"), encoding="utf-8")
    with pytest.raises(InputError, match="names the task count_cats"):
        write_handouts(tmp_path / "out", course=copy)


def test_a_person_overrules_and_a_forgotten_course_is_noticed(course, tmp_path):
    def total_after(row):
        with (out / "marks.csv").open("a", encoding="utf-8") as marks:
            marks.write(row + "\n")
        grade(file, out, course=course, progress=False)
        return sheet(out / "students.csv")[0]["total"]

    file, out = tmp_path / "zoe_12_34_a.ipynb", tmp_path / "out"
    file.write_bytes(work(course, 12))
    with pytest.raises(InputError, match="--course"):
        grade(file, out)
    grade(file, out, course=course, progress=False)
    (out / "marks.csv").write_text((out / "marks.csv").read_text("utf-8").replace(",3,,", ",3,3,"), "utf-8")
    assert total_after("canvas 12,,peeking,2,1") == "11"
    assert "peeking is now worth 3" in (out / "notices.txt").read_text()
    assert total_after("canvas 12,,vote,,0") == "7"
    assert total_after("zoe,,vote,,4") == "7"
    assert "'zoe' that count for nobody" in (out / "notices.txt").read_text()
    assert total_after("canvas 12,,total,,5") == "5"
    (out / "marks.csv").write_text("student,task,points,version\n")
    with pytest.raises(InputError, match="at most 13"):
        total_after("canvas 12,total,40,")


def test_a_new_course_overwrites_nothing_and_its_own_notebooks_follow_it(course):
    with pytest.raises(InputError, match="exists already"):
        new_course(course)
    (path,) = course.glob("exercises/solutions/02*")
    code = [
        cell["source"] for cell in parse_notebook(path.read_bytes())["cells"] if cell["cell_type"] == "code"
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, code)])
    NotebookClient(notebook).execute(cwd=path.parent)
    assert "9 of 10" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_a_courses_server_does_not_take_the_place_of_a_students_own(tmp_path, monkeypatch):
    (tmp_path / "exercises" / "checks").mkdir(parents=True)
    (tmp_path / "course.yaml").write_text("format: 1\nmodel: ours\nbase_url: https://course.example.org/v1")
    monkeypatch.setattr(os, "environ", {"GRIDLAB_BASE_URL": "https://own.example.org/v1"})
    monkeypatch.setattr("gridlab.course._course._used", [])
    use_course(tmp_path)
    assert os.environ["GRIDLAB_BASE_URL"] == "https://own.example.org/v1"
