"""A mark depends on the student's work, and not on the machine, the day or an earlier run."""

import csv
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import HOSTILE

from exercises import NEEDS_A_NEWER_PYTHON, code_cell, dumped, hand_in, in_first_function, load, with_line
from gridlab.errors import InputError
from gridlab_kit import grade, new_course

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")]
CELLS = load("02")["cells"]  # 11 points for code, of which the first task has 3


def read(path):
    return path.read_text(encoding="utf-8-sig")


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python can run them")
def test_code_for_a_newer_python_is_held_and_a_plain_error_is_not(tmp_path):
    lines = [*NEEDS_A_NEWER_PYTHON, "1 +", "[].batched"]
    files = {str(number): in_first_function(line)(CELLS) for number, line in enumerate(lines)}
    grades = grade(hand_in(tmp_path / "in", **files), tmp_path / "out", progress=False)
    assert [each.results[0].status for each in grades] == ["held", "held", "held", "failed", "failed"]
    assert "0.ipynb is held. It may be right on Colab's Python 3.13" in read(tmp_path / "out" / "notices.txt")


def test_waiting_uses_no_time_and_a_time_out_counts_only_the_second_time(tmp_path):
    mark = tmp_path / "has run"
    waits = "import time\ndef vote(answers, vote=vote, first=[1.5]):\n"
    waits += "    time.sleep(first.pop() if first else 0)\n    return vote(answers)"
    slow_once = f"import os\nIS_SLOW = not os.path.exists({str(mark)!r})\nopen({str(mark)!r}, 'w')"
    unchecked = [cell for cell in CELLS if not cell["source"].startswith("check(")]
    files = {
        "waits": dumped([*unchecked, code_cell(waits)]),
        "slow once": in_first_function("while IS_SLOW: pass")([code_cell(slow_once), *unchecked]),
    }
    folder = hand_in(tmp_path / "in", **files)
    grades = grade(folder, tmp_path / "out", seconds=1, unconfined=True, progress=False)
    assert [each.score for each in grades] == [11, 11]


def test_a_course_has_one_seed_and_another_course_another(tmp_path):
    def cases_met(course, out):
        (found,) = grade(folder, tmp_path / out, course=tmp_path / course, progress=False)
        return [result.score for result in found.results]

    folder = hand_in(tmp_path / "in", a=dumped(load("12")["cells"]))
    new_course(tmp_path / "ours"), new_course(tmp_path / "theirs")
    assert cases_met("ours", "on time") == cases_met("ours", "late") != cases_met("theirs", "other")


def test_an_out_folder_serves_one_exercise_and_keeps_no_old_gradebook(tmp_path):
    out, book = tmp_path / "out", tmp_path / "book.csv"
    book.write_text("Student,ID,Section,Tours (77)\nAda,12,A,\n")
    folder = hand_in(tmp_path / "in", ada_12_34_work=dumped(load("03")["cells"]))
    grade(folder, out, gradebook=book, progress=False)
    assert sheet(out / "gradebook.csv")[0]["Tours (77)"] == "10"
    with (out / "marks.csv").open("a", encoding="utf-8") as marks:
        marks.write("canvas 12,,total,,4\n")
    grade(folder, out, progress=False)
    assert not (out / "gradebook.csv").exists()
    assert "Changed for ada: the total from 10 to 4." in read(out / "notices.txt")
    with pytest.raises(InputError, match="results of exercise 03, and these files are of 02"):
        grade(hand_in(folder, ada_12_34_work=dumped(CELLS)), out)
    assert sheet(out / "students.csv")[0]["total"] == "4"


def test_the_summary_counts_students(tmp_path):
    wrong = dumped(CELLS).replace(b"frozenset(answer)", b"tuple(answer)")
    folder = hand_in(tmp_path / "in", ada_12_34_a=wrong, ada_12_35_b=wrong, bo_13_36_a=dumped(CELLS))
    grade(folder, tmp_path / "out", progress=False)
    words = " ".join(re.sub("<[^>]+>", " ", read(tmp_path / "out" / "summary.html")).split())
    assert all(each in words for each in ["2 students", "1 order taken for disagreement", "vote 1 1 0"])


