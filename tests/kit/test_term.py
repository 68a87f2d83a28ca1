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
from support import HOSTILE, ROOT, Scripted
from typer.testing import CliRunner

from exercises import code_cell, dumped, hand_in, hidden_wordings
from gridlab.cli import app
from gridlab.course import use_course
from gridlab.errors import InputError
from gridlab_kit import grade, new_course, write_handouts
from gridlab_kit.grading.senders import sender_of
from gridlab_kit.notebooks import PLACEHOLDER, notebook_text, parse_notebook

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")]
SETTINGS = """
drop_lessons: [07]
drop_tasks: [write_prompt, better_prompt, precision_recall]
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
OWN_LESSON = """
from gridlab.course import course_map, recording
from helper import loud
print(loud(recording("17_dogs", "ours").ask(open("prompt.txt").read())))
course_map("17")
"""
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
    add_a_lesson(folder)
    run("handout", "--course", folder, "--out", folder.parent / "handouts")
    return folder


def add_a_lesson(course):
    """Lesson 17, with a recording, a data file and a helper."""
    (course / "recordings" / "ours").mkdir(parents=True)
    Scripted("Woof.").record(course / "recordings" / "ours" / "17_dogs.jsonl").ask("Bark!")
    (course / "notebooks" / "prompt.txt").write_text("Bark!")
    (course / "notebooks" / "helper.py").write_text("def loud(text):\n    return text.upper()")
    lesson = parse_notebook(next(course.glob("notebooks/03*")).read_bytes())
    title, setup = lesson["cells"][:2]
    lesson["cells"] = [{**title, "source": "# 17 · Dogs"}, setup, {**code_cell(OWN_LESSON), "id": "own"}]
    (course / "notebooks" / "17_dogs.ipynb").write_text(notebook_text(lesson), encoding="utf-8")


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


def test_an_own_lesson_brings_its_recording_and_files_and_a_dropped_one_is_gone(course, tmp_path):
    lesson = nbformat.read(course.parent / "handouts" / "notebooks" / "17_dogs.ipynb", as_version=4)
    NotebookClient(lesson).execute(cwd=tmp_path)
    printed, picture = lesson.cells[-1].outputs
    assert printed.text == "WOOF.\n"
    assert "17 dogs" in picture.data["image/svg+xml"]
    assert "06 tasks" in picture.data["image/svg+xml"]
    assert "07 recipes" not in picture.data["image/svg+xml"]
    before_the_gap = next(course.parent.glob("handouts/notebooks/06*")).read_text(encoding="utf-8")
    assert re.search(r"\*\*Next:\*\* \[08 [^]]+]\(08_verification_fol.ipynb\)", before_the_gap)


def test_an_own_course_has_no_badge_to_the_built_in_one_and_pins_colabs_runtime(course, tmp_path):
    for path in write_handouts(tmp_path, "https://github.com/school/gridlab@v1", course=course):
        notebook = nbformat.read(path, as_version=4)
        assert "Open in Colab" not in notebook.cells[0].source
        assert notebook.metadata.colab.runtime_attributes.runtime_version


def test_a_fixed_check_reaches_the_students_and_the_regrade_lists_what_changed(course, tmp_path):
    """The students have named their own files. The first check wrongly wants None for a world with no dog."""
    shutil.copytree(course, fixed := tmp_path / "course")
    hidden, check = fixed / "exercises/private/night.py", fixed / "exercises/checks/exercise_own.py"
    hidden.write_text(HIDDEN.replace("),), 0)", "),), None)"))
    folder = hand_in(
        tmp_path / "in", ex_02_1234567_Mueller=work(course, 12), ex_02_7654321_Schmidt=work(course, 7)
    )
    command = ["grade", folder, "--course", fixed, "--out", tmp_path / "out"]
    assert "one file for each student: 2 files of 2 students" in run(*command)
    hidden.write_text(HIDDEN)
    notices = run(*command)
    assert "Changed for ex_02_1234567_Mueller.ipynb: dogs_at_night from 0 to 1." in notices
    assert "Changed for ex_02_7654321_Schmidt.ipynb: dogs_at_night from 1 to 0." in notices

    # The open check gains that case, and Schmidt updates the notebook in one step.
    check.write_text(OWN_TASK.replace("    for count", "    yield Case((World((2, 2)),), 0)\n    for count"))
    run("handout", "--course", fixed, "--out", tmp_path / "handouts", "--update")
    answered = parse_notebook(work(course, 7))
    answered["cells"].insert(-2, code_cell("my_own = 'cell'"))
    hand_in(tmp_path / "home", mine=dumped(answered["cells"]))
    NotebookClient(nbformat.read(tmp_path / "handouts" / "update.ipynb", 4)).execute(cwd=tmp_path / "home")
    updated = nbformat.read(tmp_path / "home" / "mine_updated.ipynb", 4)
    nbformat.validate(updated)
    assert [cell.source for cell in updated.cells[2:]] == [cell["source"] for cell in answered["cells"][2:]]
    NotebookClient(updated).execute(cwd=tmp_path / "home")
    assert re.search(
        r"vote +passed.*count_dogs +failed", updated.cells[-1].outputs[0].data["text/plain"], re.S
    )


def test_groups_from_the_download_to_the_gradebook(course, tmp_path):
    """Group 102 has the id of Bo, who is in the other group."""
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        archive.writestr("Owls_102_assignsubmission_file/ours.ipynb", work(course, 12))
        archive.writestr("Larks_7_assignsubmission_file/ours.ipynb", work(course, BLANK))
    members = {"101,Ada": "Owls", "102,Bo": "Larks", "103,Cy": "Owls"}
    lines = [f"Participant {who},{group},,13.00\n" for who, group in members.items()]
    (tmp_path / "export.csv").write_text("Identifier,Full name,Group,Grade,Maximum Grade\n" + "".join(lines))
    out = tmp_path / "out"
    command = ["grade", tmp_path / "download.zip", "--course", course, "--out", out]
    run(*command)
    (out / "marks.csv").write_text((out / "marks.csv").read_text("utf-8").replace(",3,,", ",3,2,"), "utf-8")
    run(*command, "--gradebook", tmp_path / "export.csv")
    assert [row["Grade"] for row in sheet(out / "gradebook.csv")] == ["12", "0", "12"]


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
    secrets += [*hidden_wordings(), (course / "exercises/private/seed").read_text().strip()]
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
    entered = [totals[n].replace(".", "." if system == "canvas" else ",") for n in range(1, 29)]
    assert [row[header] for row in filled] == [*entered, "", "", ""]
    before = sheet(tmp_path / "export.csv")[system == "canvas" :]
    assert [{**row, header: ""} for row in filled] == before
    assert all(
        words in notices for words in ["130) matches no rows", "129) matches 2 rows", "for 2 students"]
    )
    assert notices.count("has handed in nothing") == 1
    assert "allows" not in notices

    with zipfile.ZipFile(out / "feedback.zip") as archive:
        feedback = {
            int(sender_of(name, system).id) - 100: (name, archive.read(name).decode())
            for name in archive.namelist()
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
        with pytest.raises(InputError, match=r"line 2: the points are .* from 0 to 3"):
            total()
        assert (out / "marks.csv").read_text(encoding="utf-8") == entered
    (out / "marks.csv").write_text(blank.replace(",3,,", ",3,3,"), encoding="utf-8")
    assert total() == "13"
    file.write_bytes(work(course, 13))
    assert total() == ""
    assert [row["points"] for row in sheet(out / "marks.csv")] == ["3", ""]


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


def test_a_solution_that_fails_its_own_check_is_not_handed_out(course, tmp_path):
    shutil.copytree(course, copy := tmp_path / "course")
    (copy / "exercises/checks/exercise_own.py").write_text(OWN_TASK.replace("count + 1", "count"))
    with pytest.raises(InputError, match=r"02_llm_extraction.ipynb fails its own check.\n✗ count_dogs"):
        write_handouts(tmp_path / "out", course=copy)
    assert not (tmp_path / "out").exists()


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
    monkeypatch.setattr("gridlab.course.folder._used", [])
    use_course(tmp_path)
    assert os.environ["GRIDLAB_BASE_URL"] == "https://own.example.org/v1"
