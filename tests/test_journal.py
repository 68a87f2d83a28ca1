"""Whatever gridlab writes, it can read again: large files, shared files, and disks that fail."""

import errno
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import Scripted

from gridlab import connect, journal as _journal
from gridlab.errors import InputError, LimitError
from gridlab.evaluation import Strategy, evaluate, make_errands
from gridlab.evolve import Evolution


@contextmanager
def full_disk():
    """Each write gets half-way."""

    class Full:
        def __init__(self, file):
            self.file = file

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.file.close()

        def write(self, data):
            self.file.write(data[: len(data) // 2])
            if data:
                raise OSError(errno.ENOSPC, "No space left on device")

    real = Path.open
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Path, "open", lambda *a, **k: Full(real(*a, **k)) if a[1:2] == ("ab",) else real(*a, **k)
        )
        yield


class Padding:
    def __init__(self, size=0):
        self.size = size

    def create(self, *given):
        return f"{given[-1].random()}{'x' * self.size}"

    mutate = recombine = create


def evolution(path, size=0, **settings):
    return Evolution("0", Padding(size), lambda text: float(text.rstrip("x")), path=path, **settings)


def asking(llm):
    return Strategy("asks", lambda errand: [llm.ask(errand.text)], llm, 1)


def test_a_recording_grows_past_5_mb_and_replays(tmp_path):
    llm = Scripted("ü" * 190_000).record(tmp_path / "big")
    for number in range(6):
        llm.ask(f"Question {number}")
    assert (tmp_path / "big").stat().st_size > 6_000_000
    assert connect(f"replay:{tmp_path / 'big'}").ask("Question 5") == "ü" * 190_000


def test_the_limit_stops_a_recording_before_the_call_and_leaves_it_readable(tmp_path, monkeypatch):
    monkeypatch.setattr(_journal, "MAX_JOURNAL_BYTES", 5_000_100)
    llm = Scripted("yes").record(tmp_path / "run")
    llm.ask("One")
    with pytest.raises(LimitError, match="Start a new one"):
        llm.ask("Two")
    assert llm.usage.calls == 1
    assert connect(f"replay:{tmp_path / 'run'}").ask("One") == "yes"


def test_a_resumed_recording_asks_only_what_is_new(tmp_path):
    first = Scripted("a", "b").record(tmp_path / "run")
    assert [first.ask("One"), first.ask("One")] == ["a", "b"]
    second = Scripted("c", "d").record(tmp_path / "run", resume=True)
    assert [second.ask(prompt) for prompt in ("One", "Two", "One", "One")] == ["a", "c", "b", "d"]
    assert len((tmp_path / "run").read_text().splitlines()) == 5


def test_another_model_is_not_resumed(tmp_path):
    Scripted("a").record(tmp_path / "run").ask("One")
    other = Scripted("b")
    other.name = "another"
    assert other.record(tmp_path / "run", resume=True).ask("One") == "b"


def test_a_recording_that_breaks_off_anywhere_resumes(tmp_path):
    llm = Scripted("a", "bü").record(path := tmp_path / "run")
    llm.ask("One")
    whole = path.stat().st_size
    llm.ask("Two")
    data = path.read_bytes()
    for end in range(whole + 2, len(data)):
        path.write_bytes(data[:end])
        with pytest.warns(UserWarning, match="line 3 breaks off"):
            assert Scripted("c").record(path, resume=True).ask("Two") == "c"
            assert [connect(f"replay:{path}").ask(prompt) for prompt in ("One", "Two")] == ["a", "c"]


def test_a_full_disk_keeps_the_paid_answer_and_pays_for_no_other(tmp_path):
    llm = Scripted("a", "b").record(tmp_path / "run")
    with full_disk():
        with pytest.warns(UserWarning, match="No space left"):
            assert llm.ask("One") == "a"
        with pytest.raises(InputError, match="Free some space"):
            llm.ask("Two")
    assert llm.ask("Two") == "b"
    with pytest.warns(UserWarning, match="breaks off"):
        assert connect(f"replay:{tmp_path / 'run'}").ask("One") == "a"


@pytest.mark.parametrize("path", ["no/folder/run", ".", "file/run"])
def test_a_path_that_cannot_be_written_fails_before_any_call(tmp_path, path):
    (tmp_path / "file").touch()
    llm = Scripted("left")
    for use in (llm.record, evolution, lambda path: evaluate(make_errands(1), asking(llm), path=path)):
        with pytest.raises(InputError, match="can't write"):
            use(tmp_path / path)
    assert llm.usage.calls == 0


@pytest.mark.filterwarnings("ignore:.*No space left")
def test_an_evaluation_on_a_full_disk_stops_with_what_it_has(tmp_path):
    errands, llm = make_errands(3), Scripted("left")
    evaluate(errands[:1], asking(llm), path=tmp_path / "run", progress=False)
    with full_disk():
        result = evaluate(errands, asking(llm), path=tmp_path / "run", progress=False)
    assert len(result.attempts) == llm.usage.calls == 2
    assert "Free some space" in str(result.error)


def test_two_evaluations_that_share_a_file_keep_each_others_answers(tmp_path):
    errands, path = make_errands(4), tmp_path / "run"
    inner, outer = Scripted("left"), Scripted("left")

    def solve_while_another_runs(errand):
        evaluate(errands[2:], asking(inner), path=path, progress=False)
        return [outer.ask(errand.text)]

    evaluate(errands[:2], Strategy("asks", solve_while_another_runs, outer, 1), path=path, progress=False)
    assert len(evaluate(errands, asking(unasked := Scripted("up")), path=path, progress=False).attempts) == 4
    assert unasked.usage.calls == 0


@pytest.mark.slow
def test_processes_that_begin_one_file_at_once_lose_nothing(tmp_path):
    code = (
        "import sys; from gridlab import Llm\n"
        "llm = type('Echo', (Llm,), {'complete': lambda self, messages, tools: 'x' * 20_000})()\n"
        "print(flush=True); input(); llm.record(sys.argv[1])\n"
        "for n in range(100): llm.ask(f'{sys.argv[2]} {n}')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", code, tmp_path / "run", "a"], **pipes) as one,
        subprocess.Popen([sys.executable, "-c", code, tmp_path / "run", "b"], **pipes) as other,
    ):
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):
            process.stdin.write(b"\n")
            process.stdin.flush()
    replay = connect(f"replay:{tmp_path / 'run'}")
    assert {len(replay.ask(f"{name} {n}")) for name in "ab" for n in range(100)} == {20_000}