def test_the_marker_sees_all_that_a_student_added(tmp_path):
    cells = load("05", solved=False)["cells"]
    place = next(n for n, cell in enumerate(cells) if "Your answer (complexity)" in cell["source"])
    timing = {**code_cell("print(times)"), "outputs": [{"output_type": "stream", "text": ["18: 2.5 s\n"]}]}
    plot = {**code_cell("plot()"), "outputs": [{"data": {"image/png": f'AAAA"{HOSTILE}'}}]}
    cells[place + 1 : place + 1] = [{"cell_type": "markdown", "source": "## My timings\nIt doubles."}, timing]
    cells += [{"cell_type": "markdown", "source": f"A last thought. {HOSTILE}"}, plot]
    grade(hand_in(tmp_path / "in", a=dumped(cells)), tmp_path / "out", progress=False)
    (row,) = (row for row in sheet(tmp_path / "out" / "marks.csv") if row["task"] == "complexity")
    page = read(tmp_path / "out" / "written.html")
    for words in ("It doubles.", "18: 2.5 s", "A last thought."):
        assert words in row["answer"] and words in page
    assert "<img" in page and "<script" not in page


def test_a_copied_wall_fails_and_an_unset_or_shared_id_is_flagged(tmp_path):
    def with_id(text):
        return dumped(load("05")["cells"]).replace(b'\\"your id\\"', text)

    ids = {"unset": b"'your id'", "copier": b"1234567", "one": b"'AB1'", "twin": b"'ab1 '"}
    folder = hand_in(tmp_path / "in", **{name: with_id(text) for name, text in ids.items()})
    grades = grade(folder, tmp_path / "out", progress=False)
    assert [each.score for each in grades] == [6, 6, 6, 8]
    notices = read(tmp_path / "out" / "notices.txt")
    assert "not the student's own: unset.ipynb." in notices
    assert "'ab1' is shared by one.ipynb and twin.ipynb" in notices


def test_a_notebook_without_its_file_ending_is_graded(tmp_path):
    (tmp_path / "exercise 2").write_bytes(with_line("pass")(CELLS))
    assert grade(tmp_path / "exercise 2", tmp_path / "out", progress=False)[0].score == 11


def test_results_of_release_d4a3663_keep_their_marks_and_comments(tmp_path):
    stored = Path(__file__).parents[1] / "release" / "files" / "grading_d4a3663"
    out = shutil.copytree(stored / "results", tmp_path / "out")
    grade(stored / "submissions", out, progress=False)
    assert sheet(out / "students.csv") == sheet(stored / "results" / "students.csv")
    assert sheet(out / "marks.csv") == sheet(stored / "results" / "marks.csv")
    assert read(out / ".resume" / "seed") == read(stored / "results" / ".resume" / "seed")
    assert "complexity: 2.5 points. On complexity, well done" in read(next(out.glob("feedback/*")))
    assert "Changed" not in read(out / "notices.txt")


@pytest.mark.slow
def test_odd_answers_and_an_odd_scratch_folder_stop_no_batch(tmp_path):
    nested = "answer = []\nfor _ in range(400): answer = [answer]"
    odd = {
        "nested": nested,
        "surrogate": "answer = '\\ud800'",
        "nan": "answer = [float('nan')] * 3",
        "long": "answer = 'x' * 900_000",
        "huge": "answer = 10 ** 5000",
        "folders": "import os\nanswer = None\nfor _ in range(1500): os.mkdir('a'); os.chdir('a')",
    }
    files = {}
    for number in ("03", "05"):
        cells = load(number, solved=False)["cells"]
        names = re.findall(r"(?m)^def (\w+)", "\n".join(cell["source"] for cell in cells))
        for kind, code in odd.items():
            answers = "".join(f"\n{name} = lambda *_: answer" for name in names)
            files[f"{kind}{number}"] = dumped([*cells, code_cell(code + answers)])
    grades = grade(hand_in(tmp_path / "in", **files), tmp_path / "out", progress=False)
    assert [(each.score, bool(each.results)) for each in grades] == [(0, True)] * len(files)
