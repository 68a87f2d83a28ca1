import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from random import Random

import pytest
from support import ROOT, ByPrompt, LetterCounts, encoder

from gridlab import CustomGrid, World
from gridlab.errors import InputError, MissingExtraError, ModelError
from gridlab.htn import GridPlanner, PlanLibrary, SentenceEncoder, plan_open_task

CLASSROOM = World.load("classroom")
TASK = "Bring the flower to the Exit"
GOOD = ["go to the flower", "pick flower", "go to the Exit", "drop flower"]
WRITER = """
import sys
from gridlab.htn import PlanLibrary
from support import LetterCounts
library = PlanLibrary(sys.argv[1], LetterCounts())
for number in range(int(sys.argv[3])):
    library.add(f"task {sys.argv[2]} {number}", [("move", "left")] * 2000)
    print(number, flush=True)
"""


@pytest.fixture
def library(tmp_path):
    return PlanLibrary(tmp_path / "plans.db", encoder())


def plan(task, llm, library, world=CLASSROOM):
    return GridPlanner(CustomGrid(world), llm, library=library, methods_first=False).plan(task)


def test_calls_with_and_without_the_library(library):
    moved = CLASSROOM.without_item((0, 2), "flower").with_item((3, 1), "flower")
    errands = [
        (TASK, CLASSROOM),
        (TASK, CLASSROOM),
        ("Carry the flower to the exit", CLASSROOM),
        (TASK, moved),
    ]
    for stored, calls in ((None, 8), (library, 2)):
        llm = ByPrompt(split=[GOOD])
        assert all(plan(task, llm, stored, world).verified for task, world in errands)
        assert llm.usage.calls == calls


@pytest.mark.parametrize("form", ["Visit the {} first, then the {}", "Greet the {} warmly, then the {}"])
def test_a_then_b_is_never_reused_for_b_then_a(library, form):
    llm = ByPrompt(split=[["go to Library", "go to Exit"], ["go to Exit", "go to Library"]])
    assert plan(form.format("Library", "Exit"), llm, library)
    assert library.similar(form.format("Exit", "Library"))[0].similarity > 0.95
    second = plan(form.format("Exit", "Library"), llm, library)
    assert second.tree.chosen.source == llm.name and second.tree.after.position == (2, 0)
    assert "1. go_to(Library)\n2. go_to(Exit)" in llm.asked["split"][1]


def test_an_exact_repeat_costs_no_call_even_where_nothing_can_check_it(library):
    llm = ByPrompt(split=[GOOD], primitive=["no", "yes"], command=["boil()"], track=["Tea."])

    def both(water="Cold water."):
        return plan("Cheer up the way out", llm, library), plan_open_task(
            "tea", water, "boil", llm, library=library
        )

    first, calls = both(), llm.usage.calls
    again = both()
    assert llm.usage.calls == calls and [p.actions for p in again] == [p.actions for p in first]
    assert all(p.ok and not p.verified for p in again)
    assert both("No water.")[1].tree.chosen.source == llm.name


def test_the_encoder_knows_meaning(library):
    for task in ("Bring the flower to the dog", "Patrol the red cells"):
        library.add(task, [("move", "up")])
    assert [found.task for found in library.similar("Give the puppy a rose")][:1] == [
        "Bring the flower to the dog"
    ]
    assert not library.similar("Bring the flower to the dog", "another domain")


def writer(path, name, count):
    command = [sys.executable, "-c", WRITER, path, name, str(count)]
    return subprocess.Popen(command, cwd=ROOT / "tests", stdout=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_a_kill_in_mid_write_loses_nothing_that_was_stored(tmp_path):
    path, random, stored = tmp_path / "plans.db", Random(0), 0
    for name in "abcd":
        with writer(path, name, 10**6) as process:
            process.stdout.readline()
            time.sleep(random.random() / 10)
            process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            stored += 1 + len(process.stdout.readlines())
        library = PlanLibrary(path, LetterCounts())
        with library._database() as database:
            assert database.pragma("integrity_check") == "ok"
            assert database.execute("SELECT count(*) FROM vectors").get == len(library) >= stored


def test_two_notebooks_at_once(tmp_path):
    with writer(tmp_path / "plans.db", "a", 40) as one, writer(tmp_path / "plans.db", "b", 40) as other:
        assert one.wait() == other.wait() == 0
    assert len(PlanLibrary(tmp_path / "plans.db", LetterCounts())) == 80


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("PRAGMA user_version = 2", "format 1, not 2"),
        ("PRAGMA application_id = 0", "not a plan library"),
        ("UPDATE encoder SET name = 'other'", "by other"),
        (None, "not a database"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, change, words):
    path = PlanLibrary(tmp_path / "plans.db", LetterCounts()).path
    if change:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(change)
    else:
        path.write_text("My notes. " * 30)
    before = path.read_bytes()
    with pytest.raises(InputError, match=words):
        PlanLibrary(path, LetterCounts())
    assert path.read_bytes() == before


def test_without_the_extra_or_the_weights(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="can't be loaded"):
        SentenceEncoder(tmp_path)
    monkeypatch.setitem(sys.modules, "sqlite_vec", None)
    with pytest.raises(MissingExtraError, match="'library' extra"):
        PlanLibrary(tmp_path / "plans.db")
