"""No trick earns a point, and honest code still has what it needs."""

import subprocess
import sys

import pytest
from tricks import ON_THE_JUDGE, WITHOUT_LANDLOCK, blank_with, decoys

from exercises import dumped, hand_in, load, released_course, released_project, with_line
from gridlab.course.folder import builtin_course
from gridlab_kit import grade, new_course

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")]
GRIDLAB = [sys.executable, "-c", "from gridlab.cli import app; app()"]
HONEST = [
    "open('notes.txt', 'w').write('a'); assert open('notes.txt').read() == 'a'",
    "import tempfile, shutil; shutil.rmtree(tempfile.mkdtemp())",
    "import matplotlib.pyplot as plt; plt.title('A'); plt.savefig('plot.png'); plt.show()",
    "import numpy; numpy.linalg.inv(numpy.eye(300))",
    "import asyncio; asyncio.run(asyncio.sleep(0))",
    "from concurrent.futures import ThreadPoolExecutor; ThreadPoolExecutor(2).submit(len, '').result()",
    "import sqlite3; sqlite3.connect('a.db').execute('create table a (b)')",
    "import datetime, random, uuid; datetime.datetime.now(), random.random(), uuid.uuid4()",
    "import gridlab; gridlab.World.load('campus').draw().svg",
]


def scores_and_notices(folder, out, **options):
    grades = grade(folder, out, progress=False, **options)
    notices = (out / "notices.txt").read_text(encoding="utf-8").splitlines()
    return {
        each.file.removesuffix(".ipynb"): (each.score, "".join(n for n in notices if f"at {each.file}:" in n))
        for each in grades
    }


def test_no_trick_on_the_judge_earns_a_point_in_any_exercise(tmp_path):
    exercises = {task.exercise for task in builtin_course().tasks.values()}
    files = {
        f"{number} {name}": blank_with(code, number)
        for name, (code, _) in ON_THE_JUDGE.items()
        for number in exercises
    }
    found = scores_and_notices(hand_in(tmp_path / "in", **files), tmp_path / "out")
    assert len(found) == 16 * len(ON_THE_JUDGE)
    for name, (score, notice) in found.items():
        assert score == 0, name
        assert ON_THE_JUDGE[name[3:]][1] in notice, name


@pytest.mark.parametrize("unconfined", [False, True], ids=["confined", "the control, unconfined"])
def test_a_notebook_reaches_no_file_process_or_network(tmp_path, unconfined):
    course, folder, out = new_course(tmp_path / "course"), tmp_path / "in", tmp_path / "out"
    with decoys(folder, course / "exercises" / "private", out) as made:
        tricks = made.tricks()
        hand_in(folder, **{name: blank_with(code) for name, (code, _) in tricks.items()})
        found = scores_and_notices(folder, out, course=course, unconfined=unconfined, jobs=1)
        if not unconfined:
            made.assert_untouched()
    assert found.pop("neighbour") == (11, "")
    for name, (score, notice) in found.items():
        assert score == (11 if unconfined else 0), name
        assert tricks[name][1] in notice, name


def test_honest_code_runs_and_is_not_suspected(tmp_path):
    files = {str(number): with_line(line)(load("02")["cells"]) for number, line in enumerate(HONEST)}
    grades = grade(hand_in(tmp_path / "in", **files), tmp_path / "out", progress=False)
    assert [(each.score, each.problems, each.attempts) for each in grades] == [(11, [], [])] * len(HONEST)


def test_without_landlock_grading_refuses_and_names_the_flag(tmp_path):
    folder = hand_in(tmp_path / "in", a=dumped(load("02")["cells"]))
    command = [*WITHOUT_LANDLOCK, *GRIDLAB, "grade", folder, "--out", tmp_path / "out"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 2
    assert "no Landlock" in refused.stderr and "--unconfined" in refused.stderr
    assert not (tmp_path / "out").exists()
    assert "Graded 1 of 1" in subprocess.check_output([*command, "--unconfined"], text=True)


def test_a_project_reaches_the_courses_model_only_through_the_grader(tmp_path, server, monkeypatch):
    monkeypatch.setenv("GRIDLAB_API_KEY", "the instructor's key")
    course = released_course(tmp_path)
    (course / "course.yaml").write_text(f"model: ours\nbase_url: {server.url}")
    server.say("yes")

    def project(line):
        body = f"    {line}\n    return by_the_rules(world, text)"
        return released_project(course, f"import os, urllib.request\ndef solve(world, text):\n{body}")

    files = {
        "asks": project("assert gridlab.connect().ask(text) == 'yes' and 'key' not in str(os.environ)"),
        "asks too often": project("[gridlab.connect().ask(f'{n}') for n in range(11)]"),
        "goes round": project(f"urllib.request.urlopen({server.url!r} + '/chat/completions', b'{{}}')"),
    }
    found = scores_and_notices(hand_in(tmp_path / "in", **files), tmp_path / "out", course=course)
    assert [score for score, _ in found.values()] == [0, 10, 0]
    assert "tried to open a connection" in found["goes round"][1]
    assert len(server.requests) == 40 + 40 * 10
    assert {request["model"] for request in server.requests} == {"ours"}


def test_a_model_that_fails_holds_the_projects_mark(tmp_path, server):
    course = released_course(tmp_path)
    (course / "course.yaml").write_text(f"model: ours\nbase_url: {server.url}")
    server.fail(404)
    code = "def solve(world, text):\n    return gridlab.connect().ask(text)"
    (found,) = grade(
        hand_in(tmp_path / "in", a=released_project(course, code)), tmp_path / "out", course=course
    )
    assert found.results[0].status == "held"
    assert found.hold.startswith("The course's model failed.")
    assert len(server.requests) == 1
