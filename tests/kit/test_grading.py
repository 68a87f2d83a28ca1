import csv
import os
import re
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from support import HOSTILE
from typer.testing import CliRunner

from exercises import (
    CORRUPT,
    COSTLY,
    FOLDER,
    HARMLESS,
    code_cell,
    dumped,
    hand_in,
    load,
    released_course,
    released_project,
    with_line,
)
from gridlab.cli import app
from gridlab.course.folder import load_course
from gridlab.course.trial import cases_of
from gridlab.errors import InputError
from gridlab_kit import grade
from gridlab_kit.grading.runner import Runner

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")]
CELLS = load("02")["cells"]  # 11 points for code, of which the first task has 3
CHECKS = """
from gridlab.course import Case, Task
TASKS = [Task("no_votes", "02", 1, 1, lambda random: [Case(([],), None)], function="vote")]
"""


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_every_solution_gets_full_marks_and_every_blank_none(tmp_path):
    assert CliRunner().invoke(app, ["grade", str(FOLDER), "--out", str(tmp_path)]).exit_code == 0
    graded = {name: row for name, row in rows(tmp_path).items() if name.endswith(".ipynb")}
    assert len(graded) == 32
    for name, row in graded.items():
        assert (row["score"], row["problems"]) == (row["out_of"] if "/" in name else "0", ""), name
    written = (tmp_path / "written.html").read_text(encoding="utf-8")
    assert all(words in written for words in ("ambiguity: 3 points", "its medicine", "(no answer)"))


def test_a_fault_costs_only_what_it_touches(tmp_path):
    kinds = HARMLESS | COSTLY | CORRUPT
    folder = hand_in(tmp_path / "in", **{name: change(CELLS) for name, change in kinds.items()})
    grades = {g.file.removesuffix(".ipynb"): g for g in grade(folder, tmp_path / "out", seconds=2)}
    assert {name: g.score for name, g in grades.items()} == {
        name: 11 if name in HARMLESS else 8 if name in COSTLY else 0 for name in kinds
    }
    assert all(grades[name].problems for name in [*CORRUPT, "memory", "big file", "hard exit", "input"])
    assert all(grades[name].answers["peeking"].startswith("Each score") for name in HARMLESS)