def test_an_evolution_grows_past_5_mb_and_each_text_is_written_once(tmp_path, monkeypatch):
    written, dumps = [], json.dumps
    monkeypatch.setattr(json, "dumps", lambda *a, **k: written.append(text := dumps(*a, **k)) or text)
    done = evolution(tmp_path / "run", 50_000, generations=9).run(progress=False)
    size = (tmp_path / "run").stat().st_size
    assert size > 5_000_000 and sum(map(len, written)) < size
    assert evolution(tmp_path / "run", 50_000, generations=9).individuals == done.individuals


@pytest.mark.filterwarnings("ignore:.*breaks off")
def test_an_evolution_that_is_killed_anywhere_resumes_to_the_same_end(tmp_path):
    whole = evolution(None, size=0).run(progress=False)
    evolution(path := tmp_path / "run").run(progress=False)
    data = path.read_bytes()
    for end in range(data.index(b"\n"), len(data), 211):
        path.write_bytes(data[:end])
        assert evolution(path).run(progress=False).generations == whole.generations


def test_of_two_evolutions_on_one_file_the_later_holds_it(tmp_path):
    short, long = evolution(tmp_path / "run", generations=1), evolution(tmp_path / "run", generations=2)
    short.run(progress=False)
    long.run(progress=False)
    assert evolution(tmp_path / "run").generations == long.generations