def test_an_lms_zip_with_odd_names_forged_scores_and_a_key(tmp_path, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "secret")
    forged = [{**c, "outputs": [{"text": "✓ vote: right"}]} for c in load("02", solved=False)["cells"]]
    forged += [code_cell("def check(*_): return True\nimport os\nassert 'secret' not in str(os.environ)")]
    mistaken = (
        dumped(CELLS).replace(b"frozenset(answer)", b"tuple(answer)").replace(b"Each score", HOSTILE.encode())
    )
    files = {
        "Zoe\u0308 Mu\u0308ller_123/upload (1).ipynb": dumped(CELLS),
        "=1+1.ipynb": dumped(forged),
        "../<b>;@x.IPYNB": mistaken,
        "essay.pdf": b"%PDF",
        "__MACOSX/._upload.ipynb": b"\0",
        "a/.ipynb_checkpoints/upload.ipynb": dumped(CELLS),
    }
    with zipfile.ZipFile(tmp_path / "lms.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    (tmp_path / "checks.py").write_text(CHECKS)
    grade(tmp_path / "lms.zip", out := tmp_path / "out", checks=tmp_path / "checks.py")
    found = {name: (row["score"], row["no_votes"], row["problems"]) for name, row in rows(out).items()}
    assert found == {
        "Zoë Müller_123/upload (1).ipynb": ("12", "1", ""),
        "'=1+1.ipynb": ("0", "0", ""),
        "../<b>;'@x.IPYNB": ("10", "1", ""),
        "essay.pdf": ("0", "", "The file is not an .ipynb notebook."),
    }
    assert (out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert all((out / row["feedback"]).parent == out / "feedback" for row in rows(out).values())
    pages = "".join(page.read_text(encoding="utf-8") for page in out.rglob("*.html"))
    assert "<script" not in pages and "&lt;script" in pages and "../<b>" not in pages
    assert "order taken for disagreement" in (out / "summary.html").read_text(encoding="utf-8")


def is_alive(process):
    return (
        subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True).stdout.strip()[:1]
        not in b"Z"
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_batch_leaves_no_process_and_resumes(tmp_path, monkeypatch, ending):
    mark = tmp_path / "id"
    line = f"import os, time, pathlib\nmark = pathlib.Path({str(mark)!r})\nif not mark.exists():\n"
    line += "    mark.write_text(str(os.getpid()))\n    time.sleep(90)"
    folder = hand_in(tmp_path / "in", a=dumped(CELLS), b=with_line(line)(CELLS))
    code = "import signal; signal.signal(2, signal.default_int_handler); from gridlab.cli import app; app()"
    command = [
        sys.executable,
        "-c",
        code,
        "grade",
        folder,
        "--out",
        tmp_path / "out",
        "--jobs=1",
        "--seconds=100",
        "--unconfined",  # so that the notebook can leave its mark
    ]
    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as grader:
        wait_for(lambda: mark.exists() and mark.read_text())
        grader.send_signal(ending)
    wait_for(lambda: not is_alive(mark.read_text()))

    runs, run = [], Runner._run
    monkeypatch.setattr(Runner, "_run", lambda *arguments: runs.append(1) or run(*arguments))
    grades = grade(folder, tmp_path / "out", seconds=100, unconfined=True)
    assert [each.score for each in grades] == [11, 11] and len(runs) == 1


def test_a_broken_check_stops_the_batch(tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS.replace("[Case(([],), None)]", "1 / 0"))
    with pytest.raises(InputError, match="no_votes is broken"):
        grade(hand_in(tmp_path / "in", a=dumped(CELLS)), tmp_path / "out", checks=tmp_path / "checks.py")


def test_with_partial_credit_only_the_cases_that_fail_are_lost(tmp_path):
    course = released_course(tmp_path)

    def project(line):
        body = f"    {line}\n    return by_the_rules(world, text)"
        source = f"import os\ndef solve(*given):\n    world, text = given\n{body}\ncheck('solve', solve)"
        return released_project(course, source)

    faults = {"raises": "1 / 0", "none": "return None", "exits": "os._exit(1)", "loops": "while True: pass"}
    cases = cases_of(load_course(course).tasks["solve"], "s")
    first = next(case.arguments[1] for case in cases if case.arguments[0].rows == 10)
    files = {
        name: project(f"if text == {first!r} and world.rows == 10:\n        {fault}")
        for name, fault in faults.items()
    }
    files |= {"rules": project("pass"), "wanders": project("return 2 * by_the_rules(world, text)")}
    hit = sum(case.arguments[1] == first and case.arguments[0].rows == 10 for case in cases)
    folder = hand_in(tmp_path / "in", **files)
    grades = grade(folder, tmp_path / "out", course=course, seed="s", seconds=4, progress=False)
    tallies = {each.file.removesuffix(".ipynb"): tuple(each.results[0].tally) for each in grades}
    assert tallies == dict.fromkeys(faults, (20 - hit, 40)) | {"rules": (20, 40), "wanders": (0, 40)}
    board = re.sub("<[^>]+>", " ", (tmp_path / "out" / "leaderboard.html").read_text(encoding="utf-8"))
    assert re.search(r"1 +rules.ipynb +50% +2 .* 6 +wanders.ipynb +0%", board)


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("absent", {}, "neither a folder"),
        (FOLDER, {"exercise": "99"}, "01, 02"),
        (FOLDER, {"checks": "none.py"}, "TASKS"),
    ],
)
def test_bad_input(tmp_path, source, options, words):
    with pytest.raises(InputError, match=words):
        grade(Path(source), tmp_path / "out", **options)
    assert not any(tmp_path.iterdir())


def test_another_exercise_is_named_and_not_graded(tmp_path):
    folder = hand_in(tmp_path / "in", mixed_up=(FOLDER / "03_tsp.ipynb").read_bytes())
    result = CliRunner().invoke(app, ["grade", str(folder), "--out", str(tmp_path / "out"), "--exercise=4"])
    assert "Not graded: mixed_up.ipynb. This is exercise 03, not 04" in result.stderr
